__kernel void test_constant_memory(__global uint *out, __constant uint *table)
{
    out[get_global_id(0)] = table[get_global_size(0) - 1 - get_global_id(0)];
}
