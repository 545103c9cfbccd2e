// Each word is read by another work-item than the one that wrote it.
__kernel void test_local_memory(__global uint *out, __local uint *shared, uint words)
{
    for (uint i = get_local_id(0); i < words; i += get_local_size(0))
        shared[i] = i * 2654435761u;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < words; i += get_local_size(0))
        out[i] = shared[words - 1 - i];
}
