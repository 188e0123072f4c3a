// CUDA's 8-bit float types.
#pragma once
#pragma GCC system_header

#include "cuda_dialect/minifloats.h"

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

#define __CUDA_TO_FP8(name, _One, pair_name, _Two, ...)                                                    \
    __CUDA_INLINE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(_One x, __nv_saturation_t saturate,          \
                                                              __nv_fp8_interpretation_t kind) {            \
        const auto value = __cuda::exactly(x);                                                             \
        if (kind == __NV_E4M3) return __cuda::E4M3::encode(value, cudaRoundNearest, saturate);             \
        return __cuda::E5M2::encode(value, cudaRoundNearest, saturate);                                    \
    }                                                                                                      \
    __CUDA_INLINE __nv_fp8x2_storage_t __nv_cvt_##pair_name##_to_fp8x2(_Two v, __nv_saturation_t saturate, \
                                                                       __nv_fp8_interpretation_t kind) {   \
        const auto pair = __cuda::exactly(v);                                                              \
        if (kind == __NV_E4M3) return __cuda::encode_two<__cuda::E4M3>(pair, cudaRoundNearest, saturate);  \
        return __cuda::encode_two<__cuda::E5M2>(pair, cudaRoundNearest, saturate);                         \
    }
__CUDA_FROM_EACH_SOURCE(__CUDA_TO_FP8, )
#undef __CUDA_TO_FP8

__CUDA_INLINE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t kind) {
    return __float2half(kind == __NV_E4M3 ? __cuda::E4M3::decode(x) : __cuda::E5M2::decode(x));
}
__CUDA_INLINE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t kind) {
    return {__nv_cvt_fp8_to_halfraw(x, kind).x, __nv_cvt_fp8_to_halfraw(x >> 8, kind).x};
}

#define __CUDA_TO_E8M0(name, _One, pair_name, _Two)                                                         \
    __CUDA_INLINE __nv_fp8_storage_t __nv_cvt_##name##_to_e8m0(_One x, __nv_saturation_t saturate,          \
                                                               cudaRoundMode mode) {                        \
        return __cuda::Scale::encode(__cuda::exactly(x), mode, saturate);                                   \
    }                                                                                                       \
    __CUDA_INLINE __nv_fp8x2_storage_t __nv_cvt_##pair_name##_to_e8m0x2(_Two v, __nv_saturation_t saturate, \
                                                                        cudaRoundMode mode) {               \
        return __cuda::encode_two<__cuda::Scale>(__cuda::exactly(v), mode, saturate);                       \
    }
__CUDA_TO_E8M0(float, float, float2, float2)
__CUDA_TO_E8M0(double, double, double2, double2)
__CUDA_TO_E8M0(bfloat16raw, __nv_bfloat16_raw, bfloat162raw, __nv_bfloat162_raw)
#undef __CUDA_TO_E8M0

__CUDA_INLINE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
    return __float2bfloat16(__cuda::Scale::decode(x));
}
__CUDA_INLINE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
    return __float22bfloat162_rn(__cuda::decode_two<__cuda::Scale>(x));
}

__CUDA_MINIFLOAT_TYPES(fp8, e5m2, __cuda::E5M2)
__CUDA_MINIFLOAT_TYPES(fp8, e4m3, __cuda::E4M3)
__CUDA_MINIFLOAT_TYPES(fp8, e8m0, __cuda::Scale)

// The conversions of the 6-bit and 4-bit floats, which always saturate. `kind` picks the first format or the second.
#define __CUDA_TO_SMALLER(name, _One, pair_name, _Two, fp, _First, _Second)                                  \
    __CUDA_INLINE __nv_##fp##_storage_t __nv_cvt_##name##_to_##fp(_One x, __nv_##fp##_interpretation_t kind, \
                                                                  cudaRoundMode mode) {                      \
        return kind ? _Second::encode(__cuda::exactly(x), mode) : _First::encode(__cuda::exactly(x), mode);  \
    }                                                                                                        \
    __CUDA_INLINE __nv_##fp##x2_storage_t __nv_cvt_##pair_name##_to_##fp##x2(                                \
        _Two v, __nv_##fp##_interpretation_t kind, cudaRoundMode mode) {                                     \
        const auto pair = __cuda::exactly(v);                                                                \
        return kind ? __cuda::encode_two<_Second>(pair, mode) : __cuda::encode_two<_First>(pair, mode);      \
    }
#define __CUDA_SMALLER_CONVERSIONS(fp, _First, _Second)                                                               \
    __CUDA_FROM_EACH_SOURCE(__CUDA_TO_SMALLER, fp, _First, _Second)                                                   \
    __CUDA_INLINE __half_raw __nv_cvt_##fp##_to_halfraw(__nv_##fp##_storage_t x, __nv_##fp##_interpretation_t kind) { \
        return __float2half(kind ? _Second::decode(x) : _First::decode(x));                                           \
    }                                                                                                                 \
    __CUDA_INLINE __half2_raw __nv_cvt_##fp##x2_to_halfraw2(__nv_##fp##x2_storage_t x,                                \
                                                            __nv_##fp##_interpretation_t kind) {                      \
        return __float22half2_rn(kind ? __cuda::decode_two<_Second>(x) : __cuda::decode_two<_First>(x));              \
    }
