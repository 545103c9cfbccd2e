__kernel void test_math(__global real *out, __global const real *x, __global const real *y)
{
    size_t i = 8 * get_global_id(0);
    out[i] = sin(x[i]);
    out[i + 1] = exp(x[i + 1]);
    out[i + 2] = log(x[i + 2]);
    out[i + 3] = sqrt(x[i + 3]);
    out[i + 4] = pow(x[i + 4], y[get_global_id(0)]);
    out[i + 5] = sinh(x[i + 5]);
    out[i + 6] = cosh(x[i + 6]);
    out[i + 7] = tanh(x[i + 7]);
}
