#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable

// OpenCL 1.0 has these only as extensions, under other names.
#if __OPENCL_VERSION__ < 110
#define ATOMIC(operation) atom_##operation
#else
#define ATOMIC(operation) atomic_##operation
#endif

__kernel void test_atomics32(__global int *out, __global const int *values)
{
    __local int arrived;
    int value = values[get_global_id(0)];
    if (get_local_id(0) == 0)
        arrived = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ATOMIC(add)(&out[0], value);
    ATOMIC(max)(&out[1], value);
    ATOMIC(xor)(&out[2], value);
    ATOMIC(inc)(&arrived);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        ATOMIC(add)(&out[3], arrived);
}
