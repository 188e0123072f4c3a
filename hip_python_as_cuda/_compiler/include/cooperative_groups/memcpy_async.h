// Copies by a whole group. Each is done by the time that it returns, so waiting for it is only a barrier.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class _Group, class _T>
__CUDA_INLINE void memcpy_async(const _Group &group, _T *target, const _T *source, size_t bytes) {
    const size_t whole = bytes / sizeof(_T);
    for (size_t i = group.thread_rank(); i < whole; i += group.size())
        __builtin_memcpy(target + i, source + i, sizeof(_T));
    if (group.thread_rank() == 0) __builtin_memcpy(target + whole, source + whole, bytes % sizeof(_T));
}

template <class _Group, class _T>
__CUDA_INLINE void memcpy_async(const _Group &group, _T *target, size_t room, const _T *source, size_t count) {
    memcpy_async(group, target, source, min(room, count) * sizeof(_T));
}

template <class _Group> __CUDA_INLINE void wait(const _Group &group) { group.sync(); }
template <unsigned _Pending, class _Group> __CUDA_INLINE void wait_prior(const _Group &group) { group.sync(); }

}  // namespace cooperative_groups
