#pragma once

#include <cstddef>

namespace cpu {

struct Extent {
  bool holds(const void* address, size_t bytes) const {
    size_t offset = reinterpret_cast<size_t>(address) - reinterpret_cast<size_t>(begin);
    return offset <= size && bytes <= size - offset;
  }

  const void* begin;
  size_t size;
};

size_t page_bytes();
bool is_mapped(const void* address, size_t bytes);

// Zeroed memory away from the interpreter's heap, between two pages that fault, so an overrun damages nothing.
// A process may hold only so many mappings: past some thousands of these the two pages stay accessible.
class Pages {
 public:
  explicit Pages(size_t bytes);  // throws std::bad_alloc
  Pages(const Pages&) = delete;
  ~Pages();

  char* begin() const { return begin_; }
  size_t size() const { return size_; }

 private:
  char* begin_;
  size_t size_;
  bool guarded_;
};

}  // namespace cpu
