#if __OPENCL_VERSION__ < 110
#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#endif

__kernel void test_byte_stores(__global uchar *out)
{
    size_t i = get_global_id(0);
    out[3 * i] = (uchar)i;
    out[3 * i + 1] = (uchar)(255 - i);
}
