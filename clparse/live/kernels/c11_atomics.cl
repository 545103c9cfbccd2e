// OpenCL C 3.0 promises no more than this order and this scope.
#define IN_GROUP memory_order_relaxed, memory_scope_work_group

__kernel void test_c11_atomics(__global atomic_int *out, __global const int *values)
{
    __local atomic_int sum;
    __global atomic_int *own = out + 5 * get_group_id(0);
    int value = values[get_global_id(0)];
    if (get_local_id(0) == 0)
        atomic_init(&sum, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&own[0], value, IN_GROUP);
    atomic_fetch_max_explicit(&own[1], value, IN_GROUP);
    atomic_fetch_xor_explicit(&own[2], value, IN_GROUP);
    // Each failure means that another work-item succeeded, so this many tries are enough.
    int seen = 0;
    for (size_t tries = 0; tries <= get_local_size(0); tries++)
        if (atomic_compare_exchange_strong_explicit(&own[3], &seen, seen + value, memory_order_relaxed, IN_GROUP))
            break;
    atomic_fetch_add_explicit(&sum, value, IN_GROUP);
#if HAS_DEVICE_SCOPE
    atomic_fetch_add(&out[5 * get_num_groups(0)], value);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_store_explicit(&own[4], atomic_load_explicit(&sum, IN_GROUP), IN_GROUP);
}
