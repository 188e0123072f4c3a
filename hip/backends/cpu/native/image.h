// A code object is a shared library of the host. Each load of it is a copy with variables of its own.
#pragma once

#include <string>
#include <vector>

#include "../include/hip_cpu/abi.h"
#include "call.h"

namespace cpu {

class Image {
 public:
  struct Kernel {
    std::string name;
    const __hip::Kernel* code;
    size_t shared_bytes;  // of the __shared__ variables in its own body
  };

  struct Variable {
    std::string name;
    void* address;
    size_t size;
    bool writable;
  };

  // `size` is SIZE_MAX where the caller did not say.
  Image(const void* data, size_t size);
  Image(const Image&) = delete;
  ~Image();

  std::vector<Kernel> kernels;
  std::vector<Variable> variables;

 private:
  void* library_;
};

}  // namespace cpu
