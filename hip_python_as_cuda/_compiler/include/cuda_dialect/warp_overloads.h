// The shuffles, matches and reductions for just the types that CUDA has, so that a program can add its own.
#pragma once

#include "cuda_dialect/warp.h"

#ifdef __HIP_CPU_BACKEND__
#define __CUDA_MAYBE_UNSET
#else
#define __CUDA_MAYBE_UNSET __attribute__((maybe_undef))
#endif

#define __CUDA_SHUFFLE(name, T, Step, source_of)                                                       \
    __CUDA_INLINE T name(unsigned mask, __CUDA_MAYBE_UNSET T value, Step step, int width = warpSize) { \
        return __cuda::value_of_lane(mask, value, __cuda::source_of(step, width));                     \
    }
#define __CUDA_SHUFFLES(T)                                    \
    __CUDA_SHUFFLE(__shfl_sync, T, int, lane_at)              \
    __CUDA_SHUFFLE(__shfl_up_sync, T, unsigned, lane_above)   \
    __CUDA_SHUFFLE(__shfl_down_sync, T, unsigned, lane_below) \
    __CUDA_SHUFFLE(__shfl_xor_sync, T, int, lane_across)

#define __match_any_sync __cuda_match_any_sync
#define __match_all_sync __cuda_match_all_sync
#define __CUDA_EXCHANGES(T)                                                                                    \
    __CUDA_SHUFFLES(T)                                                                                         \
    __CUDA_INLINE unsigned __match_any_sync(unsigned mask, T value) { return __cuda::match_any(mask, value); } \
    __CUDA_INLINE unsigned __match_all_sync(unsigned mask, T value, int *same) {                               \
        return __cuda::match_all(mask, value, same);                                                           \
    }
__CUDA_EXCHANGES(int)
__CUDA_EXCHANGES(unsigned)
__CUDA_EXCHANGES(long)
__CUDA_EXCHANGES(unsigned long)
__CUDA_EXCHANGES(long long)
__CUDA_EXCHANGES(unsigned long long)
__CUDA_EXCHANGES(float)
__CUDA_EXCHANGES(double)
#undef __CUDA_EXCHANGES

#define __reduce_add_sync __cuda_reduce_add_sync
#define __reduce_min_sync __cuda_reduce_min_sync
#define __reduce_max_sync __cuda_reduce_max_sync
#define __reduce_and_sync __cuda_reduce_and_sync
#define __reduce_or_sync __cuda_reduce_or_sync
#define __reduce_xor_sync __cuda_reduce_xor_sync
#define __CUDA_REDUCTION(name, T, Operand)                                \
    __CUDA_REPLACEABLE T __reduce_##name##_sync(unsigned mask, T value) { \
        return __cuda::reduce_##name<Operand>(mask, value);               \
    }
__CUDA_REDUCTION(add, int, unsigned)  // A sum wraps around.
__CUDA_REDUCTION(min, int, int)
__CUDA_REDUCTION(max, int, int)
__CUDA_REDUCTION(add, unsigned, unsigned)
__CUDA_REDUCTION(min, unsigned, unsigned)
__CUDA_REDUCTION(max, unsigned, unsigned)
__CUDA_REDUCTION(and, unsigned, unsigned)
__CUDA_REDUCTION(or, unsigned, unsigned)
__CUDA_REDUCTION(xor, unsigned, unsigned)
#undef __CUDA_REDUCTION
