// What every CUDA program starts with. HIP's own definitions of these names have been renamed to __native_NAME.
#pragma once

#include "cuda_dialect/language.h"
#include "cuda_dialect/vectors.h"
#include "cuda_dialect/coordinates.h"
#include "cuda_dialect/maths.h"
#include "cuda_dialect/standard.h"
#include "cuda_dialect/warp.h"

#ifndef NULL
#define NULL __null
#endif
#define __builtin_align__(bytes) __align__(bytes)
#define __inline_hint__ inline
#define __maxnreg__(registers)
#define __nv_pure__

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

// A portable source must take its branch for CUDA, since its branch for HIP expects HIP's types and wavefronts.
#undef __HIP__
#undef __HIPCC__
#undef __HIPCC_RTC__
#undef __HIP_DEVICE_COMPILE__
#undef __HIP_PLATFORM_AMD__

// Programs use these names for their own purposes.
#undef ADDRESS_SPACE_CONSTANT
#undef HW_ID
#undef MASK1
#undef MASK2

#ifndef __HIP_CPU_BACKEND__
namespace __cuda {
constexpr int max_threads(int threads, int = 0, int = 0) { return threads ? threads : 1024; }
}  // namespace __cuda

// CUDA's second bound counts blocks on a multiprocessor, which HIP would take for waves on an execution unit.
#undef __launch_bounds__
#define __launch_bounds__(...) __attribute__((amdgpu_flat_work_group_size(1, __cuda::max_threads(__VA_ARGS__))))
#endif
