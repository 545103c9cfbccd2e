__kernel void test_matrix_product(__global real *out, __global const real *a, __global const real *b)
{
    size_t column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);
    real sum = 0;
    for (size_t k = 0; k < side; k++)
        sum += a[row * side + k] * b[k * side + column];
    out[row * side + column] = sum;
}
