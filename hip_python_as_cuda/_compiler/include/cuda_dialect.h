// What NVRTC has built in and hiprtc lacks. Every program starts with this header.
#pragma once

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_ARCH_LIST__ __CUDA_ARCH__
#define CUDA_VERSION 13000
#define CUDART_VERSION 13000

#ifndef __grid_constant__
#define __grid_constant__
#endif

enum cudaError { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorUnknown = 999 };
typedef cudaError cudaError_t;

#ifdef __HIP_CPU_BACKEND__
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
inline void __trap() { abort(); }
inline void __nanosleep(unsigned) {}  // it may sleep for any time from zero up
#else
typedef hipTextureObject_t cudaTextureObject_t;
typedef hipSurfaceObject_t cudaSurfaceObject_t;
#define cudaBoundaryModeZero hipBoundaryModeZero
#define cudaBoundaryModeClamp hipBoundaryModeClamp
#define cudaBoundaryModeTrap hipBoundaryModeTrap

__device__ inline void __trap() { __builtin_trap(); }
__device__ inline void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(1); }

#ifndef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif
#endif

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

#include "cuda_warp.h"
