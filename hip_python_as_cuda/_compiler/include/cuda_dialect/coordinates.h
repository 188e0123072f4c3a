// dim3, and threadIdx and its kin as values that convert to uint3 and dim3. The CPU back end's already do.
#pragma once

#ifndef __HIP_CPU_BACKEND__
struct dim3 {
    unsigned x, y, z;
    __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    __device__ constexpr operator uint3() const { return {x, y, z}; }
};

// They live in registers, so each member is a property. A macro would spoil a program's own variable of that name.
#define __CUDA_AXIS(name, axis)                             \
    __declspec(property(get = __get_##axis)) unsigned axis; \
    static __CUDA_INLINE unsigned __get_##axis() { return __native_##name.axis; }
#define __CUDA_COORDINATES(name, Own, Other)                                            \
    struct __cuda_##name {                                                              \
        __CUDA_AXIS(name, x)                                                            \
        __CUDA_AXIS(name, y)                                                            \
        __CUDA_AXIS(name, z)                                                            \
        __device__ operator Own() const { return {x, y, z}; }                           \
        template <class = void> __device__ operator Other() const { return {x, y, z}; } \
    };                                                                                  \
    constexpr __cuda_##name name{};

__CUDA_COORDINATES(threadIdx, uint3, dim3)
__CUDA_COORDINATES(blockIdx, uint3, dim3)
__CUDA_COORDINATES(blockDim, dim3, uint3)
__CUDA_COORDINATES(gridDim, dim3, uint3)
#undef __CUDA_COORDINATES
#undef __CUDA_AXIS
#endif
