// Shuffles, votes and reductions within a warp. The calls with no mask take the line that they stand on.
#pragma once

inline unsigned __lane_id() { return __hip::thread_rank() % warpSize; }
inline unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }

namespace __hip {

// ROCm refuses a mask of 32 bits, such as CUDA's 0xffffffff, which would name only half of a warp.
#ifdef __HIP_AS_ON_ROCM__
struct Mask {
  template <class T, If<sizeof(T) == 8, int> = 0> Mask(T lanes) : lanes(lanes) {}
  template <class T, If<sizeof(T) != 8, int> = 0> __HIP_NOT_ON_ROCM("a warp's mask must have 64 bits")
  Mask(T lanes) : lanes(lanes) {}
  operator Lanes() const { return lanes; }

  Lanes lanes;
};
#else
using Mask = Lanes;
#endif

// Who takes part: the lanes of a mask, or those that reach the same line together.
struct Party {
  Lanes mask;
  unsigned line = 0;
};

// The result holds until this thread is next suspended.
__attribute__((noinline)) inline const Meeting& meet(Party party, unsigned long long value) {
  Suspension meanwhile;
  return *block->meet(block, thread_rank(), party.mask, value, position, party.line);
}

// A lane that is not there gives the caller its own value back.
template <class T>
T value_of_lane(Party party, T value, unsigned lane) {
  unsigned long long words[(sizeof(T) + 7) / 8] = {};
  __builtin_memcpy(words, &value, sizeof value);
  for (auto& word : words) {
    const Meeting& meeting = meet(party, word);
    if (lane < warpSize && meeting.lanes >> lane & 1) word = meeting.values[lane];
  }
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

// The lane to read from, within sections of `width` lanes.
inline unsigned lane_at(int source, int width) { return (__lane_id() & -width) + (source & (width - 1)); }
inline unsigned lane_up(unsigned delta, int width) {
  return __lane_id() - ((__lane_id() & (width - 1)) >= delta ? delta : 0);
}
inline unsigned lane_down(unsigned delta, int width) {
  return __lane_id() + (delta < width - (__lane_id() & (width - 1)) ? delta : 0);
}

inline unsigned lane_xor(int bits, int width) {
  unsigned lane = __lane_id() ^ bits;
  return lane < (__lane_id() & -width) + width ? lane : __lane_id();
}

template <class T>
const Meeting& meet_with(Party party, T value) {
  static_assert(sizeof value <= 8);
  unsigned long long word = 0;
  __builtin_memcpy(&word, &value, sizeof value);
  return meet(party, word);
}

inline Lanes matching(const Meeting& meeting) {
  Lanes lanes = 0;
  for (int lane = 0; lane < warpSize; ++lane)
    lanes |= Lanes{meeting.values[lane] == meeting.values[__lane_id()]} << lane;
  return lanes & meeting.lanes;
}

inline Lanes all_matching(const Meeting& meeting, int* all) {
  return (*all = matching(meeting) == meeting.lanes) ? meeting.lanes : 0;
}

template <class T, class Combine>
T reduce(Lanes mask, T value, Combine combine) {
  const Meeting& meeting = meet_with({mask}, value);
  for (Lanes left = meeting.lanes; left; left &= left - 1) {
    T other;
    __builtin_memcpy(static_cast<void*>(&other), &meeting.values[__builtin_ctzll(left)], sizeof other);
    value = left == meeting.lanes ? other : combine(value, other);
  }
  return value;
}

}  // namespace __hip

#define __HIP_LINE unsigned line = __builtin_LINE()
#define __HIP_SHUFFLE(name, Source, lane_of)                                                         \
  template <class T> T name(T value, Source source, int width = warpSize, __HIP_LINE) {              \
    return __hip::value_of_lane({0, line}, value, __hip::lane_of(source, width));                    \
  }                                                                                                  \
  template <class T> T name##_sync(__hip::Mask mask, T value, Source source, int width = warpSize) { \
    return __hip::value_of_lane({mask}, value, __hip::lane_of(source, width));                       \
  }

__HIP_SHUFFLE(__shfl, int, lane_at)
__HIP_SHUFFLE(__shfl_up, unsigned, lane_up)
__HIP_SHUFFLE(__shfl_down, unsigned, lane_down)
__HIP_SHUFFLE(__shfl_xor, int, lane_xor)

inline unsigned long long __activemask(__HIP_LINE) { return __hip::meet({0, line}, 0).lanes; }
// As on ROCm, these two count only the active lanes.
inline unsigned long long __lanemask_lt(__HIP_LINE) { return __activemask(line) & (__lanemask_eq() - 1); }
inline unsigned long long __lanemask_gt(__HIP_LINE) { return __activemask(line) & ~(2 * __lanemask_eq() - 1); }
inline unsigned long long __ballot(int predicate, __HIP_LINE) { return __hip::meet({0, line}, predicate).nonzero; }
inline unsigned long long __ballot64(int predicate, __HIP_LINE) { return __ballot(predicate, line); }
inline int __any(int predicate, __HIP_LINE) { return __ballot(predicate, line) != 0; }
inline int __all(int predicate, __HIP_LINE) { return !__any(!predicate, line); }
template <class T> unsigned long long __match_any(T value, __HIP_LINE) {
  return __hip::matching(__hip::meet_with({0, line}, value));
}
template <class T> unsigned long long __match_all(T value, int* all, __HIP_LINE) {
  return __hip::all_matching(__hip::meet_with({0, line}, value), all);
}

inline void __syncwarp(__hip::Mask mask = 0ull, __HIP_LINE) { __hip::meet({mask, line}, 0); }

namespace __hip {

// The rewriter puts this between the reads and the write of a store to a volatile array.
template <class T> T in_step(T value, __HIP_LINE) { return __syncwarp(0ull, line), value; }

}  // namespace __hip

inline unsigned long long __ballot_sync(__hip::Mask mask, int predicate) {
  return __hip::meet({mask}, predicate).nonzero;
}
inline int __any_sync(__hip::Mask mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(__hip::Mask mask, int predicate) { return !__any_sync(mask, !predicate); }
template <class T> unsigned long long __match_any_sync(__hip::Mask mask, T value) {
  return __hip::matching(__hip::meet_with({mask}, value));
}
template <class T> unsigned long long __match_all_sync(__hip::Mask mask, T value, int* all) {
  return __hip::all_matching(__hip::meet_with({mask}, value), all);
}

#define __HIP_REDUCE(name, combined)                                           \
  template <class T> T __reduce_##name##_sync(__hip::Mask mask, T value) {     \
    return __hip::reduce(mask, value, [](T a, T b) -> T { return combined; }); \
  }

__HIP_REDUCE(add, a + b)
__HIP_REDUCE(min, b < a ? b : a)
__HIP_REDUCE(max, b > a ? b : a)
__HIP_REDUCE(and, a& b)
__HIP_REDUCE(or, a | b)
__HIP_REDUCE(xor, a ^ b)

#undef __HIP_REDUCE
#undef __HIP_SHUFFLE
