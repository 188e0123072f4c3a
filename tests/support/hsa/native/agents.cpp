// The system and its agents: one CPU, and two GPUs with the figures of an MI300X.
#include <hsa/hsa_ven_amd_loader.h>

#include <array>
#include <cstdio>

#include "runtime.h"

namespace {

constexpr char isa_name[] = "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-";
constexpr uint64_t ticks_per_second = 1'000'000'000;

hsa_status_t answer_text(void* result, const char* text) {
  std::strcpy(static_cast<char*>(result), text);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t host_address_of(const void* device_address, const void** host_address) {
  return answer(host_address, device_address);
}

}  // namespace

hsa_status_t hsa_init() { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_shut_down() { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_status_string(hsa_status_t, const char** text) {
  *text = "an error of the stand-in HSA runtime";
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* result) {
  switch (static_cast<int>(attribute)) {
    case HSA_SYSTEM_INFO_TIMESTAMP: return answer(result, nanoseconds());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: return answer(result, ticks_per_second);
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED: return answer(result, true);
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    case HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED: return answer(result, false);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t, size_t size, void* table) {
  if (extension != HSA_EXTENSION_AMD_LOADER) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  std::memset(table, 0, size);
  static_cast<hsa_ven_amd_loader_1_00_pfn_t*>(table)->hsa_ven_amd_loader_query_host_address = host_address_of;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void*), void* data) {
  for (uint64_t handle = cpu_agent.handle; handle <= cpu_agent.handle + gpu_count; handle++) {
    if (hsa_status_t status = visit({handle}, data)) return status;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* result) {
  switch (static_cast<int>(attribute)) {
    // Identity
    case HSA_AGENT_INFO_DEVICE: return answer(result, is_gpu(agent) ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_NAME: return answer_text(result, "gfx942");
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME: return answer_text(result, "Stand-in gfx942");
    case HSA_AMD_AGENT_INFO_UUID:
      std::sprintf(static_cast<char*>(result), "GPU-%016lx", agent.handle);
      return HSA_STATUS_SUCCESS;
    case HSA_AGENT_INFO_PROFILE: return answer(result, HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR: return answer<uint16_t>(result, 1);
    case HSA_AMD_AGENT_INFO_CHIP_ID: return answer<uint32_t>(result, 0x74a1);
    case HSA_AMD_AGENT_INFO_ASIC_REVISION:
    case HSA_AMD_AGENT_INFO_DOMAIN: return answer<uint32_t>(result, 0);
    case HSA_AMD_AGENT_INFO_BDFID: return answer<uint32_t>(result, agent.handle << 8);
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID: return answer<uint32_t>(result, agent.handle - cpu_agent.handle);
    case HSA_AMD_AGENT_INFO_NEAREST_CPU: return answer(result, cpu_agent);

    // Limits of a launch
    case HSA_AGENT_INFO_WAVEFRONT_SIZE: return answer<uint32_t>(result, 64);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return answer<uint32_t>(result, 1024);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM: return answer(result, std::array<uint16_t, 3>{1024, 1024, 1024});
    case HSA_AGENT_INFO_GRID_MAX_DIM: return answer(result, hsa_dim3_t{INT32_MAX, 1 << 16, 1 << 16});
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return answer<uint32_t>(result, 131072);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES: return answer(result, true);
    case HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX:
    case HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_CURRENT: return answer<uint64_t>(result, 1 << 27);

    // Compute units
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT: return answer<uint32_t>(result, 304);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: return answer<uint32_t>(result, 32);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU: return answer<uint32_t>(result, 4);
    case HSA_AMD_AGENT_INFO_NUM_XCC: return answer<uint32_t>(result, 8);
    case HSA_AMD_AGENT_INFO_NUM_SDMA_ENG: return answer<uint32_t>(result, 2);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY: return answer<uint32_t>(result, 2100);
    case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY: return answer(result, ticks_per_second);

    // Memory
    case HSA_AGENT_INFO_CACHE_SIZE: return answer(result, std::array<uint32_t, 4>{32 << 10, 4 << 20, 256 << 20, 0});
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE: return answer<uint32_t>(result, 128);
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY: return answer<uint32_t>(result, 1300);
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH: return answer<uint32_t>(result, 8192);
    case HSA_AMD_AGENT_INFO_MEMORY_AVAIL: return answer(result, device_memory_size - allocated_size(agent));
    case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES: return answer(result, std::array<uint8_t, 8>{});
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS: return answer(result, false);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH: return answer(result, hsa_amd_hdp_flush_t{});

    // Like the real gfx942, these GPUs have the extension for images, and all its limits are zero.
    case HSA_AGENT_INFO_EXTENSIONS: return answer(result, std::array<uint8_t, 128>{1 << HSA_EXTENSION_IMAGES});
    case HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS ... HSA_EXT_AGENT_INFO_IMAGE_LINEAR_ROW_PITCH_ALIGNMENT:
      return answer<uint32_t>(result, 0);
    default: std::fprintf(stderr, "stand-in HSA runtime: unknown attribute %#x of an agent\n", attribute);
  }
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t, hsa_status_t (*visit)(hsa_isa_t, void*), void* data) {
  return visit({1}, data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t, hsa_isa_info_t attribute, void* result) {
  switch (attribute) {
    case HSA_ISA_INFO_NAME_LENGTH: return answer<uint32_t>(result, sizeof isa_name);
    case HSA_ISA_INFO_NAME: return answer_text(result, isa_name);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}
