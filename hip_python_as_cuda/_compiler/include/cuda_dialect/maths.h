// The maths functions and overloads that HIP lacks, or defines differently. The rest are HIP's.
#pragma once

// They are no templates, so that a program's own templates of these names do not clash.
#define __CUDA_EXTREMES(Result, A, B)                                                      \
    __CUDA_DEVICE constexpr Result min(A a, B b) { return (Result)b < (Result)a ? b : a; } \
    __CUDA_DEVICE constexpr Result max(A a, B b) { return (Result)b > (Result)a ? b : a; }
#define __CUDA_INTEGER_EXTREMES(T)                      \
    __CUDA_EXTREMES(T, T, T)                            \
    __CUDA_EXTREMES(unsigned T, unsigned T, unsigned T) \
    __CUDA_EXTREMES(unsigned T, T, unsigned T)          \
    __CUDA_EXTREMES(unsigned T, unsigned T, T)
#define __CUDA_FLOAT_EXTREMES(Result, A, B)                                   \
    __CUDA_INLINE Result min(A a, B b) { return fmin(Result(a), Result(b)); } \
    __CUDA_INLINE Result max(A a, B b) { return fmax(Result(a), Result(b)); }
#define __CUDA_NAMED_EXTREMES(prefix, T)                        \
    __CUDA_INLINE T prefix##min(T a, T b) { return min(a, b); } \
    __CUDA_INLINE T prefix##max(T a, T b) { return max(a, b); }

__CUDA_INTEGER_EXTREMES(int)
__CUDA_INTEGER_EXTREMES(long)
__CUDA_INTEGER_EXTREMES(long long)
__CUDA_FLOAT_EXTREMES(float, float, float)
__CUDA_FLOAT_EXTREMES(double, double, double)
__CUDA_FLOAT_EXTREMES(double, float, double)
__CUDA_FLOAT_EXTREMES(double, double, float)
__CUDA_NAMED_EXTREMES(u, unsigned)
__CUDA_NAMED_EXTREMES(ll, long long)
__CUDA_NAMED_EXTREMES(ull, unsigned long long)
#undef __CUDA_NAMED_EXTREMES
#undef __CUDA_FLOAT_EXTREMES
#undef __CUDA_INTEGER_EXTREMES
#undef __CUDA_EXTREMES

#define __CUDA_FOR_FLOAT(name) \
    __CUDA_INLINE float name(float x) { return name##f(x); }
__CUDA_FOR_FLOAT(rsqrt)
__CUDA_FOR_FLOAT(rcbrt)
__CUDA_FOR_FLOAT(exp10)
__CUDA_FOR_FLOAT(sinpi)
__CUDA_FOR_FLOAT(cospi)
__CUDA_FOR_FLOAT(erfinv)
__CUDA_FOR_FLOAT(erfcinv)
__CUDA_FOR_FLOAT(erfcx)
__CUDA_FOR_FLOAT(normcdf)
__CUDA_FOR_FLOAT(normcdfinv)
__CUDA_FOR_FLOAT(j0)
__CUDA_FOR_FLOAT(j1)
__CUDA_FOR_FLOAT(y0)
__CUDA_FOR_FLOAT(y1)
__CUDA_FOR_FLOAT(cyl_bessel_i0)
__CUDA_FOR_FLOAT(cyl_bessel_i1)
#undef __CUDA_FOR_FLOAT

__CUDA_INLINE float jn(int order, float x) { return jnf(order, x); }
__CUDA_INLINE float yn(int order, float x) { return ynf(order, x); }
__CUDA_INLINE void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__CUDA_INLINE void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }
__CUDA_INLINE double fdivide(double x, double y) { return x / y; }
__CUDA_INLINE float __saturatef(float x) { return x > 0 ? fminf(x, 1) : 0; }

#ifdef __HIP_CPU_BACKEND__
// The C library may declare these too.
#define __CUDA_CLASSIFIER(name, test)                                          \
    extern "C" inline int __##name(double x) noexcept { return test(x) != 0; } \
    extern "C" inline int __##name##f(float x) noexcept { return test(x) != 0; }
__CUDA_CLASSIFIER(isnan, __builtin_isnan)
__CUDA_CLASSIFIER(isinf, __builtin_isinf)
__CUDA_CLASSIFIER(finite, __builtin_isfinite)
__CUDA_CLASSIFIER(signbit, __builtin_signbit)
#undef __CUDA_CLASSIFIER
extern "C" inline float __tanhf(float x) noexcept { return tanhf(x); }
#else
__CUDA_INLINE float __tanhf(float x) { return tanhf(x); }

// ROCm gives the largest int for a NaN's exponent, and cuts a long exponent to 32 bits.
#define __CUDA_EXPONENTS(T, f)                                                                \
    __CUDA_INLINE int ilogb##f(T x) { return x != x ? -__INT_MAX__ - 1 : __native_ilogb(x); } \
    __CUDA_INLINE T scalbln##f(T x, long exponent) { return ldexp(x, int(max(min(exponent, 9999L), -9999L))); }
__CUDA_EXPONENTS(double, )
__CUDA_EXPONENTS(float, )
__CUDA_EXPONENTS(float, f)
#undef __CUDA_EXPONENTS

// ROCm gives a NaN for a large negative argument.
__CUDA_INLINE double cyl_bessel_i1(double x) { return copysign(__native_cyl_bessel_i1(fabs(x)), x); }
#endif
