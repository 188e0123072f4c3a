// Warps of 32 lanes, with masks of 32 bits. Where the hardware's have 64 lanes, each half is a warp of its own.
#pragma once

#include "cuda_dialect/language.h"

namespace __cuda {

constexpr int warp_size = 32;

__CUDA_INLINE unsigned lane() { return __lane_id() % warp_size; }
__CUDA_INLINE unsigned first_lane() { return __lane_id() & warp_size; }
__CUDA_INLINE unsigned own_half(unsigned long long lanes) { return lanes >> first_lane(); }

// A GPU's lanes run in step, so those that are named are there. The CPU's must be waited for.
#ifdef __HIP_CPU_BACKEND__
#define __CUDA_TOGETHER(operation, mask, ...) operation##_sync((unsigned long long)mask << first_lane(), __VA_ARGS__)
inline void sync_warp(unsigned mask = ~0u) { __CUDA_TOGETHER(__ballot, mask, 0); }

template <class T> T value_of_lane(unsigned mask, T value, unsigned source) {
    return __CUDA_TOGETHER(__shfl, mask, value, source, warp_size);
}
#else
#define __CUDA_TOGETHER(operation, mask, ...) operation(__VA_ARGS__)
__CUDA_INLINE void sync_warp(unsigned = ~0u) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Programs shuffle variables that only the source lane has set, which must not count as undefined behaviour.
template <class T> __CUDA_INLINE T value_of_lane(unsigned, __attribute__((maybe_undef)) T value, unsigned source) {
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (int &word : words) word = __shfl(word, source, warp_size);
    __builtin_memcpy(static_cast<void *>(&value), words, sizeof value);
    return value;
}
#endif

// The lane that a shuffle reads, within sections of `width` lanes. Only five bits of a step count.
__CUDA_INLINE unsigned lane_at(unsigned source, unsigned width) { return (lane() & -width) + (source & (width - 1)); }
__CUDA_INLINE unsigned lane_above(unsigned step, unsigned width) {
    return step % warp_size <= (lane() & (width - 1)) ? lane() - step % warp_size : lane();
}
__CUDA_INLINE unsigned within_reach(unsigned source, unsigned width) {
    return source <= (lane() | (width - 1)) ? source : lane();
}
__CUDA_INLINE unsigned lane_below(unsigned step, unsigned width) {
    return within_reach(lane() + step % warp_size, width);
}
__CUDA_INLINE unsigned lane_across(unsigned bits, unsigned width) {
    return within_reach(lane() ^ bits % warp_size, width);
}

__CUDA_INLINE unsigned ballot(unsigned mask, int predicate) {
    return own_half(__CUDA_TOGETHER(__ballot, mask, predicate)) & mask;
}
__CUDA_INLINE int any(unsigned mask, int predicate) { return ballot(mask, predicate) != 0; }
__CUDA_INLINE int all(unsigned mask, int predicate) { return ballot(mask, !predicate) == 0; }
__CUDA_INLINE int uniform(unsigned mask, int predicate) { return all(mask, predicate) | !any(mask, predicate); }

// Values match when their bits do, so a NaN matches itself and the two zeros differ.
template <class T> __CUDA_INLINE unsigned match_any(unsigned mask, T value) {
    static_assert(sizeof value <= 8);
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
#ifdef __HIP_CPU_BACKEND__
    return own_half(__CUDA_TOGETHER(__match_any, mask, bits)) & mask;
#else
    // HIP has this only from ROCm 7 on. Each turn settles the lanes that match the first one left.
    unsigned matching = 0;
    for (unsigned left = ballot(mask, 1); left;) {
        const bool same = value_of_lane(mask, bits, __builtin_ctz(left)) == bits;
        const unsigned settled = ballot(mask, same);
        if (same) matching = settled;
        left &= ~settled;
    }
    return matching;
#endif
}
template <class T> __CUDA_INLINE unsigned match_all(unsigned mask, T value, int *same) {
    unsigned present = ballot(mask, 1);
    *same = match_any(mask, value) == present;
    return *same ? mask : 0;
}

template <class T, class Combine> __CUDA_INLINE T reduce(unsigned mask, T value, Combine combine) {
    unsigned left = ballot(mask, 1);
    if (left == ~0u) {
        for (int bit = 1; bit < warp_size; bit *= 2) value = combine(value, value_of_lane(mask, value, lane() ^ bit));
        return value;
    }
    T result = value_of_lane(mask, value, __builtin_ctz(left));
    while (left &= left - 1) result = combine(result, value_of_lane(mask, value, __builtin_ctz(left)));
    return result;
}

#define __CUDA_REDUCTION(name, combined)                                            \
    template <class T> __CUDA_INLINE T reduce_##name(unsigned mask, T value) {      \
        return __cuda::reduce(mask, value, [](T a, T b) -> T { return combined; }); \
    }
__CUDA_REDUCTION(add, a + b)
__CUDA_REDUCTION(min, b < a ? b : a)
__CUDA_REDUCTION(max, b > a ? b : a)
__CUDA_REDUCTION(and, a &b)
__CUDA_REDUCTION(or, a | b)
__CUDA_REDUCTION(xor, a ^ b)
#undef __CUDA_REDUCTION
#undef __CUDA_TOGETHER

}  // namespace __cuda

// A name that a program or ROCm's headers may declare, as a field or an overload, must stay one word.
constexpr int __cuda_warpSize = __cuda::warp_size;
#undef warpSize
#define warpSize __cuda_warpSize
#define __shfl_sync __cuda_shfl_sync
#define __shfl_up_sync __cuda_shfl_up_sync
#define __shfl_down_sync __cuda_shfl_down_sync
#define __shfl_xor_sync __cuda_shfl_xor_sync

#ifdef __HIP_CPU_BACKEND__
#define __activemask() __cuda::own_half(__activemask())
#else
#define __activemask() __cuda::own_half(__ballot(1))
#endif
#define __syncwarp __cuda::sync_warp
#define __ballot_sync __cuda::ballot
#define __any_sync __cuda::any
#define __all_sync __cuda::all
#define __uni_sync __cuda::uniform
