#pragma once

#include "grid.h"
#include "module.h"
#include "stream.h"

namespace cpu {

// A kernel with its shape and a copy of its arguments.
struct Launch : Operation {
  static constexpr size_t kArgumentAlignment = 256;

  explicit Launch(const hipKernelNodeParams& params, bool cooperative = false,
                  hipError_t bad_shape = hipErrorInvalidConfiguration);
  void compare_with_rocm() const;
  const void* pointer_argument(size_t index) const;  // null if that is no pointer
  void issue(Stream& stream) override;
  hipError_t run(const Stream& stream) override { return run(stream, nullptr); }
  hipError_t run(const Stream& stream, const std::vector<Extent>* live_memory) const;

  hipKernelNodeParams params;  // `kernelParams` points at the copy
  std::shared_ptr<Function> function;
  bool cooperative;
  std::vector<char> storage;
  char* arguments;
  std::vector<void*> addresses;
  std::map<unsigned, Extent> argument_memory;  // by parameter; it may have been freed by the time of a fault
};

// In fault_reports.cpp.
Explanation describe_fault(const Fault& fault, const Launch& launch);

// In occupancy.cpp.
int blocks_per_unit(const Function& function, size_t threads, size_t dynamic_shared_bytes);

}  // namespace cpu
