// float4 and its kin as CUDA has them: plain structs with no constructors and no operators.
#pragma once

#define __CUDA_VECTOR1(V, T) \
    struct V {               \
        T x;                 \
    };                       \
    __CUDA_DEVICE constexpr V make_##V(T x) { return {x}; }
#define __CUDA_VECTOR2(V, T)          \
    struct alignas(2 * sizeof(T)) V { \
        T x, y;                       \
    };                                \
    __CUDA_DEVICE constexpr V make_##V(T x, T y) { return {x, y}; }
#define __CUDA_VECTOR3(V, T) \
    struct V {               \
        T x, y, z;           \
    };                       \
    __CUDA_DEVICE constexpr V make_##V(T x, T y, T z) { return {x, y, z}; }
#define __CUDA_VECTOR4(V, T, alignment) \
    struct alignas(alignment) V {       \
        T x, y, z, w;                   \
    };                                  \
    __CUDA_DEVICE constexpr V make_##V(T x, T y, T z, T w) { return {x, y, z, w}; }
#define __CUDA_VECTORS(name, T) \
    __CUDA_VECTOR1(name##1, T)  \
    __CUDA_VECTOR2(name##2, T)  \
    __CUDA_VECTOR3(name##3, T)  \
    __CUDA_VECTOR4(name##4, T, 4 * sizeof(T))
#define __CUDA_WIDE_VECTORS(name, T)   \
    __CUDA_VECTOR1(name##1, T)         \
    __CUDA_VECTOR2(name##2, T)         \
    __CUDA_VECTOR3(name##3, T)         \
    __CUDA_VECTOR4(name##4, T, 16)     \
    __CUDA_VECTOR4(name##4_16a, T, 16) \
    __CUDA_VECTOR4(name##4_32a, T, 32)

__CUDA_VECTORS(char, signed char)
__CUDA_VECTORS(uchar, unsigned char)
__CUDA_VECTORS(short, short)
__CUDA_VECTORS(ushort, unsigned short)
__CUDA_VECTORS(int, int)
__CUDA_VECTORS(float, float)
__CUDA_WIDE_VECTORS(long, long)
__CUDA_WIDE_VECTORS(ulong, unsigned long)
__CUDA_WIDE_VECTORS(longlong, long long)
__CUDA_WIDE_VECTORS(ulonglong, unsigned long long)
__CUDA_WIDE_VECTORS(double, double)

__CUDA_VECTOR1(uint1, unsigned)
__CUDA_VECTOR2(uint2, unsigned)
__CUDA_VECTOR4(uint4, unsigned, 16)
#ifdef __HIP_CPU_BACKEND__
// That back end defines uint3 itself, for threadIdx.
constexpr uint3 make_uint3(unsigned x, unsigned y, unsigned z) { return {x, y, z}; }
#else
__CUDA_VECTOR3(uint3, unsigned)
#endif

#undef __CUDA_WIDE_VECTORS
#undef __CUDA_VECTORS
#undef __CUDA_VECTOR4
#undef __CUDA_VECTOR3
#undef __CUDA_VECTOR2
#undef __CUDA_VECTOR1
