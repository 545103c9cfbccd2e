__kernel void test_unused_dimensions(__global uint *out, __global const uint *dimensions)
{
    uint dimension = dimensions[get_global_id(0)];
    out += 6 * get_global_id(0);
    out[0] = get_global_size(dimension);
    out[1] = get_local_size(dimension);
    out[2] = get_num_groups(dimension);
    out[3] = get_global_id(dimension);
    out[4] = get_local_id(dimension);
    out[5] = get_group_id(dimension);
}
