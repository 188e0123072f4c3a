#pragma once

#include "image.h"
#include "memory.h"

namespace cpu {

// A hipFunction_t, and a hipKernel_t too.
struct Function : Object {
  static constexpr hipError_t unknown = hipErrorInvalidHandle;

  const __hip::Kernel& code() const { return *kernel->code; }
  size_t dynamic_shared_room() const;

  std::shared_ptr<Image> image;
  const Image::Kernel* kernel;
  void* module;
  int loaded_on;  // the only device on which ROCm launches it; for a library, -1 until it is first asked for
  int carveout = -1;
};

}  // namespace cpu
