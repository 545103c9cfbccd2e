// The indices come from the host, so that the array is not optimised away.
__kernel void test_private_initialiser(__global int *out, __global const int *indices)
{
    int values[16] = {5};
    values[indices[0]] = 7;
    out[get_global_id(0)] = values[indices[1 + get_global_id(0)]];
}
