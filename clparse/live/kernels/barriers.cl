__kernel void test_barriers(__global int *out, __global const int *values, __local int *partial)
{
    size_t i = get_local_id(0);
    partial[i] = values[get_global_id(0)];
    for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < stride)
            partial[i] += partial[i + stride];
    }
    if (i == 0)
        out[get_group_id(0)] = partial[0];
}
