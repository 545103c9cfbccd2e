__kernel void test_relaxed_math(__global float *out, __global const float *x, __global const float *ys)
{
    size_t i = 6 * get_global_id(0);
    float y = ys[get_global_id(0)];
    out[i] = sin(x[i]);
    out[i + 1] = cos(x[i + 1]);
    out[i + 2] = exp(x[i + 2]);
    out[i + 3] = log(x[i + 3]);
    out[i + 4] = pow(x[i + 4], y);
    out[i + 5] = x[i + 5] / y;
}
