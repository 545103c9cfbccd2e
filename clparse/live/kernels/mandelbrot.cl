__kernel void test_mandelbrot(__global int *out, __global const real *re, __global const real *im, int most)
{
    size_t i = get_global_id(0);
    real x = 0, y = 0;
    int count = 0;
    for (; count < most && x * x + y * y <= 4; count++) {
        real next = x * x - y * y + re[i];
        y = 2 * x * y + im[i];
        x = next;
    }
    out[i] = count;
}
