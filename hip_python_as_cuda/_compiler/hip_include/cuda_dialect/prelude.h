// HIP's kernel language with CUDA's warps and a few of CUDA's names, for a source that uses what only HIP has.
#pragma once

#include "cuda_dialect/warp.h"

#define __CUDA_WITH_HIP_TYPES

// HIP shuffles any type, and ROCm's own headers call these with both template arguments.
#define __CUDA_SHUFFLE(name, Step, source_of)                                                               \
    template <class Mask, class T> __device__ T name(Mask mask, T value, Step step, int width = warpSize) { \
        return __cuda::value_of_lane(mask, value, __cuda::source_of(step, width));                          \
    }
__CUDA_SHUFFLE(__shfl_sync, int, lane_at)
__CUDA_SHUFFLE(__shfl_up_sync, unsigned, lane_above)
__CUDA_SHUFFLE(__shfl_down_sync, unsigned, lane_below)
__CUDA_SHUFFLE(__shfl_xor_sync, int, lane_across)
#undef __CUDA_SHUFFLE

#define __match_any_sync __cuda::match_any
#define __match_all_sync __cuda::match_all
#define __reduce_add_sync __cuda::reduce_add
#define __reduce_min_sync __cuda::reduce_min
#define __reduce_max_sync __cuda::reduce_max
#define __reduce_and_sync __cuda::reduce_and
#define __reduce_or_sync __cuda::reduce_or
#define __reduce_xor_sync __cuda::reduce_xor

#ifndef __HIP_CPU_BACKEND__
// Templates, so that they yield to a HIP that has these functions.
template <class = void> __device__ unsigned atomicInc_system(unsigned *address, unsigned limit) {
    return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, "");
}
template <class = void> __device__ unsigned atomicDec_system(unsigned *address, unsigned limit) {
    return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, "");
}
#endif

// An atomic for the whole device is one for the block too.
#define atomicAdd_block atomicAdd
#define atomicSub_block atomicSub
#define atomicExch_block atomicExch
#define atomicMin_block atomicMin
#define atomicMax_block atomicMax
#define atomicInc_block atomicInc
#define atomicDec_block atomicDec
#define atomicAnd_block atomicAnd
#define atomicOr_block atomicOr
#define atomicXor_block atomicXor
#define atomicCAS_block atomicCAS
