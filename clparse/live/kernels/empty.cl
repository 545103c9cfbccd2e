__kernel void test_empty(__global int *out)
{
}
