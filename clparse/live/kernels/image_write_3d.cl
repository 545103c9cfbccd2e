#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

__kernel void test_image_write_3d(__write_only image3d_t image, __global const uint4 *pixels)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    write_imageui(image, (int4)(x, y, z, 0), pixels[(z * get_global_size(1) + y) * get_global_size(0) + x]);
}
