__kernel void test_monte_carlo(__global real *out, __global const uint *seeds, int steps)
{
    uint state = seeds[get_global_id(0)];
    real sum = 0;
    for (int done = 0; done < steps; done++) {
        state = state * 1664525u + 1013904223u;
        real x = (real)state / 4294967296.0;
        sum += 4 / (1 + x * x);
    }
    out[get_global_id(0)] = sum;
}
