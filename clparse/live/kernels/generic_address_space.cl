void twice(int *anywhere)
{
    *anywhere *= 2;
}

__kernel void test_generic_address_space(__global int *out, __global const int *choices)
{
    __local int in_local;
    int in_private = 5;
    in_local = 3;
    out[0] = 1;
    int *places[3] = {out, &in_local, &in_private};
    for (int i = 0; i < 6; i++)
        twice(places[choices[i]]);
    out[1] = in_local;
    out[2] = in_private;
    out[3] = to_global(places[choices[0]]) == out;
}
