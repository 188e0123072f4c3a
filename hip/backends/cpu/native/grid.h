// Spreads a kernel's blocks over the cores. Nothing here takes the runtime's lock.
#pragma once

#include <vector>

#include "faults.h"
#include "image.h"

namespace cpu {

// What a kernel that was compiled for checking may access, besides its stack.
struct Bounds {
  const Image* image;
  const std::vector<Extent>* memory;  // sorted
  Extent arguments;
  size_t dynamic_shared_bytes;
};

struct Grid {
  const __hip::Kernel* kernel;
  const char* arguments;
  __hip::Index blocks, threads;
  bool cooperative;
  const Bounds* bounds;
};

// Uses the calling thread, and helpers up to `cores` in all. Returns when every block has ended.
Fault run_grid(const Grid& grid, int cores);

}  // namespace cpu
