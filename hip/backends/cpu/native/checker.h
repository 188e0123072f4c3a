// The checking mode: the compiler's sanitizer asks about each load and store of a kernel, and this answers.
#pragma once

#include "grid.h"

namespace cpu {

// It serves one thread that runs a grid's blocks.
class Checker {
 public:
  Checker() = default;
  Checker(const Bounds& bounds, const char* dynamic_shared) : bounds_(&bounds), dynamic_shared_(dynamic_shared) {}

  // If not, it describes the access in `fault`.
  bool allows(const void* address, size_t bytes, Fault& fault);

 private:
  const Bounds* bounds_;
  const char* dynamic_shared_;
  const char* thread_storage_ = nullptr;  // of the kernel's module, where its __shared__ variables are
};

// How many bytes lie between the address and the extent.
size_t distance(const void* address, Extent extent);

}  // namespace cpu
