#include "checker.h"

#include <algorithm>

namespace cpu {

size_t distance(const void* address, Extent extent) {
  const size_t at = reinterpret_cast<size_t>(address), begin = reinterpret_cast<size_t>(extent.begin);
  return at < begin ? begin - at : at - std::min(at, begin + extent.size);
}

bool Checker::allows(const void* address, size_t bytes, Fault& fault) {
  const Image& image = *bounds_->image;
  const std::vector<Extent>& memory = *bounds_->memory;
  auto after = std::upper_bound(memory.begin(), memory.end(), address,
                                [](const void* at, Extent each) { return at < each.begin; });
  if (after != memory.begin() && after[-1].holds(address, bytes)) return true;
  if (bounds_->arguments.holds(address, bytes) || image.extent.holds(address, bytes)) return true;

  Extent shared{dynamic_shared_, bounds_->dynamic_shared_bytes};
  if (shared.holds(address, bytes)) return true;
  if (!thread_storage_) thread_storage_ = image.thread_storage();
  for (const Image::ThreadVariable& variable : image.thread_variables) {
    const Extent each{thread_storage_ + variable.offset, variable.size};
    if (each.holds(address, bytes)) return true;
    if (variable.is_shared && distance(address, each) < distance(address, shared)) shared = each;
  }

  const bool near_shared = distance(address, shared) < page_bytes();
  const bool near_memory = (after != memory.begin() && distance(address, after[-1]) < page_bytes()) ||
                           (after != memory.end() && distance(address, *after) < page_bytes());
  // What the kernel has allocated itself is not listed, so far from all that is listed it may be that.
  if (image.uses_heap && !near_shared && !near_memory) return true;
  fault.has_address = true;
  fault.address = address;
  fault.bytes = bytes;
  fault.in_shared_memory = near_shared;
  fault.shared_memory = shared;
  return false;
}

}  // namespace cpu
