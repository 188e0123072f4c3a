#pragma once

typedef float2 hipFloatComplex, hipComplex;
typedef double2 hipDoubleComplex;

#define __HIP_COMPLEX(C, T, f) \
    inline __device__ C make_##C(T real, T imaginary) { return {real, imaginary}; } \
    inline __device__ T hipCreal##f(C z) { return z.x; } \
    inline __device__ T hipCimag##f(C z) { return z.y; } \
    inline __device__ C hipConj##f(C z) { return {z.x, -z.y}; } \
    inline __device__ T hipCsqabs##f(C z) { return z.x * z.x + z.y * z.y; } \
    inline __device__ T hipCabs##f(C z) { return hypot##f(z.x, z.y); } \
    inline __device__ C hipCadd##f(C a, C b) { return a + b; } \
    inline __device__ C hipCsub##f(C a, C b) { return a - b; } \
    inline __device__ C hipCmul##f(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
    inline __device__ C hipCdiv##f(C a, C b) { return hipCmul##f(a, hipConj##f(b)) / hipCsqabs##f(b); } \
    inline __device__ C hipCfma##f(C a, C b, C c) { return hipCmul##f(a, b) + c; }
__HIP_COMPLEX(hipFloatComplex, float, f)
__HIP_COMPLEX(hipDoubleComplex, double, )

inline __device__ hipComplex make_hipComplex(float real, float imaginary) { return {real, imaginary}; }
inline __device__ hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) { return {z.x, z.y}; }
inline __device__ hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) { return {(float)z.x, (float)z.y}; }
