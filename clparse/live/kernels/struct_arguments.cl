typedef struct {
    int a, b, c, d;
} Four;

int changed(Four copy)
{
    copy.b += copy.d;
    return copy.b;
}

__kernel void test_struct_arguments(__global int *out, __global const int *in)
{
    Four four = {in[0], in[1], in[2], in[3]};
    out[0] = changed(four);
    out[1] = four.b;
}
