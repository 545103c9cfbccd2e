__kernel void test_fma(__global real *out, __global const real *a, __global const real *b, __global const real *c)
{
    size_t i = get_global_id(0);
    out[i] = fma(a[i], b[i], c[i]);
}
