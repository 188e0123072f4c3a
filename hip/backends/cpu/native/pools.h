// Memory that a graph's nodes allocate and free. Its address is fixed when the node is made.
#pragma once

#include "memory.h"
#include "stream.h"

namespace cpu {

struct Allocate : Operation {
  explicit Allocate(const hipMemAllocNodeParams& params);
  ~Allocate() override;
  void issue(Stream& stream) override;

  hipMemAllocNodeParams params;
  std::vector<hipMemAccessDesc> access;
  Memory memory;
};

struct Free : Operation {
  explicit Free(void* address);
  void issue(Stream& stream) override;

  Memory memory;
};

}  // namespace cpu
