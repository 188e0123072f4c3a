// Stacks that one thread switches between. On x86-64 a switch is a few instructions; elsewhere it is the C library's.
#pragma once

#include <cstddef>

#if defined(__x86_64__) && !defined(HIP_CPU_PORTABLE_FIBERS)
#define HIP_CPU_OWN_SWITCH
#else
#include <ucontext.h>
#endif

namespace cpu {

class Context {
 public:
  // The next switch to it calls `entry`, which must not return.
  void prepare(char* stack, size_t bytes, void (*entry)());

  // Saves the running code here, and goes on with `other`.
  void switch_to(Context& other);

 private:
#ifdef HIP_CPU_OWN_SWITCH
  void* stack_pointer_;
#else
  ucontext_t state_;
#endif
};

}  // namespace cpu
