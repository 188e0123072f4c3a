// CUDA's complex numbers.
#pragma once

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __CUDA_COMPLEX(_C, _T, f)                                                                                   \
    __CUDA_INLINE _C make_##_C(_T real, _T imaginary) { return {real, imaginary}; }                                 \
    __CUDA_INLINE _T cuCreal##f(_C z) { return z.x; }                                                               \
    __CUDA_INLINE _T cuCimag##f(_C z) { return z.y; }                                                               \
    __CUDA_INLINE _T cuCabs##f(_C z) { return hypot##f(z.x, z.y); }                                                 \
    __CUDA_INLINE _C cuConj##f(_C z) { return {z.x, -z.y}; }                                                        \
    __CUDA_INLINE _C cuCadd##f(_C a, _C b) { return {a.x + b.x, a.y + b.y}; }                                       \
    __CUDA_INLINE _C cuCsub##f(_C a, _C b) { return {a.x - b.x, a.y - b.y}; }                                       \
    __CUDA_INLINE _C cuCmul##f(_C a, _C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }               \
    __CUDA_INLINE _C cuCfma##f(_C a, _C b, _C c) { return cuCadd##f(cuCmul##f(a, b), c); }                          \
    /* Both are scaled first, so that the square of a large or small divisor stays in range. */                     \
    __CUDA_INLINE _C cuCdiv##f(_C a, _C b) {                                                                        \
        const _T size = fmax##f(fabs##f(b.x), fabs##f(b.y));                                                        \
        const _C divisor = {b.x / size, b.y / size}, top = cuCmul##f({a.x / size, a.y / size}, cuConj##f(divisor)); \
        const _T bottom = divisor.x * divisor.x + divisor.y * divisor.y;                                            \
        return {top.x / bottom, top.y / bottom};                                                                    \
    }
__CUDA_COMPLEX(cuFloatComplex, float, f)
__CUDA_COMPLEX(cuDoubleComplex, double, )
#undef __CUDA_COMPLEX

__CUDA_INLINE cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
__CUDA_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return {z.x, z.y}; }
__CUDA_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return {float(z.x), float(z.y)}; }
