// Every copy and every memset is a box of bytes: rows, in slices.
#pragma once

#include "memory.h"
#include "stream.h"

namespace cpu {

// Where a box lies. `position.x` is in bytes.
struct Place {
  hipPitchedPtr pitched;
  hipPos position{};
  bool is_array = false;  // whose rows and slices are hard limits
};

Place linear(const void* address, size_t bytes);
Place rows(const void* address, size_t pitch);
Place in_array(hipArray_const_t array, hipPos position);
size_t element_bytes(hipArray_const_t array);

// A place that was checked for one extent.
struct Box {
  Box() = default;
  Box(const Place& place, hipExtent extent, bool on_device);

  char* row(size_t y, size_t z) const { return first + z * slice + y * pitch; }
  bool is_pageable() const { return !memory; }
  void require_access(hipMemAccessFlags wanted) const;

  char* first = nullptr;
  size_t pitch = 0, slice = 0, span = 0;
  Memory memory;
};

struct Copy : Operation {
  Copy(const Place& to, const Place& from, hipExtent bytes, hipMemcpyKind kind);
  void check() const override;
  hipError_t run(const Stream&) override;

  hipMemcpy3DParms params;  // as a graph's node reports them
  Place to_place, from_place;
  hipExtent extent;
  Box to, from;
  std::unique_ptr<char[]> staged;  // what `from` points at, once a pageable source was read
};

std::shared_ptr<Copy> make_copy(void* to, const void* from, size_t bytes, hipMemcpyKind kind);
std::shared_ptr<Copy> make_copy(const hipMemcpy3DParms& params);
std::shared_ptr<Copy> make_copy(const HIP_MEMCPY3D& params);
HIP_MEMCPY3D driver_params(const Copy& copy);

// No host compiler registered symbols here, so a symbol is the address of a module's variable.
void* symbol_address(const void* symbol, size_t offset, size_t bytes);

struct Fill : Operation {
  explicit Fill(const hipMemsetParams& params, size_t depth = 1, size_t slice_rows = 0);
  void check() const override;
  hipError_t run(const Stream&) override;

  hipMemsetParams params;
  hipExtent extent;
  Box to;
};

// How a call runs its operation: queued on a stream, or finished when it returns.
struct Mode {
  hipStream_t stream;
  bool waits;
};

constexpr Mode kBlocking{nullptr, true};
inline Mode on(hipStream_t stream) { return {stream, false}; }

// Both honour HIP's rule that pageable memory is finished with when the call returns.
void copy_async(const std::shared_ptr<Copy>& copy, Stream& stream);
void run_and_wait(const Step& step, Stream& stream);

}  // namespace cpu
