// No kernel runs here. What its dispatch packet held is kept instead, for dispatches.py to read.
#include <algorithm>
#include <mutex>

#include "runtime.h"

namespace {

constexpr size_t argument_capacity = 8192;
constexpr uint64_t log_capacity = 64;

struct Dispatch {
  char kernel[1024];
  uint32_t device, work_items[3], workgroup[3], group_segment_size, argument_size;
  unsigned char arguments[argument_capacity];
};

struct Log {
  std::mutex mutex;
  uint64_t count = 0;
  Dispatch latest[log_capacity];
};

}  // namespace

extern "C" {

// The last dispatch's arguments, for programs that use no test helper.
unsigned char mock_kernarg[argument_capacity];

uint64_t stand_in_dispatch_count() {
  auto& log = immortal<Log>();
  std::lock_guard lock(log.mutex);
  return log.count;
}

bool stand_in_read_dispatch(uint64_t index, void* result) {
  auto& log = immortal<Log>();
  std::lock_guard lock(log.mutex);
  if (index >= log.count || log.count - index > log_capacity) return false;
  answer(result, log.latest[index % log_capacity]);
  return true;
}
}

void log_dispatch(hsa_agent_t agent, const std::string& name, const hsa_kernel_dispatch_packet_t& packet) {
  Dispatch entry{
      .device = static_cast<uint32_t>(agent.handle - cpu_agent.handle - 1),
      .work_items = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
      .workgroup = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
      .group_segment_size = packet.group_segment_size,
      .argument_size = std::min<uint32_t>(kernel_argument_size(packet.kernel_object), argument_capacity),
  };
  name.copy(entry.kernel, sizeof entry.kernel - 1);
  if (packet.kernarg_address) std::memcpy(entry.arguments, packet.kernarg_address, entry.argument_size);

  auto& log = immortal<Log>();
  std::lock_guard lock(log.mutex);
  log.latest[log.count++ % log_capacity] = entry;
  std::memcpy(mock_kernarg, entry.arguments, argument_capacity);
}
