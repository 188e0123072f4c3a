// A kernel's bad access or trap becomes a status rather than the end of the process.
#pragma once

#include <setjmp.h>

#include "../include/hip_cpu/abi.h"
#include "pages.h"
#include "services.h"

namespace cpu {

// It is filled in by a signal handler, so it owns no memory.
struct Fault {
  static constexpr int kMaxFrames = 16;

  hipError_t status = hipSuccess;
  const char* action = "could not start";  // what the thread did
  bool was_raised = false;  // by another signal handler
  bool has_address = false;
  const void* address = nullptr;
  size_t bytes = 0;  // of the access, where the checking mode saw it
  bool in_shared_memory = false;
  Extent shared_memory{};  // the nearest variable
  __hip::Index block{};
  unsigned thread = 0;
  int frame_count = 0;
  size_t frames[kMaxFrames];  // the addresses of instructions, innermost first
};

// One for each thread that runs kernels. While it is armed, a fault on that thread jumps to `landing`.
class FaultTrap {
 public:
  FaultTrap();
  ~FaultTrap();
  [[noreturn]] void spring(hipError_t status, const char* action);

  sigjmp_buf landing;
  volatile bool armed = false;
  Fault fault;

 private:
  Pages signal_stack_;
  bool owns_signal_stack_;
};

}  // namespace cpu
