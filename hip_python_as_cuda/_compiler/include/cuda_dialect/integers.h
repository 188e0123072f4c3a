// The integer intrinsics that HIP lacks, or gives other types or results.
#pragma once

__CUDA_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
__CUDA_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__CUDA_INLINE int __ffs(int x) { return __builtin_ffs(x); }
__CUDA_INLINE int __ffsll(long long x) { return __builtin_ffsll(x); }
__CUDA_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__CUDA_INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }

// The averages do not overflow.
__CUDA_INLINE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__CUDA_INLINE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__CUDA_INLINE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__CUDA_INLINE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

__CUDA_INLINE unsigned __sad(int x, int y, unsigned sum) { return unsigned(max(x, y)) - min(x, y) + sum; }
__CUDA_INLINE unsigned __usad(unsigned x, unsigned y, unsigned sum) { return max(x, y) - min(x, y) + sum; }

__CUDA_INLINE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__CUDA_INLINE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__CUDA_INLINE unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

// The position of the offset-th set bit, counting up or down from `base`.
__CUDA_INLINE unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return mask >> base & 1 ? base : ~0u;
    const int step = offset > 0 ? 1 : -1;
    for (unsigned position = base; position < 32; position += step) {
        if (mask >> position & 1) offset -= step;
        if (offset == 0) return position;
    }
    return ~0u;
}
