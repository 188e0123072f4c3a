// HIP's kernel language on NVRTC. Every program starts with this header.
#pragma once

#define __HIP_PLATFORM_NVIDIA__ 1
#define __HIPCC__ 1
#define __HIPCC_RTC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define HIP_VERSION_MAJOR 7
#define HIP_VERSION_MINOR 2
#define HIP_VERSION_PATCH 0
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long long hipTextureObject_t;
typedef unsigned long long hipSurfaceObject_t;
#define hipBoundaryModeZero cudaBoundaryModeZero
#define hipBoundaryModeClamp cudaBoundaryModeClamp
#define hipBoundaryModeTrap cudaBoundaryModeTrap

// HIP's masks have 64 bits, of which a warp here uses the low half.
#pragma nv_diag_suppress 69

// Without a mask, the lanes that reach the call take part, as on AMD's GPUs.
template <class T> __device__ T __shfl(T value, int lane, int width = 32) {
    return __shfl_sync(__activemask(), value, lane, width);
}
template <class T> __device__ T __shfl_up(T value, unsigned int delta, int width = 32) {
    return __shfl_up_sync(__activemask(), value, delta, width);
}
template <class T> __device__ T __shfl_down(T value, unsigned int delta, int width = 32) {
    return __shfl_down_sync(__activemask(), value, delta, width);
}
template <class T> __device__ T __shfl_xor(T value, int lanes, int width = 32) {
    return __shfl_xor_sync(__activemask(), value, lanes, width);
}
template <class T> __device__ unsigned long long __match_any(T value) {
    return __match_any_sync(__activemask(), value);
}
template <class T> __device__ unsigned long long __match_all(T value, int *same) {
    return __match_all_sync(__activemask(), value, same);
}
// Renamed, because NVRTC declares these three for GPUs that it no longer compiles for.
#define __ballot __hip_ballot
#define __any __hip_any
#define __all __hip_all
inline __device__ unsigned long long __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
inline __device__ unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
inline __device__ int __any(int predicate) { return __any_sync(__activemask(), predicate); }
inline __device__ int __all(int predicate) { return __all_sync(__activemask(), predicate); }

#include "hip/hip_atomics.h"
#include "hip/device_functions.h"
#include "hip/hip_vector_types.h"
