// Scans over a tile, or over coalesced threads.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class _Group, class _T, class _Combine = plus<_T>>
__device__ _T inclusive_scan(const _Group &group, _T value, _Combine combine = {}) {
    for (unsigned step = 1; step < group.size(); step *= 2) {
        _T earlier = group.shfl_up(value, step);
        if (group.thread_rank() >= step) value = combine(earlier, value);
    }
    return value;
}

template <class _Group, class _T, class _Combine = plus<_T>>
__device__ _T exclusive_scan(const _Group &group, _T value, _Combine combine = {}) {
    _T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? earlier : _T();
}

}  // namespace cooperative_groups
