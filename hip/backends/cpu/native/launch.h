#pragma once

#include "module.h"
#include "stream.h"

namespace cpu {

// A kernel with its shape and a copy of its arguments.
struct Launch : Operation {
  static constexpr size_t kArgumentAlignment = 256;

  explicit Launch(const hipKernelNodeParams& params, bool cooperative = false,
                  hipError_t bad_shape = hipErrorInvalidValue);
  hipError_t run(const Stream& stream) override;

  hipKernelNodeParams params;  // `kernelParams` points at the copy
  std::shared_ptr<Function> function;
  bool cooperative;
  std::vector<char> storage;
  char* arguments;
  std::vector<void*> addresses;
};

// In occupancy.cpp.
int blocks_per_unit(const Function& function, size_t threads, size_t dynamic_shared_bytes);

}  // namespace cpu
