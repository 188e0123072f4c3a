// What hiprtc has built in. Every compilation reads it, so it includes no header of the host. It names little that
// ROCm's does not, and its overloads are templates: so programs and standard headers can still declare their own.
#pragma once

#include "__hip_hide_macros.h"

#define __HIP__ 1
#define __HIPCC__ 1
#define __HIPCC_RTC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define __HIP_PLATFORM_AMD__ 1
#define __HIP_CPU_BACKEND__ 1

// These are left for the rewriter, which runs after the preprocessor.
#define __global__ __global__
#define __shared__ __shared__
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)
#define __host__ __host__
#define __device__ __device__
#define __constant__ __constant__
#define __managed__ __managed__

#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

#ifndef __clang__
#define __builtin_assume(...) ((void)0)
#endif

// For a function that the C library may declare too.
#define __HIP_C extern "C" inline

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

// clang-format off: each needs those before it
#include "traits.h"
#include "vectors.h"
#include "kernel.h"
#include "system.h"
#include "maths.h"
#include "bits.h"
#include "atomics.h"
#include "warp.h"
#include "half.h"
#include "complex.h"
#include "groups.h"
#include "amd_builtins.h"
// clang-format on

#ifdef __HIP_CHECKED__
#include "checking.h"
#endif

// For the compilation that looks for what ROCm's hiprtc would refuse. See compiler/portability.py.
#ifdef __HIP_AS_ON_ROCM__
#undef assert
#define assert(...) __hip::lacks_assert()
#define warpSize __hip_runtime_warpSize
extern int warpSize;
#endif

#include "__hip_restore_macros.h"
