__kernel void test_large_allocation(__global uint *words, uint page)
{
    size_t i = get_global_id(0) * page;
    words[i] = ~words[i];
}
