// Stream-ordered memory. A pool only keeps accounts: what is freed goes back to the system at once.
#include "pools.h"

#include "device.h"

using namespace cpu;

namespace {

struct Pool : Object {
  static constexpr hipError_t unknown = hipErrorInvalidValue;

  Pool(int ordinal, size_t limit) : ordinal(ordinal), limit(limit) { access[ordinal] = hipMemAccessFlagsProtReadWrite; }

  int ordinal;
  size_t limit;  // 0 for none
  std::shared_ptr<Usage> usage = std::make_shared<Usage>();
  uint64_t release_threshold = 0;
  std::map<hipMemPoolAttr, int> reuse_disabled;
  std::array<hipMemAccessFlags, kMaxDevices> access{};
};

int device_of(const hipMemLocation& location) {
  require(location.type == hipMemLocationTypeDevice);
  return valid_device(location.id, hipErrorInvalidValue);
}

hipMemPool_t default_pool(int device) {
  hipMemPool_t& pool = device_at(device).default_pool;
  if (!pool) pool = publish(std::make_shared<Pool>(device, 0));
  return pool;
}

hipMemPool_t current_pool(int device) { return device_at(device).pool ? device_at(device).pool : default_pool(device); }

const std::shared_ptr<Usage>& graph_usage(int device) {
  static auto& usages = immortal<std::array<std::shared_ptr<Usage>, kMaxDevices>>();
  auto& usage = usages[valid_device(device)];
  if (!usage) usage = std::make_shared<Usage>();
  return usage;
}

bool is_reuse_policy(hipMemPoolAttr attribute) {
  return attribute >= hipMemPoolReuseFollowEventDependencies && attribute <= hipMemPoolReuseAllowInternalDependencies;
}

uint64_t& number_at(void* value) { return at(static_cast<uint64_t*>(value)); }

void reset_high(Usage& usage, void* value) {
  require(number_at(value) == 0);
  usage.high = usage.current;
}

void allocate_async(void** pointer, size_t bytes, hipMemPool_t handle, Stream& stream) {
  at(pointer) = nullptr;
  Pool& pool = lookup<Pool>(handle);
  if (bytes == 0) return;
  if (stream.capture) {
    hipMemAllocNodeParams params{};
    params.poolProps.allocType = hipMemAllocationTypePinned;
    params.poolProps.location = {hipMemLocationTypeDevice, pool.ordinal};
    params.bytesize = bytes;
    auto step = std::make_shared<Allocate>(params);
    stream.submit(step);
    *pointer = step->memory->begin;
    return;
  }
  unsafe_in_capture_on_rocm();
  require(!pool.limit || bytes <= pool.limit - pool.usage->current, hipErrorOutOfMemory);
  Memory memory = allocate(Origin::device, bytes, pool.ordinal);
  memory->pool = handle;
  charge(*memory, pool.usage);
  *pointer = memory->begin;
}

}  // namespace

Allocate::Allocate(const hipMemAllocNodeParams& given) : Operation(hipGraphNodeTypeMemAlloc), params(given) {
  require(given.bytesize && given.poolProps.allocType == hipMemAllocationTypePinned);
  require(given.accessDescCount <= kMaxDevices && (given.accessDescs || !given.accessDescCount));
  access.assign(given.accessDescs, given.accessDescs + given.accessDescCount);
  memory = allocate(Origin::device, given.bytesize, device_of(given.poolProps.location));
  memory->live = false;
  memory->in_graph = true;
  params.accessDescs = access.data();
  params.dptr = memory->begin;
}

// Memory that a launch left allocated outlives the graph, until hipFree.
Allocate::~Allocate() {
  memory->in_graph = false;
  if (!memory->live) release(memory);
}

void Allocate::issue(Stream&) {
  require(!memory->live);
  memory->live = true;
  charge(*memory, graph_usage(memory->device));
}

Free::Free(void* address) : Operation(hipGraphNodeTypeMemFree), memory(freeable(address)) {}

void Free::issue(Stream&) {
  require(memory->live);
  release(memory);
}

hipError_t hipMallocAsync(void** pointer, size_t bytes, hipStream_t stream) {
  return api([&] {
    Stream& found = stream_of(stream);
    allocate_async(pointer, bytes, current_pool(found.device), found);
  });
}

hipError_t hipMallocFromPoolAsync(void** pointer, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  return api([&] { allocate_async(pointer, bytes, pool, stream_of(stream)); });
}

hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  return api([&] {
    Stream& found = stream_of(stream);
    if (!pointer) return;
    require(!found.capture || freeable(pointer)->in_graph);
    found.submit(std::make_shared<Free>(pointer));
  });
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int device) {
  return api([&] { at(pool) = default_pool(device); });
}
hipError_t hipDeviceGetMemPool(hipMemPool_t* pool, int device) {
  return api([&] { at(pool) = current_pool(valid_device(device, hipErrorInvalidValue)); });
}

hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool) {
  return api([&] {
    require(lookup<Pool>(pool).ordinal == valid_device(device), hipErrorInvalidDevice);
    device_at(device).pool = pool;
  });
}

hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* properties) {
  return api([&] {
    require(pool && at(properties).allocType == hipMemAllocationTypePinned);
    require(properties->handleTypes == hipMemHandleTypeNone, hipErrorNotSupported);
    *pool = publish(std::make_shared<Pool>(device_of(properties->location), properties->maxSize));
  });
}

hipError_t hipMemPoolDestroy(hipMemPool_t handle) {
  return api([&] {
    Pool& pool = lookup<Pool>(handle);
    Device& device = device_at(pool.ordinal);
    require(handle != device.default_pool);
    if (device.pool == handle) device.pool = nullptr;
    withdraw(pool);
  });
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t) {
  return api([&] { lookup<Pool>(pool); });
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void* value) {
  return api([&] {
    Pool& pool = lookup<Pool>(handle);
    if (is_reuse_policy(attribute)) {
      at(static_cast<int*>(value)) = !pool.reuse_disabled[attribute];
    } else if (attribute == hipMemPoolAttrReleaseThreshold) {
      number_at(value) = pool.release_threshold;
    } else if (attribute == hipMemPoolAttrReservedMemCurrent || attribute == hipMemPoolAttrUsedMemCurrent) {
      number_at(value) = pool.usage->current;
    } else {
      require(attribute == hipMemPoolAttrReservedMemHigh || attribute == hipMemPoolAttrUsedMemHigh);
      number_at(value) = pool.usage->high;
    }
  });
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void* value) {
  return api([&] {
    Pool& pool = lookup<Pool>(handle);
    if (is_reuse_policy(attribute)) {
      pool.reuse_disabled[attribute] = !at(static_cast<int*>(value));
    } else if (attribute == hipMemPoolAttrReleaseThreshold) {
      pool.release_threshold = number_at(value);
    } else {
      require(attribute == hipMemPoolAttrReservedMemHigh || attribute == hipMemPoolAttrUsedMemHigh);
      reset_high(*pool.usage, value);
    }
  });
}

hipError_t hipMemPoolSetAccess(hipMemPool_t handle, const hipMemAccessDesc* list, size_t count) {
  return api([&] {
    Pool& pool = lookup<Pool>(handle);
    require(list && count <= size_t(settings.devices));
    auto access = pool.access;
    for (size_t i = 0; i < count; ++i) access[device_of(list[i].location)] = list[i].flags;
    require(access[pool.ordinal] == hipMemAccessFlagsProtReadWrite, hipErrorInvalidDevice);
    pool.access = access;
  });
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags* flags, hipMemPool_t pool, hipMemLocation* location) {
  return api([&] { at(flags) = lookup<Pool>(pool).access[device_of(at(location))]; });
}

hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute, void* value) {
  return api([&] {
    require(attribute <= hipGraphMemAttrReservedMemHigh);
    bool high = attribute == hipGraphMemAttrUsedMemHigh || attribute == hipGraphMemAttrReservedMemHigh;
    number_at(value) = high ? graph_usage(device)->high : graph_usage(device)->current;
  });
}

hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute, void* value) {
  return api([&] {
    require(attribute == hipGraphMemAttrUsedMemHigh || attribute == hipGraphMemAttrReservedMemHigh);
    reset_high(*graph_usage(device), value);
  });
}

hipError_t hipDeviceGraphMemTrim(int device) {
  return api([&] { valid_device(device); });
}
