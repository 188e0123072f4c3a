// Spreads a kernel's blocks over the cores. Nothing here takes the runtime's lock.
#pragma once

#include "../include/hip_cpu/abi.h"
#include "services.h"

namespace cpu {

struct Grid {
  const __hip::Kernel* kernel;
  const char* arguments;
  __hip::Index blocks, threads;
  bool cooperative;
};

// Uses the calling thread, and helpers up to `cores` in all. Returns when every block has ended.
hipError_t run_grid(const Grid& grid, int cores);

}  // namespace cpu
