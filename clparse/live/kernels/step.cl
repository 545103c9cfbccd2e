// Steps with different terms give another result in any other order.
__kernel void test_step(__global int *values, int term)
{
    values[get_global_id(0)] = 3 * values[get_global_id(0)] + term;
}
