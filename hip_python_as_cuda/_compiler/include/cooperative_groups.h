// Cooperative groups over warps of 32 lanes: the grid, the block, and parts of a warp.
#pragma once

#include "cuda_dialect/group_operations.h"

namespace cooperative_groups {

class thread_group {
public:
    __device__ unsigned long long size() const { return size_; }
    __device__ unsigned long long num_threads() const { return size_; }
    __device__ unsigned long long thread_rank() const { return rank_; }
    __device__ void sync() const {
        if (lanes_) __cuda::sync_warp(lanes_);
        else if (is_grid_) __native_cooperative_groups::this_grid().sync();
        else __syncthreads();
    }

protected:
    __device__ thread_group(unsigned long long count, unsigned long long rank, bool is_grid)
        : size_(count), rank_(rank), is_grid_(is_grid) {}
    __device__ explicit thread_group(unsigned lanes)
        : size_(__builtin_popcount(lanes)), rank_(__builtin_popcount(lanes & ((1u << __cuda::lane()) - 1))),
          lanes_(lanes) {}

    unsigned long long size_, rank_;
    unsigned lanes_ = 0;  // A block and the grid have none.
    bool is_grid_ = false;
    friend class coalesced_group;
};

struct thread_block : thread_group {
    struct arrival_token {};

    __device__ thread_block() : thread_group(size(), thread_rank(), false) {}
    static __device__ unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static __device__ unsigned num_threads() { return size(); }
    static __device__ unsigned thread_rank() {
        return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    }
    static __device__ dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
    static __device__ dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
    static __device__ dim3 dim_threads() { return {blockDim.x, blockDim.y, blockDim.z}; }
    static __device__ dim3 group_dim() { return dim_threads(); }
    static __device__ void sync() { __syncthreads(); }
    // The whole barrier is in the wait.
    __device__ arrival_token barrier_arrive() const { return {}; }
    __device__ void barrier_wait(arrival_token &&) const { sync(); }
};

struct grid_group : thread_group {
    struct arrival_token {};

    __device__ grid_group() : thread_group(size(), thread_rank(), true) {}
    static __device__ unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
    static __device__ unsigned long long block_rank() {
        return blockIdx.x + gridDim.x * (blockIdx.y + 1ull * gridDim.y * blockIdx.z);
    }
    static __device__ unsigned long long size() { return num_blocks() * thread_block::size(); }
    static __device__ unsigned long long num_threads() { return size(); }
    static __device__ unsigned long long thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    static __device__ dim3 dim_blocks() { return {gridDim.x, gridDim.y, gridDim.z}; }
    static __device__ dim3 group_dim() { return dim_blocks(); }
    static __device__ dim3 block_index() { return thread_block::group_index(); }
    static __device__ dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static __device__ dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
    __device__ bool is_valid() const { return __native_cooperative_groups::this_grid().is_valid(); }
    __device__ arrival_token barrier_arrive() const { return {}; }
    __device__ void barrier_wait(arrival_token &&) const { sync(); }
};

// Any set of a warp's lanes. Ranks and masks count its members only.
class coalesced_group : public thread_group {
public:
    __device__ explicit coalesced_group(unsigned lanes, unsigned group = 0, unsigned groups = 1)
        : thread_group(lanes), group_(group), groups_(groups) {}
    // The caller's tile, of those into which `parent` falls.
    __device__ coalesced_group(const thread_group &parent, unsigned tile)
        : coalesced_group(tile_of(parent, tile), unsigned(parent.rank_) / tile,
                          unsigned(parent.size_ + tile - 1) / tile) {}

    __device__ unsigned size() const { return size_; }
    __device__ unsigned num_threads() const { return size_; }
    __device__ unsigned thread_rank() const { return rank_; }
    __device__ unsigned meta_group_rank() const { return group_; }
    __device__ unsigned meta_group_size() const { return groups_; }
    __device__ unsigned __lanes() const { return lanes_; }
    __device__ void sync() const { __cuda::sync_warp(lanes_); }

    template <class _T> __device__ _T shfl(_T value, unsigned rank) const { return from_rank(value, rank % size()); }
    template <class _T> __device__ _T shfl_up(_T value, unsigned delta) const {
        return from_rank(value, thread_rank() - delta);
    }
    template <class _T> __device__ _T shfl_down(_T value, unsigned delta) const {
        return from_rank(value, thread_rank() + delta);
    }
    __device__ int any(int predicate) const { return __cuda::any(lanes_, predicate); }
    __device__ int all(int predicate) const { return __cuda::all(lanes_, predicate); }
    __device__ unsigned ballot(int predicate) const { return by_rank(__cuda::ballot(lanes_, predicate)); }
    template <class _T> __device__ unsigned match_any(_T value) const {
        return by_rank(__cuda::match_any(lanes_, value));
    }
    template <class _T> __device__ unsigned match_all(_T value, int &same) const {
        return by_rank(__cuda::match_all(lanes_, value, &same));
    }

private:
    static __device__ unsigned without_first(unsigned lanes, unsigned count) {
        for (; count && lanes; --count) lanes &= lanes - 1;
        return lanes;
    }
    static __device__ unsigned tile_of(const thread_group &parent, unsigned tile) {
        if (tile - 1 >= warpSize || tile & (tile - 1)) __trap();  // A tile's size is a power of two, up to 32.
        if (!parent.lanes_) return ~0u >> (warpSize - tile) << (__cuda::lane() & -tile);
        const unsigned rest = without_first(parent.lanes_, parent.rank_ & -tile);
        return rest & ~without_first(rest, tile);
    }
    template <class _T> __device__ _T from_rank(_T value, unsigned rank) const {
        return __cuda::value_of_lane(lanes_, value, __builtin_ctz(without_first(lanes_, rank < size_ ? rank : rank_)));
    }
    __device__ unsigned by_rank(unsigned chosen) const {
        const unsigned first = __builtin_ctz(lanes_), run = lanes_ >> first;
        if ((run & (run + 1)) == 0) return chosen >> first;
        unsigned ranks = 0, rank = 1;
        for (unsigned left = lanes_; left; left &= left - 1, rank <<= 1) ranks |= chosen & left & -left ? rank : 0;
        return ranks;
    }

    unsigned group_, groups_;
};

// Its lanes are adjacent, so a shuffle needs no search for a rank's lane.
template <unsigned _Size, class _Parent = void> struct thread_block_tile : coalesced_group {
    static_assert(_Size && _Size <= warpSize && !(_Size & (_Size - 1)), "a tile's size is a power of two, up to 32");

    __device__ thread_block_tile(unsigned group, unsigned groups)
        : coalesced_group(~0u >> (warpSize - _Size) << (__cuda::lane() & -_Size), group, groups) {}
    template <class _Other>
    __device__ thread_block_tile(const thread_block_tile<_Size, _Other> &tile) : coalesced_group(tile) {}

    static __device__ constexpr unsigned size() { return _Size; }
    static __device__ constexpr unsigned num_threads() { return _Size; }
    static __device__ unsigned thread_rank() { return __cuda::lane() % _Size; }

#define __CUDA_TILE_SHUFFLE(name, source_of)                                         \
    template <class _T> __device__ _T name(_T value, unsigned step) const {          \
        return __cuda::value_of_lane(lanes_, value, __cuda::source_of(step, _Size)); \
    }
    __CUDA_TILE_SHUFFLE(shfl, lane_at)
    __CUDA_TILE_SHUFFLE(shfl_up, lane_above)
    __CUDA_TILE_SHUFFLE(shfl_down, lane_below)
    __CUDA_TILE_SHUFFLE(shfl_xor, lane_across)
#undef __CUDA_TILE_SHUFFLE
};

__CUDA_INLINE thread_block this_thread_block() { return {}; }
__CUDA_INLINE grid_group this_grid() { return {}; }
__CUDA_INLINE thread_block_tile<1> this_thread() { return {thread_block::thread_rank(), thread_block::size()}; }

#ifdef __HIP_CPU_BACKEND__
// That back end tells calls apart by the line that they stand on.
inline coalesced_group coalesced_threads(unsigned line = __builtin_LINE()) {
    return coalesced_group(__cuda::own_half((__activemask)(line)));
}
#else
__CUDA_INLINE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
#endif

__CUDA_INLINE coalesced_group tiled_partition(const thread_group &parent, unsigned tile) { return {parent, tile}; }
template <unsigned _Size, class _Parent>
__CUDA_INLINE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &parent) {
    return {unsigned(parent.thread_rank()) / _Size, unsigned(parent.size() + _Size - 1) / _Size};
}
template <class _T> __CUDA_INLINE coalesced_group labeled_partition(const coalesced_group &parent, _T label) {
    const unsigned lanes = __cuda::match_any(parent.__lanes(), label), first = __builtin_ctz(lanes);
    const unsigned leaders = __cuda::ballot(parent.__lanes(), __cuda::lane() == first);
    return coalesced_group(lanes, __builtin_popcount(leaders & ((1u << first) - 1)), __builtin_popcount(leaders));
}
__CUDA_INLINE coalesced_group binary_partition(const coalesced_group &parent, bool side) {
    const unsigned chosen = __cuda::ballot(parent.__lanes(), side), others = __cuda::ballot(parent.__lanes(), !side);
    if (!chosen || !others) return coalesced_group(chosen | others);
    return coalesced_group(side ? chosen : others, side, 2);
}

template <class _Group> __CUDA_INLINE void sync(const _Group &group) { group.sync(); }
template <class _Group> __CUDA_INLINE auto group_size(const _Group &group) { return group.size(); }
template <class _Group> __CUDA_INLINE auto thread_rank(const _Group &group) { return group.thread_rank(); }

template <class _Group, class _Function, class... _Arguments>
__CUDA_INLINE void invoke_one(const _Group &group, _Function &&function, _Arguments &&...arguments) {
    if (group.thread_rank() == 0) function(static_cast<_Arguments &&>(arguments)...);
}
template <class _Group, class _Function, class... _Arguments>
__CUDA_INLINE auto invoke_one_broadcast(const _Group &group, _Function &&function, _Arguments &&...arguments) {
    decltype(group.shfl(function(static_cast<_Arguments &&>(arguments)...), 0)) result{};
    if (group.thread_rank() == 0) result = function(static_cast<_Arguments &&>(arguments)...);
    return group.shfl(result, 0);
}

}  // namespace cooperative_groups
