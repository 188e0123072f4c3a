// CUDA's 4-bit float types.
#pragma once

#include <cuda_fp6.h>

#define __CUDA_FP4_TYPES_EXIST__

typedef unsigned char __nv_fp4_storage_t, __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;
enum __nv_fp4_interpretation_t { __NV_E2M1 };

__CUDA_SMALLER_CONVERSIONS(fp4, __cuda::E2M1, __cuda::E2M1)
__CUDA_MINIFLOAT_TYPES(fp4, e2m1, __cuda::E2M1)
