// Cooperative groups: the grid, the block, and parts of a warp.
#pragma once

namespace cooperative_groups {

class thread_group {
 public:
  unsigned size() const { return size_; }
  unsigned num_threads() const { return size_; }
  unsigned thread_rank() const { return rank_; }
  bool is_valid() const { return !is_grid_ || __hip::block->cooperative; }

  void sync() const {
    if (!is_valid()) abort();  // the launch was not a cooperative one
    lanes_ ? __syncwarp(lanes_) : void(__hip::barrier(false, is_grid_));
  }

 protected:
  thread_group(unsigned size, unsigned rank, bool is_grid) : size_(size), rank_(rank), is_grid_(is_grid) {}
  explicit thread_group(__hip::Lanes lanes)
      : size_(__popcll(lanes)), rank_(__popcll(lanes & (__lanemask_eq() - 1))), lanes_(lanes) {}

  unsigned size_, rank_;
  __hip::Lanes lanes_ = 0;  // none for a block or the grid
  bool is_grid_ = false;
  friend class coalesced_group;
};

struct thread_block : thread_group {
  thread_block() : thread_group(blockDim.x * blockDim.y * blockDim.z, __hip::thread_rank(), false) {}
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

struct grid_group : thread_group {
  grid_group()
      : thread_group(num_blocks() * thread_block().size(), block_rank() * thread_block().size() + __hip::thread_rank(),
                     true) {}
  static unsigned num_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
  static unsigned block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }
  static dim3 block_index() { return blockIdx; }
  static dim3 group_dim() { return gridDim; }
};

// Any set of a warp's lanes. Ranks and masks count its members only.
class coalesced_group : public thread_group {
 public:
  explicit coalesced_group(__hip::Lanes lanes, unsigned group = 0, unsigned groups = 1)
      : thread_group(lanes), group_(group), groups_(groups) {}

  // The caller's tile, of those into which `parent` falls.
  coalesced_group(const thread_group& parent, unsigned tile)
      : coalesced_group(tile_of(parent, tile), parent.rank_ / tile, (parent.size_ + tile - 1) / tile) {}

  unsigned meta_group_rank() const { return group_; }
  unsigned meta_group_size() const { return groups_; }
  template <class T> T shfl(T value, int rank) const { return from_rank(value, unsigned(rank) % size_); }
  template <class T> T shfl_up(T value, unsigned delta) const { return from_rank(value, rank_ - delta); }
  template <class T> T shfl_down(T value, unsigned delta) const { return from_rank(value, rank_ + delta); }
  template <class T> T shfl_xor(T value, unsigned bits) const { return from_rank(value, rank_ ^ bits); }
  int any(int predicate) const { return __any_sync(lanes_, predicate); }
  int all(int predicate) const { return __all_sync(lanes_, predicate); }
  unsigned long long ballot(int predicate) const { return by_rank(__ballot_sync(lanes_, predicate)); }
  template <class T> unsigned long long match_any(T value) const { return by_rank(__match_any_sync(lanes_, value)); }
  template <class T> unsigned long long match_all(T value, int& all) const {
    return by_rank(__match_all_sync(lanes_, value, &all));
  }

  friend coalesced_group binary_partition(const coalesced_group& parent, bool side);

 private:
  static __hip::Lanes without_first(__hip::Lanes lanes, unsigned count) {
    while (count-- && lanes) lanes &= lanes - 1;
    return lanes;
  }

  static __hip::Lanes tile_of(const thread_group& parent, unsigned tile) {
    assert(tile && tile <= warpSize && !(tile & (tile - 1)));
    if (!parent.lanes_) return ~0ull >> (64 - tile) << (__lane_id() & -tile);
    __hip::Lanes rest = without_first(parent.lanes_, parent.rank_ & -tile);
    return rest & ~without_first(rest, tile);
  }

  template <class T>
  T from_rank(T value, unsigned rank) const {
    return __hip::value_of_lane({lanes_}, value, __builtin_ctzll(without_first(lanes_, rank < size_ ? rank : rank_)));
  }

  unsigned long long by_rank(__hip::Lanes chosen) const {
    unsigned long long ranks = 0, rank = 1;
    for (__hip::Lanes left = lanes_; left; left &= left - 1, rank <<= 1) ranks |= chosen & left & -left ? rank : 0;
    return ranks;
  }

  unsigned group_, groups_;
};

template <unsigned Size, class Parent = void>
struct thread_block_tile : coalesced_group {
  static_assert(Size && Size <= warpSize && !(Size & (Size - 1)), "a tile's size is a power of two, up to warpSize");
  explicit thread_block_tile(const thread_group& parent) : coalesced_group(parent, Size) {}
  template <class Other> thread_block_tile(const thread_block_tile<Size, Other>& tile) : coalesced_group(tile) {}
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
};

inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }
inline coalesced_group this_thread() { return coalesced_group(__lanemask_eq()); }
inline coalesced_group coalesced_threads(__HIP_LINE) { return coalesced_group(__activemask(line)); }
inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) { return {parent, size}; }

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size, Parent>(static_cast<const thread_group&>(parent));
}

inline coalesced_group binary_partition(const coalesced_group& parent, bool side) {
  return coalesced_group(__match_any_sync(parent.lanes_, side), side, 2);
}

template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> unsigned group_size(const Group& group) { return group.size(); }
template <class Group> unsigned thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> bool is_valid(const Group& group) { return group.is_valid(); }

}  // namespace cooperative_groups
