// Virtual memory management. Physical memory is an anonymous file, and its handle is the file's descriptor.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "runtime.h"

namespace {

struct Mapping {
  size_t size;
  hsa_amd_vmem_alloc_handle_t memory;
  std::map<uint64_t, hsa_access_permission_t> access_by_agent;
};

struct Mappings {
  std::mutex mutex;
  std::map<char*, Mapping> by_address;

  Mapping* at(void* address) {
    auto next = by_address.upper_bound(static_cast<char*>(address));
    if (next == by_address.begin()) return nullptr;
    auto& [start, mapping] = *std::prev(next);
    return address < start + mapping.size ? &mapping : nullptr;
  }
};

constexpr int reserved_only = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

hsa_status_t status_of(bool succeeded) { return succeeded ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT; }

hsa_status_t duplicate(int descriptor, hsa_amd_vmem_alloc_handle_t* memory) {
  int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 1);
  memory->handle = copy;
  return status_of(copy >= 0);
}

}  // namespace

hsa_status_t hsa_amd_vmem_address_reserve_align(void** address, size_t size, uint64_t, uint64_t alignment, uint64_t) {
  alignment = std::max(alignment, page_size);
  // HIP puts managed memory in a reservation that it never maps, so a reservation is accessible from the start.
  void* start = mmap(nullptr, size + alignment, PROT_READ | PROT_WRITE, reserved_only, -1, 0);
  if (start == MAP_FAILED) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  return answer(address, (reinterpret_cast<uint64_t>(start) + alignment - 1) / alignment * alignment);
}

hsa_status_t hsa_amd_vmem_address_reserve(void** address, size_t size, uint64_t hint, uint64_t flags) {
  return hsa_amd_vmem_address_reserve_align(address, size, hint, page_size, flags);
}

hsa_status_t hsa_amd_vmem_address_free(void* address, size_t size) {
  forget_advice(address, size);
  return status_of(munmap(address, size) == 0);
}

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t, size_t size, hsa_amd_memory_type_t, uint64_t,
                                        hsa_amd_vmem_alloc_handle_t* memory) {
  if (size > device_memory_size) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  int descriptor = memfd_create("device memory", MFD_CLOEXEC);
  memory->handle = descriptor;
  return status_of(ftruncate(descriptor, size) == 0);
}

hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t memory) {
  return status_of(close(memory.handle) == 0);
}

hsa_status_t hsa_amd_vmem_export_shareable_handle(int* descriptor, hsa_amd_vmem_alloc_handle_t memory, uint64_t) {
  *descriptor = dup(memory.handle);
  return status_of(*descriptor >= 0);
}

hsa_status_t hsa_amd_vmem_import_shareable_handle(int descriptor, hsa_amd_vmem_alloc_handle_t* memory) {
  return duplicate(descriptor, memory);
}

hsa_status_t hsa_amd_vmem_map(void* address, size_t size, size_t offset, hsa_amd_vmem_alloc_handle_t memory, uint64_t) {
  auto& all = immortal<Mappings>();
  std::lock_guard lock(all.mutex);
  if (mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, memory.handle, offset) == MAP_FAILED) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  all.by_address[static_cast<char*>(address)] = {size, memory, {}};
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_unmap(void* address, size_t size) {
  auto& all = immortal<Mappings>();
  std::lock_guard lock(all.mutex);
  char* start = static_cast<char*>(address);
  all.by_address.erase(all.by_address.lower_bound(start), all.by_address.lower_bound(start + size));
  return status_of(mmap(address, size, PROT_NONE, reserved_only | MAP_FIXED, -1, 0) != MAP_FAILED);
}

hsa_status_t hsa_amd_vmem_retain_alloc_handle(hsa_amd_vmem_alloc_handle_t* memory, void* address) {
  auto& all = immortal<Mappings>();
  std::lock_guard lock(all.mutex);
  Mapping* mapping = all.at(address);
  return mapping ? duplicate(mapping->memory.handle, memory) : HSA_STATUS_ERROR_INVALID_ALLOCATION;
}

hsa_status_t hsa_amd_vmem_set_access(void* address, size_t size, const hsa_amd_memory_access_desc_t* grants,
                                     size_t grant_count) {
  auto& all = immortal<Mappings>();
  std::lock_guard lock(all.mutex);
  for (size_t offset = 0; offset < size;) {
    Mapping* mapping = all.at(static_cast<char*>(address) + offset);
    if (!mapping) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    for (size_t i = 0; i < grant_count; i++) {
      mapping->access_by_agent[grants[i].agent_handle.handle] = grants[i].permissions;
    }
    offset += mapping->size;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_get_access(void* address, hsa_access_permission_t* access, hsa_agent_t agent) {
  auto& all = immortal<Mappings>();
  std::lock_guard lock(all.mutex);
  Mapping* mapping = all.at(address);
  return mapping ? answer(access, mapping->access_by_agent[agent.handle]) : HSA_STATUS_ERROR_INVALID_ALLOCATION;
}
