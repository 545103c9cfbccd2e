// The dimensions come from the host, so that the compiler cannot fold the calls.
__kernel void test_global_offset(__global uint *out, __global const uint *dimensions)
{
    for (int i = 0; i < 4; i++)
        out[i] = get_global_offset(dimensions[i]);
    for (int i = 0; i < 3; i++)
        out[4 + i] = get_global_id(dimensions[i]);
}
