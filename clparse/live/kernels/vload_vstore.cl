// Each pointer is one element off, since these built-ins ask only for an element's alignment.
__kernel void test_vload_vstore(__global float *out, __global const float *in, __global const half *halves)
{
    size_t i = get_global_id(0);
    vstore16(vload16(i, in + 1), 2 * i, out + 1);
    vstore8(vload8(i, in + 1), 4 * i + 2, out + 1);
    vstore4(vload_half4(i, halves + 1), 8 * i + 6, out + 1);
    vstore2(vload2(i, in + 1), 16 * i + 14, out + 1);
    out[32 * i + 31] = vload_half(i, halves + 1);
}
