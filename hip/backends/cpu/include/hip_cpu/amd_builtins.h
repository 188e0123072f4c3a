// The built-in functions and types of AMD's compiler that kernels commonly use. Any other is a compile error.
#pragma once

#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5

#ifndef __MEMORY_SCOPE_SYSTEM
#define __MEMORY_SCOPE_SYSTEM 0
#define __MEMORY_SCOPE_DEVICE 1
#define __MEMORY_SCOPE_WRKGRP 2
#define __MEMORY_SCOPE_WVFRNT 3
#define __MEMORY_SCOPE_SINGLE 4
#endif

namespace __hip {

template <class T> struct Unqualified {
  using type = T;
};
template <class T> struct Unqualified<const T> : Unqualified<T> {};
template <class T> struct Unqualified<volatile T> : Unqualified<T> {};
template <class T> struct Unqualified<const volatile T> : Unqualified<T> {};
template <class T> using Plain = typename Unqualified<T>::type;

template <class T>
Plain<T> atomic_load(T* address) {
  Plain<T> value;
  __atomic_load(address, &value, __ATOMIC_SEQ_CST);
  return value;
}

template <class T>
bool compare_exchange(T* address, Plain<T>* expected, Plain<T> value) {
  return __atomic_compare_exchange(address, expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

template <class T> Plain<T>* plain(T* address) { return const_cast<Plain<T>*>(address); }

// The rewriter makes one of these from `ext_vector_type` for g++, whose own vectors have the same arithmetic. A cast
// from a scalar of the vector's size would keep the bits where Clang fills each lane, so small ones are refused.
template <class T, unsigned N> struct ExtVector {
  static_assert(N * sizeof(T) >= 16 && !(N & (N - 1)),
                "with g++, an ext_vector_type needs 16 bytes or more and a power of two of lanes; set CXX=clang++");
  typedef T type __attribute__((vector_size(N * sizeof(T)), aligned(N * sizeof(T))));
};

}  // namespace __hip

// Every order and scope gets the strongest one. They are macros because Clang knows some of them itself.
#define __hip_atomic_load(address, order, scope) __hip::atomic_load(address)
#define __hip_atomic_store(address, value, order, scope) ((void)atomicExch(__hip::plain(address), value))
#define __hip_atomic_exchange(address, value, order, scope) atomicExch(__hip::plain(address), value)
#define __hip_atomic_fetch_add(address, value, order, scope) atomicAdd(__hip::plain(address), value)
#define __hip_atomic_fetch_sub(address, value, order, scope) atomicSub(__hip::plain(address), value)
#define __hip_atomic_fetch_and(address, value, order, scope) atomicAnd(__hip::plain(address), value)
#define __hip_atomic_fetch_or(address, value, order, scope) atomicOr(__hip::plain(address), value)
#define __hip_atomic_fetch_xor(address, value, order, scope) atomicXor(__hip::plain(address), value)
#define __hip_atomic_fetch_min(address, value, order, scope) atomicMin(__hip::plain(address), value)
#define __hip_atomic_fetch_max(address, value, order, scope) atomicMax(__hip::plain(address), value)
#define __hip_atomic_compare_exchange_strong(address, expected, value, success, failure, scope) \
  __hip::compare_exchange(address, expected, value)
#define __hip_atomic_compare_exchange_weak __hip_atomic_compare_exchange_strong
#define __scoped_atomic_load_n __hip_atomic_load
#define __scoped_atomic_store_n __hip_atomic_store
#define __scoped_atomic_exchange_n __hip_atomic_exchange
#define __scoped_atomic_fetch_add __hip_atomic_fetch_add

#ifndef __clang__
template <class T> __hip::Plain<T> __builtin_nontemporal_load(T* address) { return *address; }
template <class T> void __builtin_nontemporal_store(__hip::Plain<T> value, T* address) { *address = value; }
#endif

inline void __builtin_amdgcn_fence(int, const char*, ...) { __threadfence(); }
inline void __builtin_amdgcn_s_barrier() { __syncthreads(); }
inline void __builtin_amdgcn_wave_barrier(__HIP_LINE) { __syncwarp(0ull, line); }
inline void __builtin_amdgcn_s_sleep(int) {}
inline void __builtin_amdgcn_s_waitcnt(int) {}
inline void __builtin_amdgcn_sched_barrier(int) {}

inline int __builtin_amdgcn_readfirstlane(int value, __HIP_LINE) {
  const __hip::Meeting& meeting = __hip::meet_with({0, line}, value);
  return meeting.values[__builtin_ctzll(meeting.lanes)];
}
