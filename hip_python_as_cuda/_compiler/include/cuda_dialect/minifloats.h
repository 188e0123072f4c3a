// The floats of 8, 6 and 4 bits, in software. They are the OCP formats on every GPU, although gfx942's own differ.
#pragma once

#include <cuda_bf16.h>

namespace __cuda {

// `_Most` codes the largest finite value. Without saturation, a larger one gets the next code: infinity or NaN.
template <int _Exponent, int _Fraction, unsigned _Most> struct Minifloat {
    static constexpr int bias = (1 << (_Exponent - 1)) - 1, stride = _Exponent + _Fraction < 4 ? 4 : 8;
    static constexpr unsigned sign = 1 << (_Exponent + _Fraction);

    template <class _T>
    static __CUDA_DEVICE unsigned encode(_T x, cudaRoundMode mode = cudaRoundNearest, bool saturate = true) {
        if (x != x) return _Exponent == 5 && sizeof x == 8 ? 0x7E : sign - 1;  // These are NVIDIA's codes.
        const auto magnitude = encoded_magnitude(x, _Fraction, bias, mode);
        return (__builtin_signbit(x) ? sign : 0) | (magnitude > _Most ? _Most + !saturate : magnitude);
    }

    static __CUDA_DEVICE float decode(unsigned code) {
        const unsigned magnitude = code & (sign - 1), exponent = max(magnitude >> _Fraction, 1u);
        float value = ldexpf(magnitude - ((exponent - 1) << _Fraction), int(exponent) - bias - _Fraction);
        if (magnitude > _Most) value = magnitude % (1 << _Fraction) ? __builtin_nanf("") : __builtin_inff();
        return code & sign ? -value : value;
    }
};

// A power of two with no sign, which scales a block of other values.
struct Scale {
    static constexpr int stride = 8;

    template <class _T>
    static __CUDA_DEVICE unsigned encode(_T x, cudaRoundMode mode = cudaRoundPosInf, bool saturate = true) {
        if (x != x) return 0xFF;
        x = fabs(x);
        if (x <= _T(0x1p-127)) return 0;
        if (x < _T(0x1p-126)) return mode == cudaRoundPosInf;
        const auto code = encoded_magnitude(x, 0, 127, mode);
        const bool overflows = !saturate && (mode == cudaRoundPosInf || __builtin_isinf(x));
        return code < 0xFF ? code : 0xFE + overflows;
    }

    static __CUDA_DEVICE float decode(unsigned code) {
        return code % 256 == 0xFF ? __builtin_nanf("") : ldexpf(1, int(code % 256) - 127);
    }
};

using E5M2 = Minifloat<5, 2, 0x7B>;
using E4M3 = Minifloat<4, 3, 0x7E>;
using E3M2 = Minifloat<3, 2, 0x1F>;
using E2M3 = Minifloat<2, 3, 0x1F>;
using E2M1 = Minifloat<2, 1, 0x7>;

// Every source as a float or a double, or as a pair of them.
__CUDA_INLINE float exactly(float x) { return x; }
__CUDA_INLINE double exactly(double x) { return x; }
__CUDA_INLINE float exactly(__half_raw x) { return Half::decode(x.x); }
__CUDA_INLINE float exactly(__nv_bfloat16_raw x) { return Bfloat16::decode(x.x); }
__CUDA_INLINE float2 exactly(float2 v) { return v; }
__CUDA_INLINE double2 exactly(double2 v) { return v; }
__CUDA_INLINE float2 exactly(__half2_raw v) { return __half22float2(v); }
__CUDA_INLINE float2 exactly(__nv_bfloat162_raw v) { return __bfloat1622float2(v); }

template <class _Format, class _Pair, class... _How> __CUDA_INLINE unsigned encode_two(_Pair v, _How... how) {
    return _Format::encode(v.x, how...) | _Format::encode(v.y, how...) << _Format::stride;
}
template <class _Format, class _Four> __CUDA_INLINE unsigned encode_four(_Four v) {
    return encode_two<_Format>(v) | (_Format::encode(v.z) | _Format::encode(v.w) << _Format::stride)
                                        << 2 * _Format::stride;
}
template <class _Format> __CUDA_INLINE float2 decode_two(unsigned codes) {
    return {_Format::decode(codes), _Format::decode(codes >> _Format::stride)};
}

}  // namespace __cuda

// `define` makes the conversion of one value and of a pair from each source.
#define __CUDA_FROM_EACH_SOURCE(define, ...)                        \
    define(float, float, float2, float2, __VA_ARGS__)               \
    define(double, double, double2, double2, __VA_ARGS__)           \
    define(halfraw, __half_raw, halfraw2, __half2_raw, __VA_ARGS__) \
    define(bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw, __VA_ARGS__)

#define __CUDA_MINIFLOAT_INTEGER(_One, _Format, _T)                 \
    __CUDA_DEVICE explicit _One(_T x) : _One(__cuda::widened(x)) {} \
    __CUDA_MINIFLOAT_TRUNCATION(_Format, _T)
#define __CUDA_MINIFLOAT_TRUNCATION(_Format, _T) \
    __CUDA_DEVICE explicit operator _T() const { return __cuda::to_integer<_T>(_Format::decode(__x), cudaRoundZero); }
#define __CUDA_MINIFLOAT_INTEGERS(_One, _Format, _T) \
    __CUDA_MINIFLOAT_INTEGER(_One, _Format, _T)      \
    __CUDA_MINIFLOAT_INTEGER(_One, _Format, unsigned _T)

// The types of one value, of two and of four, such as __nv_fp8_e4m3, __nv_fp8x2_e4m3 and __nv_fp8x4_e4m3.
#define __CUDA_MINIFLOAT_TYPES(fp, kind, _Format)                                \
    __CUDA_MINIFLOAT_ONE(__nv_##fp##_##kind, __nv_##fp##_storage_t, _Format)     \
    __CUDA_MINIFLOAT_TWO(__nv_##fp##x2_##kind, __nv_##fp##x2_storage_t, _Format) \
    __CUDA_MINIFLOAT_FOUR(__nv_##fp##x4_##kind, __nv_##fp##x4_storage_t, _Format)

#define __CUDA_MINIFLOAT_ONE(_One, _Storage, _Format)                                                            \
    struct _One {                                                                                                \
        _One() = default;                                                                                        \
        __CUDA_DEVICE explicit _One(float x) : __x(_Format::encode(x)) {}                                        \
        __CUDA_DEVICE explicit _One(double x) : __x(_Format::encode(x)) {}                                       \
        __CUDA_DEVICE explicit _One(__half x) : _One(__half2float(x)) {}                                         \
        __CUDA_DEVICE explicit _One(__nv_bfloat16 x) : _One(__bfloat162float(x)) {}                              \
        __CUDA_DEVICE explicit operator float() const { return _Format::decode(__x); }                           \
        __CUDA_DEVICE explicit operator double() const { return _Format::decode(__x); }                          \
        __CUDA_DEVICE explicit operator bool() const { return _Format::decode(__x) != 0; }                       \
        __CUDA_DEVICE explicit operator __half() const { return __float2half(_Format::decode(__x)); }            \
        __CUDA_DEVICE explicit operator __nv_bfloat16() const { return __float2bfloat16(_Format::decode(__x)); } \
        __CUDA_MINIFLOAT_TRUNCATION(_Format, char)                                                               \
        __CUDA_MINIFLOAT_TRUNCATION(_Format, signed char)                                                        \
        __CUDA_MINIFLOAT_TRUNCATION(_Format, unsigned char)                                                      \
        __CUDA_MINIFLOAT_INTEGERS(_One, _Format, short)                                                          \
        __CUDA_MINIFLOAT_INTEGERS(_One, _Format, int)                                                            \
        __CUDA_MINIFLOAT_INTEGERS(_One, _Format, long)                                                           \
        __CUDA_MINIFLOAT_INTEGERS(_One, _Format, long long)                                                      \
        _Storage __x;                                                                                            \
    };

#define __CUDA_MINIFLOAT_TWO(_Two, _Storage, _Format)                                                           \
    struct _Two {                                                                                               \
        _Two() = default;                                                                                       \
        __CUDA_DEVICE explicit _Two(float2 v) : __x(__cuda::encode_two<_Format>(v)) {}                          \
        __CUDA_DEVICE explicit _Two(double2 v) : __x(__cuda::encode_two<_Format>(v)) {}                         \
        __CUDA_DEVICE explicit _Two(__half2 v) : _Two(__half22float2(v)) {}                                     \
        __CUDA_DEVICE explicit _Two(__nv_bfloat162 v) : _Two(__bfloat1622float2(v)) {}                          \
        __CUDA_DEVICE explicit operator float2() const { return __cuda::decode_two<_Format>(__x); }             \
        __CUDA_DEVICE explicit operator __half2() const { return __float22half2_rn(float2(*this)); }            \
        __CUDA_DEVICE explicit operator __nv_bfloat162() const { return __float22bfloat162_rn(float2(*this)); } \
        _Storage __x;                                                                                           \
    };

#define __CUDA_MINIFLOAT_FOUR(_Four, _Storage, _Format)                                          \
    struct _Four {                                                                               \
        _Four() = default;                                                                       \
        __CUDA_DEVICE explicit _Four(float4 v) : __x(__cuda::encode_four<_Format>(v)) {}         \
        __CUDA_DEVICE explicit _Four(double4 v) : __x(__cuda::encode_four<_Format>(v)) {}        \
        __CUDA_DEVICE explicit _Four(double4_16a v) : __x(__cuda::encode_four<_Format>(v)) {}    \
        __CUDA_DEVICE explicit _Four(double4_32a v) : __x(__cuda::encode_four<_Format>(v)) {}    \
        __CUDA_DEVICE explicit _Four(__half2 a, __half2 b)                                       \
            : _Four(float4{__low2float(a), __high2float(a), __low2float(b), __high2float(b)}) {} \
        __CUDA_DEVICE explicit _Four(__nv_bfloat162 a, __nv_bfloat162 b)                         \
            : _Four(float4{__low2float(a), __high2float(a), __low2float(b), __high2float(b)}) {} \
        __CUDA_DEVICE explicit operator float4() const {                                         \
            const float2 a = __cuda::decode_two<_Format>(__x),                                   \
                         b = __cuda::decode_two<_Format>(__x >> 2 * _Format::stride);            \
            return {a.x, a.y, b.x, b.y};                                                         \
        }                                                                                        \
        _Storage __x;                                                                            \
    };
