__kernel void test_spin(__global uint *out, int rounds)
{
    uint state = get_global_id(0);
    for (int done = 0; done < rounds; done++)
        state = (state ^ state >> 7) * 2654435761u + 1;
    out[get_global_id(0) % 256] = state;
}
