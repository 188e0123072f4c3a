// HIP copies and fills memory with kernels of its own. They are known by name here, and the host does their work.
// Each struct has the layout of one kernel's arguments in HIP 7.2.
#include <map>

#include "runtime.h"

namespace {

struct Copy {
  char *source, *target;
  uint64_t size;
  uint32_t trailing_bytes, element_size;
  char* end_of_elements;

  void run() const { std::memmove(target, source, end_of_elements - target + trailing_bytes); }
};

struct CopyRectangle {
  struct alignas(32) Layout {
    uint64_t row_pitch, slice_pitch, offset;

    Rows in(char* memory, size_t unit) const { return {memory + offset * unit, row_pitch * unit, slice_pitch * unit}; }
  };
  char *source, *target;
  Layout source_layout, target_layout;
  alignas(32) uint64_t width;
  uint64_t height, depth, unit;

  void run() const {
    copy_rows(target_layout.in(target, unit), source_layout.in(source, unit), width * unit, height, depth);
  }
};

void repeat(char* target, const char* end, const char* pattern, size_t pattern_size) {
  for (; target < end; target += pattern_size) std::memcpy(target, pattern, pattern_size);
}

struct Fill {
  char *target, *pattern;
  uint32_t pattern_length, unit;
  char* end;

  void run() const { repeat(target, end, pattern, pattern_length * unit); }
};

struct FillRectangle {
  char* target_by_unit[4];  // Only one is not null, and its index tells the unit: 1, 2, 4 or 8 bytes.
  char* pattern;
  uint32_t pattern_length;
  uint64_t offset, width, height, pitch;

  void run() const {
    size_t index = 0;
    while (!target_by_unit[index]) index++;
    size_t unit = size_t{1} << index, pattern_size = pattern_length * unit;
    for (size_t y = 0; y < height; y++) {
      char* row = target_by_unit[index] + (offset + y * pitch) * unit;
      repeat(row, row + width * pattern_size, pattern, pattern_size);
    }
  }
};

struct WriteValue {
  uint32_t* narrow;
  uint64_t *wide, value;

  void run() const {
    if (narrow)
      __atomic_store_n(narrow, value, __ATOMIC_SEQ_CST);
    else
      __atomic_store_n(wide, value, __ATOMIC_SEQ_CST);
  }
};

struct WaitForValue {
  enum Comparison : uint32_t { at_least, equal, any_bit_set, any_bit_clear };
  volatile uint32_t* narrow;
  volatile uint64_t* wide;
  uint64_t value, comparison, mask;

  bool reached() const {
    uint64_t width = narrow ? UINT32_MAX : UINT64_MAX;
    uint64_t seen = (narrow ? *narrow : *wide) & mask, wanted = value & width;
    switch (static_cast<uint32_t>(comparison)) {
      case at_least: return seen >= wanted;
      case equal: return seen == wanted;
      case any_bit_set: return seen & wanted;
      default: return ~(seen | (wanted & mask)) & width;
    }
  }

  void run() const {
    wait_until([this] { return reached(); });
  }
};

// These prepare a device for kernels, which never run here.
struct Preparation {
  void run() const {}
};

template <class Kernel> void run(const void* arguments) {
  Kernel kernel;
  std::memcpy(&kernel, arguments, sizeof kernel);
  kernel.run();
}

}  // namespace

bool run_blit_kernel(const std::string& name, const void* arguments) {
  static const auto& kernels = *new std::map<std::string, void (*)(const void*)>{
      {"__amd_rocclr_copyBuffer", run<Copy>},
      {"__amd_rocclr_copyBufferRect", run<CopyRectangle>},
      {"__amd_rocclr_copyBufferRectAligned", run<CopyRectangle>},
      {"__amd_rocclr_fillBufferAligned", run<Fill>},
      {"__amd_rocclr_fillBufferAligned2D", run<FillRectangle>},
      {"__amd_rocclr_streamOpsWrite", run<WriteValue>},
      {"__amd_rocclr_streamOpsWait", run<WaitForValue>},
      {"__amd_rocclr_initHeap", run<Preparation>},
      {"__amd_rocclr_gwsInit", run<Preparation>},
  };
  auto found = kernels.find(name);
  if (found == kernels.end()) return false;
  found->second(arguments);
  return true;
}
