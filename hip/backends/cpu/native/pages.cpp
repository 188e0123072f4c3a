#include "pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <new>

namespace cpu {
namespace {

constexpr int kMaxGuarded = 12000;  // each takes up to three of Linux's 65530 mappings
std::atomic<int> guarded_count;

}  // namespace

size_t page_bytes() {
  static const size_t bytes = sysconf(_SC_PAGESIZE);
  return bytes;
}

bool is_mapped(const void* address, size_t bytes) {
  size_t start = reinterpret_cast<size_t>(address), before = start % page_bytes();
  return bytes <= ~start && msync(reinterpret_cast<void*>(start - before), before + bytes, MS_ASYNC) == 0;
}

Pages::Pages(size_t bytes) : guarded_(guarded_count < kMaxGuarded) {
  const size_t page = page_bytes();
  size_ = (bytes + page - 1) / page * page;
  void* start =
      mmap(nullptr, size_ + 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  begin_ = static_cast<char*>(start) + page;
  if (!guarded_) return;
  ++guarded_count;
  mprotect(start, page, PROT_NONE);
  mprotect(begin_ + size_, page, PROT_NONE);
}

Pages::~Pages() {
  munmap(begin_ - page_bytes(), size_ + 2 * page_bytes());
  guarded_count -= guarded_;
}

}  // namespace cpu
