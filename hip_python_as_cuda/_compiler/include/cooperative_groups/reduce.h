// Reductions over a tile, or over coalesced threads. Every thread gets the result.
#pragma once

#include <cooperative_groups/scan.h>

namespace cooperative_groups {

template <class _Group, class _T, class _Combine>
__device__ _T reduce(const _Group &group, _T value, _Combine combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

}  // namespace cooperative_groups
