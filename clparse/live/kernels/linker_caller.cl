int tripled(int x);

__kernel void test_linker(__global int *out, __global const int *x)
{
    out[get_global_id(0)] = tripled(x[get_global_id(0)]) + 1;
}
