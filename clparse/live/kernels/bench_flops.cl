// Eight independent chains, so that the rate is not bound by the latency of one.
__kernel void test_bench_flops(__global real *out, int rounds)
{
    real4 a = (real4)(1, 2, 3, 4) + (real)get_local_id(0), b = a + 4, c = b + 4, d = c + 4;
    real4 e = d + 4, f = e + 4, g = f + 4, h = g + 4;
    real4 scale = (real)0.999f, offset = (real)0.001f;
#pragma unroll 8
    for (int done = 0; done < rounds; done++) {
        a = a * scale + offset;
        b = b * scale + offset;
        c = c * scale + offset;
        d = d * scale + offset;
        e = e * scale + offset;
        f = f * scale + offset;
        g = g * scale + offset;
        h = h * scale + offset;
    }
    real4 sum = a + b + c + d + e + f + g + h;
    out[get_global_id(0)] = sum.x + sum.y + sum.z + sum.w;
}
