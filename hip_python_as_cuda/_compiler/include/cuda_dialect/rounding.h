// Rounding in a chosen direction, in software: AMD's GPUs have no rounding mode in their instructions.
#pragma once

namespace __cuda {

// The compiler cannot see through this, so it neither fuses nor reorders the operations on either side.
template <class _T> __CUDA_INLINE _T rounded_now(_T x) {
#ifdef __HIP_CPU_BACKEND__
    asm("" : "+g"(x));
#else
    asm("" : "+v"(x));
#endif
    return x;
}

template <class _T> struct Format;
template <> struct Format<float> {
    using Bits = unsigned;
    static constexpr int fraction = 23, bias = 127;
};
template <> struct Format<double> {
    using Bits = unsigned long long;
    static constexpr int fraction = 52, bias = 1023;
};

__CUDA_INLINE bool rounds_away(cudaRoundMode mode, bool negative) {
    return mode == (negative ? cudaRoundMinInf : cudaRoundPosInf);
}

// The bits of the magnitude of x in a narrower format whose exponent had no upper limit. The caller handles overflow.
template <class _T> __CUDA_INLINE auto encoded_magnitude(_T x, int fraction, int bias, cudaRoundMode mode) {
    using Bits = typename Format<_T>::Bits;
    constexpr int precision = Format<_T>::fraction;
    const Bits magnitude = bit_cast<Bits>(x) << 1 >> 1;
    const int exponent = max(int(magnitude >> precision), 1), target = exponent - Format<_T>::bias + bias;
    const Bits significand = magnitude - (Bits(exponent - 1) << precision);
    const int dropped = min(precision - fraction + max(1 - target, 0), precision + 2);
    const Bits rest = significand & ((Bits(1) << dropped) - 1), tie = Bits(1) << (dropped - 1);
    const Bits below = (Bits(max(target - 1, 0)) << fraction) + (significand >> dropped);
    if (mode == cudaRoundNearest) return below + (rest + (below & 1) > tie);
    return below + (rest && rounds_away(mode, __builtin_signbit(x)));
}

// The bits of x in a narrower IEEE format.
template <class _T> __CUDA_INLINE unsigned encoded(_T x, int exponent, int fraction, cudaRoundMode mode) {
    const bool negative = __builtin_signbit(x);
    const unsigned sign = 1u << (exponent + fraction), infinity = sign - (1u << fraction);
    if (x != x) return sign - 1;
    const bool overflows = __builtin_isinf(x) || mode == cudaRoundNearest || rounds_away(mode, negative);
    const auto magnitude = encoded_magnitude(x, fraction, (1 << (exponent - 1)) - 1, mode);
    const decltype(magnitude) most = overflows ? infinity : infinity - 1;
    return (negative ? sign : 0) | min(magnitude, most);
}

__CUDA_INLINE float narrowed(double x, cudaRoundMode mode) {
    return mode == cudaRoundNearest ? float(x) : bit_cast<float>(encoded(x, 8, 23, mode));
}

// Replaces a with a + b, rounded, and returns what the rounding lost (Knuth's two-sum).
__CUDA_INLINE double add_exactly(double &a, double b) {
    const double sum = rounded_now(a + b), b_part = rounded_now(sum - a), a_part = rounded_now(sum - b_part);
    const double lost = rounded_now(a - a_part) + rounded_now(b - b_part);
    a = sum;
    return rounded_now(lost);
}

__CUDA_INLINE int sign_of(double x) { return (x > 0) - (x < 0); }

// The exact sign of a * b + c - nearest, where `nearest` is that sum rounded, or zero. All are finite.
__CUDA_INLINE int sign_of_error(double a, double b, double c, double nearest) {
    if (a == 0 || b == 0) return (c > nearest) - (c < nearest);
    // Scale the product to about 1, so that nothing underflows. A term that is far smaller counts by its sign alone.
    constexpr int far = 200;
    int scale_a, scale_b, scale_c;
    a = frexp(a, &scale_a), b = frexp(b, &scale_b);
    const double fraction_c = frexp(c, &scale_c);
    const int scale = scale_a + scale_b;
    if (c != 0 && scale_c - scale > far) return c == nearest ? sign_of(a * b) : sign_of(c);
    const double product = rounded_now(a * b);
    double terms[] = {fma(a, b, -product), product, ldexp(fraction_c, max(scale_c - scale, -far)),
                      ldexp(-nearest, -scale)};
    // Afterwards the terms have the same sum, do not overlap, and grow in size.
    for (int i = 2; i < 4; ++i) {
        for (int j = 0; j < i; ++j) terms[j] = add_exactly(terms[i], terms[j]);
    }
    int sign = 0;
    for (double term : terms) sign = term != 0 ? sign_of(term) : sign;
    return sign;
}

// The neighbour of x on the side that `side` gives. A zero has the sign of that side already.
__CUDA_INLINE double neighbour(double x, int side) {
    return bit_cast<double>(bit_cast<long long>(x) + ((side < 0) == bool(__builtin_signbit(x)) ? 1 : -1));
}

// A result that was rounded to nearest, rounded in another mode. The exact result lies on the side that `error` gives.
__CUDA_INLINE double redirected(double nearest, int error, cudaRoundMode mode) {
    if (mode == cudaRoundZero) mode = __builtin_signbit(nearest) ? cudaRoundPosInf : cudaRoundMinInf;
    return error && rounds_away(mode, error < 0) ? neighbour(nearest, error) : nearest;
}

__CUDA_INLINE double fused(double a, double b, double c, cudaRoundMode mode) {
    const double nearest = fma(a, b, c);
    if (mode == cudaRoundNearest || !(__builtin_isfinite(a) && __builtin_isfinite(b) && __builtin_isfinite(c)))
        return nearest;
    const int error = __builtin_isinf(nearest) ? -sign_of(nearest) : sign_of_error(a, b, c, nearest);
    // Rounding down, terms that cancel give a negative zero.
    if (nearest == 0 && error == 0 && mode == cudaRoundMinInf) return -rounded_now(fma(-a, b, -c));
    return redirected(nearest, error, mode);
}

// A double that rounds to any narrower format, in any mode, as the exact a * b + c would: if inexact, it is odd.
__CUDA_INLINE double fused_to_odd(double a, double b, double c) {
    const double nearest = fma(a, b, c);
    if (!__builtin_isfinite(nearest) || bit_cast<long long>(nearest) & 1) return nearest;
    const int error = sign_of_error(a, b, c, nearest);
    return error ? neighbour(nearest, error) : nearest;
}

// A double holds neither every long long nor its rounding error, but it does hold each half of one.
template <class _T> __CUDA_INLINE double high_half(_T x) { return double(x >> 32); }
template <class _T> __CUDA_INLINE double widened(_T x) {
    if constexpr (sizeof x == 8) return fused_to_odd(high_half(x), 0x1p32, unsigned(x));
    return x;
}

template <class _T> __CUDA_INLINE _T whole(_T x, cudaRoundMode mode) {
    if (mode == cudaRoundNearest) return rint(x);
    if (mode == cudaRoundZero) return trunc(x);
    return mode == cudaRoundPosInf ? ceil(x) : floor(x);
}

// It saturates. A NaN gives 0, or only the top bit where either type has 64 bits.
template <class _Integer, class _T> __CUDA_INLINE _Integer to_integer(_T x, cudaRoundMode mode) {
    constexpr int bits = 8 * sizeof(_Integer);
    constexpr _Integer most = ~0ull >> (64 - bits + (_Integer(-1) < 0)), least = _Integer(~most);
    if (x != x) return bits == 64 || sizeof x == 8 ? _Integer(1ull << (bits - 1)) : 0;
    x = whole(x, mode);
    if (x >= _T(most)) return most;
    return x <= _T(least) ? least : _Integer(x);
}

}  // namespace __cuda

#define __CUDA_IN_EACH_MODE(define, ...)      \
    define(rn, cudaRoundNearest, __VA_ARGS__) \
    define(rz, cudaRoundZero, __VA_ARGS__)    \
    define(ru, cudaRoundPosInf, __VA_ARGS__)  \
    define(rd, cudaRoundMinInf, __VA_ARGS__)
