// CUDA's 6-bit float types.
#pragma once

#include <cuda_fp8.h>

#define __CUDA_FP6_TYPES_EXIST__

typedef unsigned char __nv_fp6_storage_t;
typedef unsigned short __nv_fp6x2_storage_t;
typedef unsigned __nv_fp6x4_storage_t;
enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 };

__CUDA_SMALLER_CONVERSIONS(fp6, __cuda::E2M3, __cuda::E3M2)
__CUDA_MINIFLOAT_TYPES(fp6, e2m3, __cuda::E2M3)
__CUDA_MINIFLOAT_TYPES(fp6, e3m2, __cuda::E3M2)
