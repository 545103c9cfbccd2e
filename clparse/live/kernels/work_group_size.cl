__kernel void test_work_group_size(__global uint *out)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    out[2 * i] = get_local_id(1) * get_local_size(0) + get_local_id(0);
    out[2 * i + 1] = get_local_size(0) * get_local_size(1);
}
