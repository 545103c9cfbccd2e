__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void test_image_reals(__global float4 *seen, __read_only image2d_t source, __write_only image2d_t doubled)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 pixel = read_imagef(source, nearest, at);
    seen[at.y * get_global_size(0) + at.x] = pixel;
    write_imagef(doubled, at, 2 * pixel);
}
