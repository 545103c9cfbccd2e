__global int launches = 40;

__kernel void test_program_scope_variables(__global int *out)
{
    out[0] = ++launches;
}
