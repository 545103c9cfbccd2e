__kernel void test_sampler_unused(__global int *out, sampler_t sampler)
{
    out[get_global_id(0)] = 1;
}
