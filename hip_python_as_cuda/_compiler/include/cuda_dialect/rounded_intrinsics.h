// The arithmetic and conversions whose names end in a rounding mode. HIP rounds many of them to nearest regardless.
#pragma once

#include "cuda_dialect/rounding.h"

namespace __cuda {

__CUDA_INLINE float fused(float a, float b, float c, cudaRoundMode mode) {
    if (mode == cudaRoundNearest) return fmaf(a, b, c);
    // Rounding twice in the same direction gives what rounding once does.
    return narrowed(fused(double(a), double(b), double(c), mode), mode);
}

// These two are never fused into one operation, which is why programs call them.
template <class T> __CUDA_INLINE T sum(T a, T b, cudaRoundMode mode) {
    return mode == cudaRoundNearest ? rounded_now(rounded_now(a) + rounded_now(b)) : fused(a, T(1), b, mode);
}
template <class T> __CUDA_INLINE T product(T a, T b, cudaRoundMode mode) {
    // Adding this zero changes no product, not even the sign of a zero.
    const T nothing = rounded_now(mode == cudaRoundMinInf ? T(0) : -T(0));
    return mode == cudaRoundNearest ? rounded_now(a * b) : fused(a, b, nothing, mode);
}

__CUDA_INLINE double quotient(double a, double b, cudaRoundMode mode) {
    const double nearest = a / b;
    if (mode == cudaRoundNearest || b == 0 || !__builtin_isfinite(a) || !__builtin_isfinite(b)) return nearest;
    const int error = __builtin_isinf(nearest) ? -sign_of(nearest) : sign_of_error(-nearest, b, a, 0) * sign_of(b);
    return redirected(nearest, error, mode);
}

__CUDA_INLINE double root(double x, cudaRoundMode mode) {
    const double nearest = sqrt(x);
    if (mode == cudaRoundNearest || !__builtin_isfinite(nearest)) return nearest;
    return redirected(nearest, sign_of_error(-nearest, nearest, x, 0), mode);
}

// A quotient or root of floats is either a float, or further from every float than a double's rounding error.
// Through double they also stay exact under --use_fast_math.
__CUDA_INLINE float quotient(float a, float b, cudaRoundMode mode) {
    return narrowed(rounded_now(double(a)) / b, mode);
}
__CUDA_INLINE float root(float x, cudaRoundMode mode) { return narrowed(sqrt(rounded_now(double(x))), mode); }

template <class Integer> __CUDA_INLINE float to_float(Integer x, cudaRoundMode mode) {
    return mode == cudaRoundNearest ? float(x) : narrowed(widened(x), mode);
}
template <class Integer> __CUDA_INLINE double to_double(Integer x, cudaRoundMode mode) {
    if constexpr (sizeof x == 8) return fused(high_half(x), 0x1p32, double(unsigned(x)), x ? mode : cudaRoundNearest);
    return x;
}

}  // namespace __cuda

#define __CUDA_ARITHMETIC(suffix, mode, p, T)                                              \
    __CUDA_INLINE T __##p##add_##suffix(T a, T b) { return __cuda::sum(a, b, mode); }      \
    __CUDA_INLINE T __##p##sub_##suffix(T a, T b) { return __cuda::sum(a, -b, mode); }     \
    __CUDA_INLINE T __##p##mul_##suffix(T a, T b) { return __cuda::product(a, b, mode); }  \
    __CUDA_INLINE T __##p##div_##suffix(T a, T b) { return __cuda::quotient(a, b, mode); } \
    __CUDA_INLINE T __##p##rcp_##suffix(T x) { return __cuda::quotient(T(1), x, mode); }   \
    __CUDA_INLINE T __##p##sqrt_##suffix(T x) { return __cuda::root(x, mode); }
#define __CUDA_FUSED(suffix, mode, name, T) \
    __CUDA_INLINE T name##_##suffix(T a, T b, T c) { return __cuda::fused(a, b, c, mode); }
#define __CUDA_CONVERSION(suffix, mode, name, From, To, convert) \
    __CUDA_INLINE To __##name##_##suffix(From x) { return __cuda::convert(x, mode); }
#define __CUDA_BOTH_WAYS(real, name, Integer)                                                 \
    __CUDA_IN_EACH_MODE(__CUDA_CONVERSION, real##2##name, real, Integer, to_integer<Integer>) \
    __CUDA_IN_EACH_MODE(__CUDA_CONVERSION, name##2##real, Integer, real, to_##real)
// CUDA also has the conversions of a double with the mode as an argument.
#define __CUDA_CONVERSIONS(name, Integer)                                                  \
    __CUDA_BOTH_WAYS(float, name, Integer)                                                 \
    __CUDA_BOTH_WAYS(double, name, Integer)                                                \
    __CUDA_INLINE Integer double2##name(double x, cudaRoundMode mode = cudaRoundZero) {    \
        return __cuda::to_integer<Integer>(x, mode);                                       \
    }                                                                                      \
    __CUDA_INLINE double name##2double(Integer x, cudaRoundMode mode = cudaRoundNearest) { \
        return __cuda::to_double(x, mode);                                                 \
    }

__CUDA_IN_EACH_MODE(__CUDA_ARITHMETIC, f, float)
__CUDA_IN_EACH_MODE(__CUDA_ARITHMETIC, d, double)
__CUDA_IN_EACH_MODE(__CUDA_FUSED, __fmaf, float)
__CUDA_IN_EACH_MODE(__CUDA_FUSED, __fmaf_ieee, float)
__CUDA_IN_EACH_MODE(__CUDA_FUSED, __fma, double)
__CUDA_IN_EACH_MODE(__CUDA_CONVERSION, double2float, double, float, narrowed)
__CUDA_CONVERSIONS(int, int)
__CUDA_CONVERSIONS(uint, unsigned)
__CUDA_CONVERSIONS(ll, long long)
__CUDA_CONVERSIONS(ull, unsigned long long)

__CUDA_INLINE float __frsqrt_rn(float x) { return 1 / sqrt(__cuda::rounded_now(double(x))); }
__CUDA_INLINE double float2double(float x, cudaRoundMode = cudaRoundNearest) { return x; }
__CUDA_INLINE double fma(double a, double b, double c, cudaRoundMode mode) { return __cuda::fused(a, b, c, mode); }
__CUDA_INLINE double dadd(double a, double b, cudaRoundMode mode = cudaRoundNearest) { return __cuda::sum(a, b, mode); }
__CUDA_INLINE double dsub(double a, double b, cudaRoundMode mode = cudaRoundNearest) {
    return __cuda::sum(a, -b, mode);
}
__CUDA_INLINE double dmul(double a, double b, cudaRoundMode mode = cudaRoundNearest) {
    return __cuda::product(a, b, mode);
}

#undef __CUDA_CONVERSIONS
#undef __CUDA_BOTH_WAYS
#undef __CUDA_CONVERSION
#undef __CUDA_FUSED
#undef __CUDA_ARITHMETIC
