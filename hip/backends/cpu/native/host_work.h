// Operations that call the host, or watch and set a word of memory.
#pragma once

#include "memory.h"
#include "stream.h"

namespace cpu {

struct HostCall : Operation {
  explicit HostCall(const hipHostNodeParams& params);
  hipError_t run(const Stream&) override;

  hipHostNodeParams params;
};

struct WordOperations : Operation {
  explicit WordOperations(const hipBatchMemOpNodeParams& params);
  hipError_t run(const Stream&) override;

  hipBatchMemOpNodeParams params;
  std::vector<hipStreamBatchMemOpParams> operations;
  std::vector<Memory> memories;
  uint64_t mask = ~uint64_t{0};  // of the bits that a wait looks at
};

// Sleeps between looks at what another thread or process will change.
void pause_briefly();

}  // namespace cpu
