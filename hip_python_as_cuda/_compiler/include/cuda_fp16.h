// CUDA's half-precision types.
#pragma once
#pragma GCC system_header

#include "cuda_dialect/float16_formats.h"

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define _ONE __half
#define _TWO __half2
#define _RAW __half_raw
#define _RAW2 __half2_raw
#define _OTHER __nv_bfloat16
#define _NAMED(before, after) before##half##after
#define _FORMAT __cuda::Half
#ifndef __HIP_CPU_BACKEND__
typedef _Float16 __cuda_packed_halves __attribute__((ext_vector_type(2)));
#define _PACKED __cuda_packed_halves
#endif
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define _NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define _NO_OPERATORS
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define _NO_PAIR_OPERATORS
#endif
#include "cuda_dialect/float16_type.h"
#include "cuda_dialect/float16_functions.h"

__CUDA_INLINE __half2 __half2half2(__half x) { return {x, x}; }

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3C00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define CUDART_INF_FP16 __ushort_as_half(0x7C00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7FFF)

#ifdef __HIP_CPU_BACKEND__
// That back end finds this by the argument's type, and then converts a Python float for such a parameter.
constexpr __hip::Kind kind_of(__half *) { return __hip::Kind::floating; }
#endif
