// UNSIGNED and SIGNED are defined by the host, as 32-bit or 64-bit types.
__kernel void test_integers(__global UNSIGNED *out, __global const UNSIGNED *a, __global const UNSIGNED *b)
{
    size_t i = get_global_id(0);
    UNSIGNED x = a[i], y = b[i];
    out += 8 * i;
    out[0] = x + y;
    out[1] = x * y;
    out[2] = x / y;
    out[3] = x % y;
    out[4] = mul_hi(x, y);
    out[5] = rotate(x, y);
    out[6] = clz(y);
    out[7] = (UNSIGNED)((SIGNED)x >> (y % (8 * sizeof x)));
}
