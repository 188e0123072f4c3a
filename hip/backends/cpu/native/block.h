// Runs blocks on the calling thread.
#pragma once

#include "grid.h"

namespace cpu {

struct GridBarrier {
  virtual void wait() = 0;

 protected:
  ~GridBarrier() = default;
};

// Blocks `first` up to `end`, counted with x fastest. Only a cooperative grid has a barrier.
Fault run_blocks(const Grid& grid, uint64_t first, uint64_t end, unsigned unit, GridBarrier* barrier);

}  // namespace cpu
