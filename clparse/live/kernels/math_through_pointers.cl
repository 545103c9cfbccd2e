__kernel void test_math_through_pointers(__global float *out, __global const float *in)
{
    float x = in[get_global_id(0)], second;
    int whole;
    out += 11 * get_global_id(0);
    out[0] = frexp(x, &whole);
    out[1] = whole;
    out[2] = fract(x, &second);
    out[3] = second;
    out[4] = modf(x, &second);
    out[5] = second;
    out[6] = remquo(x, 2.0f, &whole);
    out[7] = whole % 8;
    out[8] = sincos(x, &second);
    out[9] = second;
    lgamma_r(x, &whole);
    out[10] = whole;
}
