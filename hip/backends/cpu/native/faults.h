// A kernel's bad access or trap becomes a status rather than the end of the process.
#pragma once

#include <setjmp.h>

#include "pages.h"
#include "services.h"

namespace cpu {

// One for each thread that runs kernels. While it is armed, a fault on that thread jumps to `landing`.
class FaultTrap {
 public:
  FaultTrap();
  ~FaultTrap();
  [[noreturn]] void spring(hipError_t status);

  sigjmp_buf landing;
  volatile bool armed = false;
  volatile hipError_t status = hipSuccess;

 private:
  Pages signal_stack_;
  bool owns_signal_stack_;
};

}  // namespace cpu
