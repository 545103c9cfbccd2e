__kernel void test_image_write(__write_only image2d_t image, __global const uint4 *pixels)
{
    int x = get_global_id(0), y = get_global_id(1);
    write_imageui(image, (int2)(x, y), pixels[y * get_global_size(0) + x]);
}
