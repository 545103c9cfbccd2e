#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

__kernel void test_sub_groups(__global uint *out, __global const uint *values)
{
    size_t i = get_global_id(0);
    out[3 * i] = get_sub_group_id();
    out[3 * i + 1] = get_sub_group_size();
    out[3 * i + 2] = sub_group_reduce_add(values[i]);
}
