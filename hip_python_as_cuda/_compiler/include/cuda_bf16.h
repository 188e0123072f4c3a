// CUDA's bfloat16 types.
#pragma once
#pragma GCC system_header

#include <cuda_fp16.h>

#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#define _ONE __nv_bfloat16
#define _TWO __nv_bfloat162
#define _RAW __nv_bfloat16_raw
#define _RAW2 __nv_bfloat162_raw
#define _OTHER __half
#define _NAMED(before, after) before##bfloat16##after
#define _FORMAT __cuda::Bfloat16
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define _NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define _NO_OPERATORS
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define _NO_PAIR_OPERATORS
#endif
#include "cuda_dialect/float16_type.h"
#include "cuda_dialect/float16_functions.h"

__CUDA_INLINE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return {x, x}; }

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3F80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7F80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7FFF)
