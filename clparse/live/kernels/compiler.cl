__kernel void test_compiler(__global int *out, __global const int *x)
{
    size_t i = get_global_id(0);
    out[i] = 3 * x[i] + 1;
}
