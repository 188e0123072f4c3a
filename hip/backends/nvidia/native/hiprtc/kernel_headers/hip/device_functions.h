// The other functions that HIP has and CUDA lacks.
#pragma once

#define __HIP_REGISTER(type, name, special) \
    inline __device__ type name() { \
        unsigned int value; \
        asm volatile("mov.u32 %0, %%" special ";" : "=r"(value)); \
        return value; \
    }
__HIP_REGISTER(unsigned int, __lane_id, "laneid")
__HIP_REGISTER(unsigned int, __smid, "smid")
__HIP_REGISTER(unsigned long long, __lanemask_eq, "lanemask_eq")
__HIP_REGISTER(unsigned long long, __hip_lanes_above, "lanemask_gt")
__HIP_REGISTER(unsigned long long, __hip_lanes_below, "lanemask_lt")
// As on ROCm, these two masks hold only the active lanes.
inline __device__ unsigned long long __lanemask_gt() { return __hip_lanes_above() & __activemask(); }
inline __device__ unsigned long long __lanemask_lt() { return __hip_lanes_below() & __activemask(); }

inline __device__ long long wall_clock64() {
    long long nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}
inline __device__ long long __clock() { return clock64(); }
inline __device__ long long __clock64() { return clock64(); }

// As on AMD's GPUs, a field's start and width count modulo the word's width.
#define __HIP_BIT_FIELDS(T, bits) \
    inline __device__ T __bitextract_u##bits(T word, unsigned int start, unsigned int width) { \
        return word >> start % bits & (((T)1 << width % bits) - 1); \
    } \
    inline __device__ T __bitinsert_u##bits(T word, T field, unsigned int start, unsigned int width) { \
        T mask = (((T)1 << width % bits) - 1) << start % bits; \
        return (word & ~mask) | (field << start % bits & mask); \
    }
__HIP_BIT_FIELDS(unsigned int, 32)
__HIP_BIT_FIELDS(unsigned long long, 64)

// Templates, so that a program's own functions of these names win.
template <class = void> __device__ float powif(float base, int exponent) { return powf(base, exponent); }
template <class = void> __device__ double powi(double base, int exponent) { return pow(base, (double)exponent); }
template <class = void> __device__ void abort() { __trap(); }
