// A thread's coordinates, the loop that runs a kernel's body for each, and the barrier.
#pragma once

#include "abi.h"

// The checking mode leaves a gap after each __shared__ variable, which these must not fill. See compiler/rewriter.py.
#ifdef __HIP_CHECKED__
#define __HIP_THREAD __thread __attribute__((aligned(128 << 10)))
#else
#define __HIP_THREAD __thread
#endif

// While these are static and no one takes their address, the compiler keeps them in registers.
#ifdef __HIP_RELOCATABLE__
#define __HIP_STATE inline __HIP_THREAD
#else
#define __HIP_STATE static __HIP_THREAD
#endif

__HIP_STATE uint3 threadIdx, blockIdx;
__HIP_STATE dim3 blockDim, gridDim;
constexpr int warpSize = __HIP_WARP_SIZE__;

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

// By this the runtime and the linker know a code object of this back end.
extern "C" {
__attribute__((weak, used)) char __hip_cpu_code_object;
}

namespace __hip {

__HIP_STATE Block* block;
__HIP_STATE Position* position;
__HIP_STATE bool was_suspended;

inline unsigned thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

// Other threads run while one of these exists.
class Suspension {
 public:
  ~Suspension() {
    threadIdx = index_;
    position = position_;
    was_suspended = true;
  }

 private:
  uint3 index_ = threadIdx;
  Position* position_ = position;
};

// The rewriter puts one around each statement that may lead to a warp operation.
struct Scope : Position {
  Scope() : Position{position, 0} {
    if (outer) ++outer->step;
    position = this;
  }

  ~Scope() {
    if (outer) ++outer->step;
    position = outer;
  }
};

inline void enter_else() { position->step = 1ull << 62; }

inline unsigned barrier(bool predicate, bool whole_grid = false) {
  Suspension meanwhile;
  return block->barrier(block, thread_rank(), predicate, whole_grid);
}

// A struct that consists of one pointer is the only aggregate of its size that this can initialise.
struct AnyPointer {
  template <class T> operator T*() const;
};
template <class T, class = T> constexpr bool starts_with_pointer = false;
template <class T> constexpr bool starts_with_pointer<T, decltype(T{AnyPointer()})> = true;

template <class T>
constexpr Kind kind_of(T*) {
  if constexpr (__is_enum(T)) {
    return kind_of(static_cast<__underlying_type(T)*>(nullptr));
  } else if constexpr (__is_aggregate(T) && sizeof(T) == sizeof(void*)) {
    return starts_with_pointer<T> ? Kind::one_pointer : Kind::value;
  } else {
    return is_float<T>      ? Kind::floating
           : is_signed<T>   ? Kind::signed_integer
           : is_unsigned<T> ? Kind::unsigned_integer
                            : Kind::value;
  }
}

template <class T> constexpr Kind kind_of(T**) { return Kind::pointer; }

// A reference arrives as a pointer.
template <class T>
struct Argument {
  using Stored = T;
  static const T& get(const char* address) { return *reinterpret_cast<const T*>(address); }
};

template <class T>
struct Argument<T&> {
  using Stored = T*;
  static T& get(const char* address) { return **reinterpret_cast<T* const*>(address); }
};

template <unsigned N> struct Layout {
  Parameter parameters[N + 1];
};

template <class... Stored>
constexpr Layout<sizeof...(Stored)> lay_out() {
  Layout<sizeof...(Stored)> layout{{{0, sizeof(Stored), kind_of(static_cast<Stored*>(nullptr))}...}};
  const unsigned alignments[] = {alignof(Stored)..., 0};
  for (unsigned i = 0, end = 0; alignments[i]; ++i) {
    layout.parameters[i].offset = (end + alignments[i] - 1) / alignments[i] * alignments[i];
    end = layout.parameters[i].offset + layout.parameters[i].size;
  }
  return layout;
}

template <unsigned... I> struct Indices {};
template <unsigned N, unsigned... I> struct Count : Count<N - 1, N - 1, I...> {};
template <unsigned... I> struct Count<0, I...> : Indices<I...> {};

template <class Body, class... Arguments>
struct Entry {
  static constexpr auto layout = lay_out<typename Argument<Arguments>::Stored...>();

  __attribute__((always_inline)) static inline void run_threads(unsigned first, Arguments... arguments) {
    constexpr auto body = Body::__hip_function();
    Block& own = *block;
    const Index size = own.size;
    unsigned x = first % size.x, y = first / size.x % size.y, z = first / size.x / size.y;
    for (; z < size.z; ++z, y = 0) {
      for (; y < size.y; ++y, x = 0) {
        for (; x < size.x; ++x) {
          threadIdx = {x, y, z};
          was_suspended = false;
          own.thread = first++;
          body(arguments...);
          if (was_suspended) return;
        }
      }
    }
  }

  template <unsigned... I>
  static void unpack([[maybe_unused]] const char* arguments, unsigned first, Indices<I...>) {
    run_threads(first, Argument<Arguments>::get(arguments + layout.parameters[I].offset)...);
  }

  static void run(const char* arguments, Block* given, unsigned first) {
    block = given;
    position = nullptr;
    blockIdx = {given->index.x, given->index.y, given->index.z};
    blockDim = {given->size.x, given->size.y, given->size.z};
    gridDim = {given->grid.x, given->grid.y, given->grid.z};
    unpack(arguments, first, Count<sizeof...(Arguments)>());
  }
};

// The rewriter moves a kernel's body into a function of the local class `Body`, and adds the launch bounds here.
template <class Body, class... Arguments>
constexpr Kernel describe(void (*)(Arguments...), unsigned max_threads = kMaxBlockThreads, unsigned = 0, unsigned = 0) {
  using Own = Entry<Body, Arguments...>;
  max_threads = max_threads && max_threads < kMaxBlockThreads ? max_threads : kMaxBlockThreads;
  return {kAbiVersion, warpSize, max_threads, sizeof...(Arguments), Own::layout.parameters, Own::run};
}

}  // namespace __hip

inline void __syncthreads() { __hip::barrier(false); }
inline int __syncthreads_count(int predicate) { return __hip::barrier(predicate); }
inline int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
inline int __syncthreads_and(int predicate) { return !__syncthreads_or(!predicate); }
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
