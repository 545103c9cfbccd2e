__kernel void test_vectors(__global int16 *out, __global const int16 *a)
{
    int16 v = a[get_global_id(0)];
    int4 swizzled = v.s3210 + v.s4567;
    int4 interleaved = v.lo.even * v.lo.odd;
    int4 saturated = convert_int4(convert_uchar4_sat(v.hi.lo));
    int4 larger = select(v.hi.lo, v.hi.hi, v.hi.hi > v.hi.lo);
    out[get_global_id(0)] = (int16)(swizzled, interleaved, saturated, larger);
}
