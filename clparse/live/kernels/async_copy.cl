__kernel void test_async_copy(__global int *out, __global const int *in)
{
    __local int tile[64];
    event_t done = async_work_group_copy(tile, in, 64, 0);
    wait_group_events(1, &done);
    for (size_t i = get_local_id(0); i < 64; i += get_local_size(0))
        tile[i] += 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    done = async_work_group_copy(out, tile, 64, 0);
    wait_group_events(1, &done);
}
