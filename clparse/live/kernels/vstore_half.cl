// Each row of `out` has every input, stored in one way. A work-item stores four.
__kernel void test_vstore_half(__global half *out, __global const float4 *in)
{
    size_t i = get_global_id(0), row = 4 * get_global_size(0);
    for (size_t at = 4 * i; at < 4 * i + 4; at++) {
        float x = ((__global const float *)in)[at];
        vstore_half(x, at, out);
        vstore_half_rte(x, at, out + row);
        vstore_half_rtz(x, at, out + 2 * row);
        vstore_half_rtp(x, at, out + 3 * row);
        vstore_half_rtn(x, at, out + 4 * row);
    }
    vstore_half4_rte(in[i], i, out + 5 * row);
    vstorea_half4_rtz(in[i], i, out + 6 * row);
}
