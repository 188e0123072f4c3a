// The keywords, macros and basic types that NVRTC has built in and hiprtc lacks.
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
#ifndef __managed__
#define __managed__ __attribute__((managed))
#endif

// The CPU back end analyses each header that says __device__ as part of the program. It would take our atomicCAS for a
// spin lock, and then not keep the lanes of warp-synchronous code in step.
#ifdef __HIP_CPU_BACKEND__
#define __CUDA_DEVICE
#else
#define __CUDA_DEVICE __device__
#endif
#define __CUDA_INLINE __CUDA_DEVICE inline
// For a function that NVRTC declares only for newer targets. A program's own fallback of that name takes its place.
#define __CUDA_REPLACEABLE template <class = void> __CUDA_DEVICE inline

enum cudaError { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorUnknown = 999 };
typedef cudaError cudaError_t;

#ifdef __HIP_CPU_BACKEND__
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
inline void __trap() { abort(); }
inline void __nanosleep(unsigned) {}  // It may sleep for any time from zero up.
#else
#if HIP_VERSION_MAJOR < 6
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif
typedef hipTextureObject_t cudaTextureObject_t;
typedef hipSurfaceObject_t cudaSurfaceObject_t;
#define cudaBoundaryModeZero hipBoundaryModeZero
#define cudaBoundaryModeClamp hipBoundaryModeClamp
#define cudaBoundaryModeTrap hipBoundaryModeTrap

__CUDA_INLINE void __trap() { __builtin_trap(); }
__CUDA_INLINE void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(1); }

#ifndef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif
#endif
#endif

namespace __cuda {

template <class To, class From> __CUDA_INLINE To bit_cast(const From &from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

}  // namespace __cuda
