__kernel void test_non_uniform_groups(__global int *out)
{
    out += 5 * get_global_id(0);
    out[0] = get_local_id(0);
    out[1] = get_group_id(0);
    out[2] = get_local_size(0);
    out[3] = get_enqueued_local_size(0);
    out[4] = get_num_groups(0);
}
