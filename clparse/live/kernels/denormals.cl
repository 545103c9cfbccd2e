__kernel void test_denormals(__global real *out, __global const real *x, __global const real *y)
{
    size_t i = get_global_id(0);
    out[i] = x[i] * y[i];
}
