// The operands come from the host, so that the compiler cannot fold them.
__kernel void test_special_values(__global real *out, __global const real *x)
{
    real zero = x[0], one = x[1], infinity = x[2], not_a_number = x[3];
    out[0] = one / zero;
    out[1] = -one * infinity;
    out[2] = infinity * zero;
    out[3] = not_a_number + one;
    out[4] = one / infinity;
    out[5] = infinity > one ? one : zero;
    out[6] = not_a_number == x[3] ? one : zero;
    out[7] = not_a_number != one ? one : zero;
}
