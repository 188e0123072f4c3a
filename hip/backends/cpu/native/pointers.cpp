// Questions about an address, and advice about managed memory.
#include <functional>

#include "device.h"
#include "memory.h"
#include "stream.h"

using namespace cpu;

namespace {

hipMemoryType type_of(const Allocation& memory) {
  if (memory.origin == Origin::managed) return hipMemoryTypeManaged;
  return memory.is_host() ? hipMemoryTypeHost : hipMemoryTypeDevice;
}

template <class T>
void store(void* data, T value) {
  require(data);
  memcpy(data, &value, sizeof value);
}

void get_attribute(void* data, hipPointer_attribute attribute, void* pointer) {
  const Allocation& memory = *memory_holding(pointer, 1);
  switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_CONTEXT: return store(data, primary_context(memory.device));
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
      if (memory.origin == Origin::managed)
        rocm_would("give hipMemoryTypeHost for managed memory; use hipPointerGetAttributes");
      return store(data, type_of(memory));
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: return store(data, pointer);
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
      require(type_of(memory) != hipMemoryTypeDevice);
      return store(data, pointer);
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS: return store(data, memory.sync_memops);
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID: return store<uint32_t>(data, memory.id);
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED: return store(data, memory.origin == Origin::managed);
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return store(data, memory.device);
    case HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE:
      if (memory.pool) rocm_would("say that memory from a pool cannot be shared by an IPC handle");
      return store(data, memory.origin == Origin::device);
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: return store(data, memory.begin);
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE: return store(data, memory.size);
    case HIP_POINTER_ATTRIBUTE_MAPPED: return store(data, true);
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      rocm_would("give 0 for ACCESS_FLAGS");
      return store(data, hipMemAccessFlagsProtReadWrite);
    case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      require_on_rocm(false, hipErrorNotSupported, "it lacks the attribute MEMPOOL_HANDLE");
      return store(data, memory.pool);
    case HIP_POINTER_ATTRIBUTE_P2P_TOKENS:
    case HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: fail(hipErrorNotSupported);
  }
  fail(hipErrorInvalidValue);
}

// Visits the advice of the whole pages that the range touches, in runs that are alike.
void each_advice(const void* pointer, size_t bytes, const std::function<void(Advice&)>& visit) {
  Allocation& memory = *memory_holding(pointer, bytes);
  require(bytes && memory.origin == Origin::managed);
  size_t offset = static_cast<const char*>(pointer) - memory.begin;
  memory.advice.try_emplace(0);
  auto split = [&](size_t at) {
    return memory.advice.try_emplace(at, std::prev(memory.advice.upper_bound(at))->second).first;
  };
  auto end = split(round_up(offset + bytes, page_bytes()));
  for (auto run = split(offset - offset % page_bytes()); run != end; ++run) visit(run->second);
}

int device_or_host(int device) { return device == hipCpuDeviceId ? device : valid_device(device); }

int ordinal_of(hipMemLocation location) {
  if (location.type == hipMemLocationTypeDevice) return location.id < 0 ? hipInvalidDeviceId : location.id;
  return location.type >= hipMemLocationTypeHost ? hipCpuDeviceId : hipInvalidDeviceId;
}

void set_accessed_by(Advice& advice, int device, bool accessed) {
  if (device_or_host(device) == hipCpuDeviceId) {
    advice.accessed_by_host = accessed;
  } else {
    advice.accessed_by = (advice.accessed_by & ~(uint64_t{1} << device)) | uint64_t{accessed} << device;
  }
}

void advise(Advice& advice, hipMemoryAdvise what, int device) {
  switch (what) {
    case hipMemAdviseSetReadMostly:
    case hipMemAdviseUnsetReadMostly: advice.read_mostly = what == hipMemAdviseSetReadMostly; return;
    case hipMemAdviseSetCoarseGrain:
    case hipMemAdviseUnsetCoarseGrain: advice.coarse = what == hipMemAdviseSetCoarseGrain; return;
    case hipMemAdviseSetAccessedBy:
    case hipMemAdviseUnsetAccessedBy: return set_accessed_by(advice, device, what == hipMemAdviseSetAccessedBy);
    case hipMemAdviseSetPreferredLocation: advice.preferred = device_or_host(device); return;
    case hipMemAdviseUnsetPreferredLocation: advice.preferred = hipInvalidDeviceId; return;
  }
  fail(hipErrorInvalidValue);
}

void get_range_attribute(void* data, size_t data_size, hipMemRangeAttribute attribute, const void* pointer,
                         size_t bytes) {
  std::optional<Advice> common;
  bool any_coarse = false;
  each_advice(pointer, bytes, [&](Advice& advice) {
    if (!common) common = advice;
    any_coarse |= advice.coarse;
    common->coarse &= advice.coarse;
    common->read_mostly &= advice.read_mostly;
    common->accessed_by &= advice.accessed_by;
    common->accessed_by_host &= advice.accessed_by_host;
    if (common->preferred != advice.preferred) common->preferred = hipInvalidDeviceId;
    if (common->prefetched != advice.prefetched) common->prefetched = hipInvalidDeviceId;
  });
  require(data_size == 4 || (attribute == hipMemRangeAttributeAccessedBy && data_size && data_size % 4 == 0));
  switch (attribute) {
    case hipMemRangeAttributeReadMostly: return store<int>(data, common->read_mostly);
    case hipMemRangeAttributePreferredLocation: return store(data, common->preferred);
    case hipMemRangeAttributeLastPrefetchLocation: return store(data, common->prefetched);
    case hipMemRangeAttributeCoherencyMode:
      if (common->coarse != any_coarse) return store(data, hipMemRangeCoherencyModeIndeterminate);
      return store(data, any_coarse ? hipMemRangeCoherencyModeCoarseGrain : hipMemRangeCoherencyModeFineGrain);
    case hipMemRangeAttributeAccessedBy: {
      require(data);
      std::vector<int> devices;
      for (int device = 0; device < settings.devices; ++device) {
        if (common->accessed_by >> device & 1) devices.push_back(device);
      }
      if (common->accessed_by_host) devices.push_back(hipCpuDeviceId);
      devices.resize(data_size / 4, hipInvalidDeviceId);
      memcpy(data, devices.data(), data_size);
      return;
    }
  }
  fail(hipErrorInvalidValue);
}

}  // namespace

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return api([&] {
    at(attributes) = {hipMemoryTypeUnregistered, hipInvalidDeviceId, nullptr, nullptr, 0, 0};
    Memory memory = memory_at(pointer);
    if (!memory) return;
    hipMemoryType type = type_of(*memory);
    void* address = const_cast<void*>(pointer);
    void* on_host = type == hipMemoryTypeDevice ? nullptr : address;
    *attributes = {type, memory->device, address, on_host, type == hipMemoryTypeManaged, memory->flags};
  });
}

hipError_t hipPointerGetAttribute(void* data, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
  return api([&] { get_attribute(data, attribute, pointer); });
}

hipError_t hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute* attributes, void** data,
                                      hipDeviceptr_t pointer) {
  return api([&] {
    require(count && attributes && data);
    for (unsigned i = 0; i < count; ++i) {
      if (attributes[i] == HIP_POINTER_ATTRIBUTE_HOST_POINTER &&
          type_of(*memory_holding(pointer, 1)) == hipMemoryTypeDevice) {
        store<void*>(data[i], nullptr);
      } else {
        get_attribute(data[i], attributes[i], pointer);
      }
    }
  });
}

hipError_t hipPointerSetAttribute(const void* value, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
  return api([&] {
    require(attribute == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    memory_holding(pointer, 1, hipErrorInvalidDevicePointer)->sync_memops = at(static_cast<const char*>(value));
  });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* size, hipDeviceptr_t pointer) {
  return api([&] {
    Memory memory = memory_holding(pointer, 1, hipErrorNotFound);
    if (memory->origin == Origin::registered) rocm_would("give a null base address for registered memory");
    set_if_asked(base, memory->begin);
    set_if_asked(size, memory->size);
  });
}

hipError_t hipMemPtrGetInfo(void* pointer, size_t* size) {
  return api([&] { at(size) = pointer ? memory_holding(pointer, 1)->size : 0; });
}

hipError_t hipMemAdvise(const void* pointer, size_t bytes, hipMemoryAdvise what, int device) {
  return api([&] {
    unsafe_in_capture_on_rocm();
    each_advice(pointer, bytes, [&](Advice& advice) { advise(advice, what, device); });
  });
}

hipError_t hipMemAdvise_v2(const void* pointer, size_t bytes, hipMemoryAdvise what, hipMemLocation location) {
  return hipMemAdvise(pointer, bytes, what, ordinal_of(location));
}

hipError_t hipMemPrefetchAsync(const void* pointer, size_t bytes, int device, hipStream_t stream) {
  return api([&] {
    stream_of(stream);
    unsafe_in_capture_on_rocm();
    each_advice(pointer, bytes, [&](Advice& advice) { advice.prefetched = device_or_host(device); });
  });
}

hipError_t hipMemPrefetchAsync_v2(const void* pointer, size_t bytes, hipMemLocation location, unsigned flags,
                                  hipStream_t stream) {
  if (flags) return api([] { fail(hipErrorInvalidValue); });
  return hipMemPrefetchAsync(pointer, bytes, ordinal_of(location), stream);
}

hipError_t hipMemRangeGetAttribute(void* data, size_t data_size, hipMemRangeAttribute attribute, const void* pointer,
                                   size_t bytes) {
  return api([&] { get_range_attribute(data, data_size, attribute, pointer, bytes); });
}

hipError_t hipMemRangeGetAttributes(void** data, size_t* data_sizes, hipMemRangeAttribute* attributes, size_t count,
                                    const void* pointer, size_t bytes) {
  return api([&] {
    require(count && data && data_sizes && attributes);
    for (size_t i = 0; i < count; ++i) get_range_attribute(data[i], data_sizes[i], attributes[i], pointer, bytes);
  });
}

// Every stream can reach managed memory already.
hipError_t hipStreamAttachMemAsync(hipStream_t stream, void* pointer, size_t bytes, unsigned flags) {
  return api([&] {
    stream_of(stream);
    require(flags == hipMemAttachGlobal || flags == hipMemAttachHost || flags == hipMemAttachSingle);
    Memory memory = memory_holding(pointer, bytes);
    require(memory->origin == Origin::managed);
    require_on_rocm(stream || flags != hipMemAttachSingle, hipErrorInvalidValue, "hipMemAttachSingle needs a stream");
    require_on_rocm(!bytes || bytes == memory->size, hipErrorInvalidValue, "the length must be 0 or the whole size");
  });
}
