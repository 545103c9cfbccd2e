__kernel void test_collectives(__global int *out, __global const int *values)
{
    int value = values[get_global_id(0)];
    out += 7 * get_global_id(0);
    out[0] = work_group_reduce_add(value);
    out[1] = work_group_reduce_max(value);
    out[2] = work_group_scan_inclusive_add(value);
    out[3] = work_group_scan_exclusive_add(value);
    out[4] = work_group_broadcast(value, get_local_size(0) - 1);
    out[5] = work_group_all(value % 2) != 0;
    out[6] = work_group_any(value % 2) != 0;
}
