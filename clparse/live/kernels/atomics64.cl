#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

__kernel void test_atomics64(__global long *out, __global const long *values)
{
    atom_add(&out[0], values[get_global_id(0)]);
    atom_inc(&out[1]);
}
