// Memory pools and their allocations. All of it is the process's own memory.
#include <sys/mman.h>

#include <map>
#include <mutex>

#include "runtime.h"

namespace {

// A pool's handle holds its agent and its kind.
enum PoolKind : uint64_t { coarse_grained, fine_grained, extended_fine_grained, kernel_arguments, group, kind_count };

hsa_agent_t owner_of(hsa_amd_memory_pool_t pool) { return {pool.handle / kind_count}; }

PoolKind kind_of(hsa_amd_memory_pool_t pool) { return PoolKind(pool.handle % kind_count); }

uint32_t global_flags(PoolKind kind) {
  switch (kind) {
    case coarse_grained: return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
    case fine_grained: return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
    case extended_fine_grained: return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED;
    case kernel_arguments:
      return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
    default: return 0;
  }
}

struct Allocation {
  size_t size;
  hsa_agent_t owner;
};

struct Allocations {
  std::mutex mutex;
  std::map<char*, Allocation> by_address;
};

}  // namespace

void* allocate(hsa_agent_t owner, size_t size) {
  if (size > device_memory_size - allocated_size(owner)) return nullptr;
  // The spare page keeps the end of one allocation from being the start of the next.
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void* address = mmap(nullptr, size + page_size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (address == MAP_FAILED) return nullptr;
  auto& all = immortal<Allocations>();
  std::lock_guard lock(all.mutex);
  all.by_address[static_cast<char*>(address)] = {size, owner};
  return address;
}

size_t allocated_size(hsa_agent_t owner) {
  auto& all = immortal<Allocations>();
  std::lock_guard lock(all.mutex);
  size_t total = 0;
  for (auto& [address, allocation] : all.by_address) {
    if (allocation.owner.handle == owner.handle) total += allocation.size;
  }
  return total;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t, void** address) {
  *address = allocate(owner_of(pool), size);
  return *address ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_memory_pool_free(void* address) {
  auto& all = immortal<Allocations>();
  std::lock_guard lock(all.mutex);
  auto found = all.by_address.find(static_cast<char*>(address));
  if (found == all.by_address.end()) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
  munmap(address, found->second.size + page_size);
  all.by_address.erase(found);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_pointer_info(const void* pointer, hsa_amd_pointer_info_t* info, void* (*)(size_t), uint32_t*,
                                  hsa_agent_t**) {
  auto& all = immortal<Allocations>();
  std::lock_guard lock(all.mutex);
  char* address = static_cast<char*>(const_cast<void*>(pointer));
  info->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
  auto next = all.by_address.upper_bound(address);
  if (next == all.by_address.begin()) return HSA_STATUS_SUCCESS;
  auto& [start, allocation] = *std::prev(next);
  if (address < start + allocation.size) {
    info->type = HSA_EXT_POINTER_TYPE_HSA;
    info->agentBaseAddress = info->hostBaseAddress = start;
    info->sizeInBytes = allocation.size;
    info->agentOwner = allocation.owner;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void* host_address, size_t, hsa_agent_t*, int, hsa_amd_memory_pool_t, uint32_t,
                                         void** device_address) {
  return answer(device_address, host_address);
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void*),
                                                void* data) {
  PoolKind special = is_gpu(agent) ? group : kernel_arguments;
  for (PoolKind kind : {coarse_grained, fine_grained, extended_fine_grained, special}) {
    if (hsa_status_t status = visit({agent.handle * kind_count + kind}, data)) return status;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute,
                                          void* result) {
  bool is_group = kind_of(pool) == group;
  switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
      return answer(result, is_group ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return answer(result, global_flags(kind_of(pool)));
    case HSA_AMD_MEMORY_POOL_INFO_SIZE: return answer<size_t>(result, is_group ? 64 << 10 : device_memory_size);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE: return answer(result, page_size);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute, void* result) {
  switch (attribute) {
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
      if (agent.handle == owner_of(pool).handle) return answer(result, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT);
      if (is_gpu(agent)) return answer(result, HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT);
      return answer(result, HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS: return answer<uint32_t>(result, 1);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO: {
      hsa_amd_memory_pool_link_info_t link{};
      link.link_type = HSA_AMD_LINK_INFO_TYPE_PCIE;
      link.numa_distance = 20;
      link.atomic_support_32bit = link.atomic_support_64bit = true;
      return answer(result, link);
    }
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}
