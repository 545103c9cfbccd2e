__kernel void test_svm(__global int *seen, __global int *shared)
{
    size_t i = get_global_id(0);
    seen[i] = shared[i];
    shared[i] = 2 * shared[i] + 1;
}
