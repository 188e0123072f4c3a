// A kernel's fault in words.
#include <cxxabi.h>

#include <algorithm>
#include <sstream>

#include "checker.h"
#include "launch.h"

using namespace cpu;

namespace {

std::ostream& operator<<(std::ostream& text, __hip::Index index) {
  return text << "(" << index.x << ", " << index.y << ", " << index.z << ")";
}

std::string readable_name(const std::string& symbol) {
  if (symbol.rfind("_Z", 0) != 0) return symbol;
  std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), free);
  return name ? name.get() : symbol;
}

std::string in_bytes(size_t count) { return std::to_string(count) + (count == 1 ? " byte" : " bytes"); }

void describe_place(std::ostream& text, const void* address, Extent extent, const char* kind) {
  if (address < extent.begin) {
    text << ", " << in_bytes(distance(address, extent)) << " before ";
  } else if (extent.holds(address, 1)) {
    text << ", at offset " << static_cast<const char*>(address) - static_cast<const char*>(extent.begin) << " of ";
  } else {
    text << ", " << in_bytes(distance(address, extent)) << " past the end of ";
  }
  text << "the " << kind << " of " << in_bytes(extent.size) << " at " << extent.begin;
}

void describe_nearest_allocation(std::ostream& text, const void* address, const Launch& launch) {
  std::vector<Extent> known = live_memory();
  for (const auto& [index, extent] : launch.argument_memory) known.push_back(extent);
  if (known.empty()) return;
  const Extent nearest = *std::min_element(
      known.begin(), known.end(), [&](Extent a, Extent b) { return distance(address, a) < distance(address, b); });
  describe_place(text, address, nearest, "allocation");
  for (const auto& [index, extent] : launch.argument_memory) {
    if (extent.begin == nearest.begin) text << " (argument " << index << ")";
  }
}

}  // namespace

Explanation cpu::describe_fault(const Fault& fault, const Launch& launch) {
  const Function& function = *launch.function;
  const dim3& size = launch.params.blockDim;
  std::ostringstream text;
  text << "kernel " << readable_name(function.kernel->name) << ", block " << fault.block;
  if (function.code().abi_version >= 2) {
    text << ", thread "
         << __hip::Index{fault.thread % size.x, fault.thread / size.x % size.y, fault.thread / size.x / size.y};
  }
  text << ", " << fault.action;
  if (fault.bytes) text << " " << in_bytes(fault.bytes) << " at";
  if (fault.has_address) {
    text << " address 0x" << std::hex << reinterpret_cast<size_t>(fault.address) << std::dec;
    if (fault.in_shared_memory) {
      describe_place(text, fault.address, fault.shared_memory, "shared memory");
    } else {
      describe_nearest_allocation(text, fault.address, launch);
    }
  }
  Explanation explanation{text.str(), function.image->debug_copy};
  const Extent& code = function.image->extent;
  for (int i = 0; i < fault.frame_count; ++i) {
    const size_t offset = fault.frames[i] - reinterpret_cast<size_t>(code.begin);
    if (offset < code.size) explanation.offsets.push_back(offset);
  }
  return explanation;
}
