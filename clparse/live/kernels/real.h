// Put before each kernel that is written for any precision.
#if defined(USE_DOUBLE)
#if defined(cl_amd_fp64) && !defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double real;
typedef double4 real4;
#elif defined(USE_HALF)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half real;
#else
typedef float real;
typedef float4 real4;
#endif
