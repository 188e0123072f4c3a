// Virtual memory management: address ranges and physical memory are made separately, and then mapped.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device.h"
#include "memory.h"
#include "stream.h"

using namespace cpu;

namespace {

constexpr size_t kRecommendedGranularity = 2 << 20;
constexpr int kSeals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;  // they tell an exported file from any other
constexpr int kUnbacked = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Shared pages, which each mapping aliases. Only exportable memory needs a file, so only that uses up a descriptor.
struct Physical : Object {
  static constexpr hipError_t unknown = hipErrorInvalidValue;

  ~Physical() override {
    if (pages != MAP_FAILED) munmap(pages, size);
    if (file >= 0) close(file);
    if (charged) device_at(properties.location.id).used_bytes -= size;
  }

  hipMemAllocationProp properties{};
  size_t size = 0;
  void* pages = MAP_FAILED;
  int file = -1;
  bool charged = false;
  unsigned references = 1;  // that the program holds; a mapping keeps the memory alive without one
};

Handle map_and_publish(const std::shared_ptr<Physical>& physical) {
  int flags = physical->file < 0 ? MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
  physical->pages = mmap(nullptr, physical->size, PROT_NONE, flags, physical->file, 0);
  require(physical->pages != MAP_FAILED, hipErrorOutOfMemory);
  return publish(physical);
}

bool is_whole_pages(size_t bytes) { return bytes && bytes % page_bytes() == 0; }

void check_kind(const hipMemAllocationProp& properties) {
  require(properties.type == hipMemAllocationTypePinned || properties.type == hipMemAllocationTypeUncached);
  require(properties.location.type == hipMemLocationTypeDevice || properties.location.type == hipMemLocationTypeHost);
}

Memory reservation_at(const void* address) {
  Memory memory = find_memory(address);
  require(memory && memory->origin == Origin::reserved);
  return memory;
}

// The range must consist of whole mappings, with no gap.
std::vector<Memory> mappings_of(void* address, size_t bytes) {
  const auto& all = reservation_at(address)->mappings;
  std::vector<Memory> found;
  require(bytes);
  for (size_t done = 0; done < bytes; done += found.back()->size) {
    auto next = all.find(static_cast<char*>(address) + done);
    require(next != all.end() && next->second->size <= bytes - done);
    found.push_back(next->second);
  }
  return found;
}

int device_of(const hipMemLocation& location) {
  require(location.type == hipMemLocationTypeDevice);
  return valid_device(location.id, hipErrorInvalidValue);
}

}  // namespace

hipError_t hipMemGetAllocationGranularity(size_t* granularity, const hipMemAllocationProp* properties,
                                          hipMemAllocationGranularity_flags option) {
  return api([&] {
    check_kind(at(properties));
    if (properties->location.type == hipMemLocationTypeDevice) device_of(properties->location);
    require(option <= hipMemAllocationGranularityRecommended);
    at(granularity) = option == hipMemAllocationGranularityMinimum ? page_bytes() : kRecommendedGranularity;
  });
}

// The address is only a hint, as on ROCm.
hipError_t hipMemAddressReserve(void** address, size_t bytes, size_t alignment, void* hint, unsigned long long flags) {
  return api([&] {
    require(address && is_whole_pages(bytes) && !(alignment & (alignment - 1)) && flags == 0);
    alignment = std::max(alignment, page_bytes());
    const size_t room = sum(bytes, alignment - page_bytes());
    char* start = static_cast<char*>(mmap(hint, room, PROT_NONE, kUnbacked, -1, 0));
    require(start != MAP_FAILED, hipErrorOutOfMemory);
    char* aligned = reinterpret_cast<char*>(round_up(reinterpret_cast<size_t>(start), alignment));
    auto memory = std::make_shared<Allocation>(Origin::reserved, kAnyDevice, aligned, bytes);
    memory->owner = std::shared_ptr<void>(start, [room](void* pages) { munmap(pages, room); });
    list(memory);
    *address = aligned;
  });
}

hipError_t hipMemAddressFree(void* address, size_t bytes) {
  return api([&] {
    Memory memory = reservation_at(address);
    require(memory->begin == address && memory->size == bytes && memory->mappings.empty());
    release(memory);
  });
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* handle, size_t bytes, const hipMemAllocationProp* properties,
                        unsigned long long flags) {
  return api([&] {
    check_kind(at(properties));
    require(handle && is_whole_pages(bytes) && flags == 0);
    const bool on_device = properties->location.type == hipMemLocationTypeDevice;
    size_t& used = device_at(on_device ? properties->location.id : current_device).used_bytes;
    const bool exportable = properties->requestedHandleType == hipMemHandleTypePosixFileDescriptor;
    require(exportable || properties->requestedHandleType == hipMemHandleTypeNone, hipErrorNotSupported);
    require(bytes <= device_memory_bytes() - used, hipErrorOutOfMemory);
    auto physical = std::make_shared<Physical>();
    physical->properties = *properties;
    physical->size = bytes;
    if (exportable) {
      int file = physical->file = memfd_create("hip-physical", MFD_CLOEXEC | MFD_ALLOW_SEALING);
      require(file >= 0 && ftruncate(file, bytes) == 0 && fcntl(file, F_ADD_SEALS, kSeals) == 0, hipErrorOutOfMemory);
    }
    *handle = map_and_publish(physical);
    physical->charged = on_device;
    if (on_device) used += bytes;
  });
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle) {
  return api([&] {
    Physical& physical = lookup<Physical>(handle);
    if (--physical.references == 0) withdraw(physical);
  });
}

hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t* handle, void* address) {
  return api([&] {
    require(handle && reservation_at(address));
    auto physical = std::static_pointer_cast<Physical>(memory_holding(address, 1)->owner);
    if (physical->references++ == 0) publish(physical);
    *handle = handle_of(*physical);
  });
}

hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                                   hipMemGenericAllocationHandle_t handle) {
  return api([&] { at(properties) = lookup<Physical>(handle).properties; });
}

hipError_t hipMemMap(void* address, size_t bytes, size_t offset, hipMemGenericAllocationHandle_t handle,
                     unsigned long long flags) {
  return api([&] {
    Physical& physical = lookup<Physical>(handle);
    Memory reservation = reservation_at(address);
    require(is_whole_pages(bytes) && bytes <= physical.size && offset == 0 && flags == 0);
    require(reinterpret_cast<size_t>(address) % page_bytes() == 0 && bytes <= reservation->bytes_from(address));
    char* begin = static_cast<char*>(address);
    auto next = reservation->mappings.lower_bound(begin);
    require(!reservation->mapping_at(begin) && (next == reservation->mappings.end() || next->first >= begin + bytes));
    // With an old size of 0, mremap makes a second mapping of the same pages.
    require(mremap(physical.pages, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, address) != MAP_FAILED,
            hipErrorOutOfMemory);
    const hipMemLocation& location = physical.properties.location;
    int device = location.type == hipMemLocationTypeDevice ? location.id : current_device;
    auto mapping = std::make_shared<Allocation>(Origin::mapped, device, address, bytes);
    mapping->owner = share(physical);
    reservation->mappings[begin] = mapping;
  });
}

hipError_t hipMemUnmap(void* address, size_t bytes) {
  return api([&] {
    wait(queued_work());
    const std::vector<Memory> mappings = mappings_of(address, bytes);
    require(mmap(address, bytes, PROT_NONE, kUnbacked | MAP_FIXED, -1, 0) != MAP_FAILED, hipErrorOutOfMemory);
    for (const Memory& mapping : mappings) reservation_at(address)->mappings.erase(mapping->begin);
  });
}

// All devices share the host's page table, so the pages get the most that any of them may do.
hipError_t hipMemSetAccess(void* address, size_t bytes, const hipMemAccessDesc* list, size_t count) {
  return api([&] {
    require(list && count);
    for (size_t i = 0; i < count; ++i) {
      if (list[i].location.type != hipMemLocationTypeHost) device_of(list[i].location);
      require(list[i].flags <= hipMemAccessFlagsProtRead || list[i].flags == hipMemAccessFlagsProtReadWrite);
    }
    for (size_t i = 0; i < count; ++i) {
      if (list[i].flags != hipMemAccessFlagsProtReadWrite) wait(queued_work());  // a queued copy would crash
    }
    for (const Memory& mapping : mappings_of(address, bytes)) {
      for (size_t i = 0; i < count; ++i) {
        const bool is_host = list[i].location.type == hipMemLocationTypeHost;
        mapping->access[is_host ? hipCpuDeviceId : list[i].location.id] = list[i].flags;
      }
      static_assert(hipMemAccessFlagsProtRead == PROT_READ &&
                    hipMemAccessFlagsProtReadWrite == (PROT_READ | PROT_WRITE));
      require(mprotect(mapping->begin, mapping->size, mapping->widest_access()) == 0, hipErrorOutOfMemory);
    }
  });
}

hipError_t hipMemGetAccess(unsigned long long* flags, const hipMemLocation* location, void* address) {
  return api([&] {
    reservation_at(address);
    at(flags) = memory_holding(address, 1)->access[device_of(at(location))];
  });
}

hipError_t hipMemExportToShareableHandle(void* descriptor, hipMemGenericAllocationHandle_t handle,
                                         hipMemAllocationHandleType type, unsigned long long flags) {
  return api([&] {
    const Physical& physical = lookup<Physical>(handle);
    require(descriptor && type == hipMemHandleTypePosixFileDescriptor && physical.file >= 0 && flags == 0);
    int file = fcntl(physical.file, F_DUPFD_CLOEXEC, 1);  // 0 would be taken for a null handle when it is imported
    require(file >= 0, hipErrorOperatingSystem);
    *static_cast<int*>(descriptor) = file;
  });
}

// As on ROCm 7.1 and later, the argument is the descriptor's value and not its address.
hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t* handle, void* descriptor,
                                           hipMemAllocationHandleType type) {
  return api([&] {
    const size_t file = reinterpret_cast<size_t>(descriptor);
    require(handle && file && file <= INT32_MAX && type == hipMemHandleTypePosixFileDescriptor);
    struct stat status;
    require(fcntl(file, F_GET_SEALS) == kSeals && fstat(file, &status) == 0 && is_whole_pages(status.st_size));
    auto physical = std::make_shared<Physical>();
    physical->properties.type = hipMemAllocationTypePinned;
    physical->properties.requestedHandleType = type;
    physical->properties.location = {hipMemLocationTypeDevice, current_device};
    physical->size = status.st_size;
    physical->file = fcntl(file, F_DUPFD_CLOEXEC, 0);
    require(physical->file >= 0, hipErrorOperatingSystem);
    *handle = map_and_publish(physical);
  });
}
