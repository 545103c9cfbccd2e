__kernel void test_sampler_argument(__global uint4 *out, __read_only image2d_t image, sampler_t repeating)
{
    int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    out[y * side + x] = read_imageui(image, repeating, (float2)(x + 1.5f, y + 0.5f) / (float)side);
}
