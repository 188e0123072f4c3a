// The bits of the two 16-bit float formats, and what their types share.
#pragma once

#include "cuda_dialect/integers.h"
#include "cuda_dialect/rounding.h"

struct __half;
struct __nv_bfloat16;

namespace __cuda {

struct Half {
#ifdef __HIP_CPU_BACKEND__
    static unsigned short encode(float x, cudaRoundMode mode) { return encoded(x, 5, 10, mode); }
    static float decode(unsigned short bits) {
        const unsigned moved = (bits & 0x7FFFu) << 13;
        const bool is_finite = (bits & 0x7C00) != 0x7C00;
        const float magnitude = is_finite ? bit_cast<float>(moved) * 0x1p112f : bit_cast<float>(moved | 0x7F800000);
        return bit_cast<float>(bit_cast<unsigned>(magnitude) | (bits & 0x8000u) << 16);
    }
    // A double holds every such sum that lies near a tie exactly.
    static unsigned short fused(float a, float b, float c) { return encode(double(a) * b + c, cudaRoundNearest); }
#else
    // The compiler turns arithmetic between these two conversions into the GPU's 16-bit instructions.
    static __CUDA_DEVICE unsigned short encode(float x, cudaRoundMode mode) {
        return mode == cudaRoundNearest ? bit_cast<unsigned short>(_Float16(x)) : encoded(x, 5, 10, mode);
    }
    static __CUDA_DEVICE float decode(unsigned short bits) { return bit_cast<_Float16>(bits); }
    static __CUDA_DEVICE unsigned short fused(float a, float b, float c) {
        return bit_cast<unsigned short>(__builtin_fmaf16(a, b, c));
    }
#endif
    static __CUDA_DEVICE unsigned short encode(double x, cudaRoundMode mode) { return encoded(x, 5, 10, mode); }
};

struct Bfloat16 {
    static __CUDA_DEVICE unsigned short encode(float x, cudaRoundMode mode) {
        if (mode != cudaRoundNearest) return encoded(x, 8, 7, mode);
        const unsigned bits = bit_cast<unsigned>(x);
        return x != x ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    }
    static __CUDA_DEVICE unsigned short encode(double x, cudaRoundMode mode) { return encoded(x, 8, 7, mode); }
    static __CUDA_DEVICE float decode(unsigned short bits) { return bit_cast<float>(unsigned(bits) << 16); }

    // Rounding to float first can go wrong only if that lands on a tie.
    static __CUDA_DEVICE unsigned short fused(float a, float b, float c) {
        const float sum = fmaf(a, b, c);
        if ((bit_cast<unsigned>(sum) & 0xFFFF) != 0x8000) return encode(sum, cudaRoundNearest);
        double exact = double(a) * b;
        const double lost = add_exactly(exact, c);
        return encode(lost != 0 && exact == sum ? neighbour(exact, sign_of(lost)) : exact, cudaRoundNearest);
    }
};

template <class _Format, class _T> __CUDA_INLINE unsigned short from_integer(_T x, cudaRoundMode mode) {
    constexpr long long exact_in_float = 1 << 24;
    const bool is_small = x < 0 ? (long long)x > -exact_in_float : (unsigned long long)x < exact_in_float;
    return is_small ? _Format::encode(float(x), mode) : _Format::encode(widened(x), mode);
}

// Adds `value` to a 16-bit float or a pair, through the integer of the same size.
template <class _Bits, class _T, class _Add> __CUDA_INLINE _T add_atomically(_T *address, _T value, _Add add) {
    _Bits *bits = reinterpret_cast<_Bits *>(address), old = __atomic_load_n(bits, __ATOMIC_RELAXED), sum;
    do sum = bit_cast<_Bits>(add(bit_cast<_T>(old), value));
    while (!__atomic_compare_exchange_n(bits, &old, sum, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return bit_cast<_T>(old);
}

}  // namespace __cuda
