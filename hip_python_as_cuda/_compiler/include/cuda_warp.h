// Warps of 32 lanes, with masks of 32 bits. Where the hardware's have 64 lanes, each half is a warp of its own.
#pragma once

namespace __cuda {

constexpr int warp_size = 32;

__device__ inline unsigned first_lane() { return __lane_id() & warp_size; }
__device__ inline unsigned own_half(unsigned long long lanes) { return lanes >> first_lane(); }

// A GPU's lanes run in step, so those that are named are there. The CPU's must be waited for.
#ifdef __HIP_CPU_BACKEND__
#define __CUDA_TOGETHER(operation, mask, ...) operation##_sync((unsigned long long)mask << first_lane(), __VA_ARGS__)
inline void sync_warp(unsigned mask = ~0u) { __CUDA_TOGETHER(__ballot, mask, 0); }
#else
#define __CUDA_TOGETHER(operation, mask, ...) operation(__VA_ARGS__)
__device__ inline void sync_warp(unsigned = ~0u) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#endif

template <class T> __device__ T shuffle(unsigned mask, T value, int lane, int width = warp_size) {
    return __CUDA_TOGETHER(__shfl, mask, value, lane, width);
}
template <class T> __device__ T shuffle_up(unsigned mask, T value, unsigned delta, int width = warp_size) {
    return __CUDA_TOGETHER(__shfl_up, mask, value, delta % warp_size, width);
}
template <class T> __device__ T shuffle_down(unsigned mask, T value, unsigned delta, int width = warp_size) {
    return __CUDA_TOGETHER(__shfl_down, mask, value, delta % warp_size, width);
}
template <class T> __device__ T shuffle_xor(unsigned mask, T value, int lanes, int width = warp_size) {
    return __CUDA_TOGETHER(__shfl_xor, mask, value, lanes & (warp_size - 1), width);
}

__device__ inline unsigned ballot(unsigned mask, int predicate) {
    return own_half(__CUDA_TOGETHER(__ballot, mask, predicate)) & mask;
}
__device__ inline int any(unsigned mask, int predicate) { return ballot(mask, predicate) != 0; }
__device__ inline int all(unsigned mask, int predicate) { return ballot(mask, !predicate) == 0; }
__device__ inline int uniform(unsigned mask, int predicate) { return all(mask, predicate) | !any(mask, predicate); }

template <class T> __device__ unsigned match_any(unsigned mask, T value) {
    return own_half(__CUDA_TOGETHER(__match_any, mask, value)) & mask;
}
template <class T> __device__ unsigned match_all(unsigned mask, T value, int *same) {
    unsigned present = ballot(mask, 1);
    return (*same = match_any(mask, value) == present) ? mask : 0;
}

template <class T, class Combine> __device__ T reduce(unsigned mask, T value, Combine combine) {
    unsigned left = ballot(mask, 1);
    T result = shuffle(mask, value, __builtin_ctz(left));
    while (left &= left - 1) result = combine(result, shuffle(mask, value, __builtin_ctz(left)));
    return result;
}

#define __CUDA_REDUCTION(name, combined) \
    template <class T> __device__ T reduce_##name(unsigned mask, T value) { \
        return __cuda::reduce(mask, value, [](T a, T b) -> T { return combined; }); \
    }
__CUDA_REDUCTION(add, a + b)
__CUDA_REDUCTION(min, b < a ? b : a)
__CUDA_REDUCTION(max, b > a ? b : a)
__CUDA_REDUCTION(and, a & b)
__CUDA_REDUCTION(or, a | b)
__CUDA_REDUCTION(xor, a ^ b)
#undef __CUDA_REDUCTION
#undef __CUDA_TOGETHER

}  // namespace __cuda

// One word, as a program may also give the name to a field or a variable.
constexpr int __cuda_warpSize = __cuda::warp_size;
#undef warpSize
#define warpSize __cuda_warpSize
#define __activemask() __cuda::own_half(__activemask())
#define __syncwarp __cuda::sync_warp
#define __shfl_sync __cuda::shuffle
#define __shfl_up_sync __cuda::shuffle_up
#define __shfl_down_sync __cuda::shuffle_down
#define __shfl_xor_sync __cuda::shuffle_xor
#define __ballot_sync __cuda::ballot
#define __any_sync __cuda::any
#define __all_sync __cuda::all
#define __uni_sync __cuda::uniform
#define __match_any_sync __cuda::match_any
#define __match_all_sync __cuda::match_all
#define __reduce_add_sync __cuda::reduce_add
#define __reduce_min_sync __cuda::reduce_min
#define __reduce_max_sync __cuda::reduce_max
#define __reduce_and_sync __cuda::reduce_and
#define __reduce_or_sync __cuda::reduce_or
#define __reduce_xor_sync __cuda::reduce_xor
