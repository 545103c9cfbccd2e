__kernel void test_bench_copy(__global float4 *target, __global const float4 *source)
{
    target[get_global_id(0)] = source[get_global_id(0)];
}
