__kernel void test_printf(int number, float fraction)
{
    printf("clparse: %d %#06x %.2f %s %v4hld\n", -number, number, fraction, "text", (int4)(1, 2, 3, number));
}
