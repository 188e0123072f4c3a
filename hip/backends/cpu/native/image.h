// A code object is a shared library of the host. Each load of it is a copy with variables of its own.
#pragma once

#include <string>
#include <vector>

#include "../include/hip_cpu/abi.h"
#include "call.h"
#include "pages.h"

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

  struct ThreadVariable {
    size_t offset, size;
    bool is_shared;  // or else it is one of the built-in headers', such as threadIdx
  };

  // `size` is SIZE_MAX where the caller did not say.
  Image(const void* data, size_t size);
  Image(const Image&) = delete;
  ~Image();

  const char* thread_storage() const;  // of the calling thread

  std::vector<Kernel> kernels;
  std::vector<Variable> variables;
  std::vector<ThreadVariable> thread_variables;
  Extent extent;  // of all that was loaded
  bool is_checked, uses_heap;
  std::shared_ptr<std::string> debug_copy;  // of the code object, if it has source lines

 private:
  void* library_;
};

}  // namespace cpu
