__kernel void test_arithmetic(__global real *out, __global const real *x, __global const real *ys)
{
    size_t i = 4 * get_global_id(0);
    real y = ys[get_global_id(0)];
    out[i] = x[i] + y;
    out[i + 1] = x[i + 1] - y;
    out[i + 2] = x[i + 2] * y;
    out[i + 3] = x[i + 3] / y;
}
