// The copies that a GPU's DMA engines would make. Each runs in a thread of its own, once its dependencies are done.
#include <thread>
#include <vector>

#include "runtime.h"

namespace {

Rows rows_of(const hsa_pitched_ptr_t& memory, const hsa_dim3_t& offset) {
  char* start = static_cast<char*>(memory.base) + offset.z * memory.slice + offset.y * memory.pitch + offset.x;
  return {start, memory.pitch, memory.slice};
}

}  // namespace

hsa_status_t start_copy(std::function<void()> copy, uint32_t count, const hsa_signal_t* signals, hsa_signal_t done) {
  std::vector<hsa_signal_t> dependencies(signals, signals + count);
  std::thread([=] {
    for (hsa_signal_t dependency : dependencies) wait_for_completion(dependency);
    uint64_t started = nanoseconds();
    copy();
    complete(done, started);
  }).detach();
  return HSA_STATUS_SUCCESS;
}

void copy_rows(Rows target, Rows source, size_t width, size_t height, size_t depth) {
  for (size_t z = 0; z < depth; z++) {
    for (size_t y = 0; y < height; y++) std::memmove(target.row(y, z), source.row(y, z), width);
  }
}

hsa_status_t hsa_memory_copy(void* target, const void* source, size_t size) {
  std::memmove(target, source, size);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void* target, hsa_agent_t, const void* source, hsa_agent_t, size_t size,
                                       uint32_t count, const hsa_signal_t* dependencies, hsa_signal_t done) {
  return start_copy([=] { std::memmove(target, source, size); }, count, dependencies, done);
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(void* target, hsa_agent_t, const void* source, hsa_agent_t,
                                                 size_t size, uint32_t count, const hsa_signal_t* dependencies,
                                                 hsa_signal_t done, hsa_amd_sdma_engine_id_t, bool) {
  return start_copy([=] { std::memmove(target, source, size); }, count, dependencies, done);
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t* target, const hsa_dim3_t* target_offset,
                                            const hsa_pitched_ptr_t* source, const hsa_dim3_t* source_offset,
                                            const hsa_dim3_t* range, hsa_agent_t, hsa_amd_copy_direction_t,
                                            uint32_t count, const hsa_signal_t* dependencies, hsa_signal_t done) {
  Rows to = rows_of(*target, *target_offset), from = rows_of(*source, *source_offset);
  hsa_dim3_t size = *range;
  return start_copy([=] { copy_rows(to, from, size.x, size.y, size.z); }, count, dependencies, done);
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t, hsa_agent_t, uint32_t* idle_engines) {
  return answer<uint32_t>(idle_engines, HSA_AMD_SDMA_ENGINE_0 | HSA_AMD_SDMA_ENGINE_1);
}

hsa_status_t hsa_amd_memory_get_preferred_copy_engine(hsa_agent_t, hsa_agent_t, uint32_t* engines) {
  return answer<uint32_t>(engines, HSA_AMD_SDMA_ENGINE_0);
}
