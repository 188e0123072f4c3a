#include "memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "device.h"
#include "stream.h"

namespace cpu {
namespace {

constexpr size_t kHugePageBytes = 2 << 20;
auto& table = immortal<std::map<const char*, Memory>>();
// What has been freed, but is kept for the work that was queued before.
auto& retired = immortal<std::map<const char*, const Allocation*>>();
uint64_t last_id = 0;

void allocate_into(void** pointer, Origin origin, size_t bytes, unsigned flags) {
  at(pointer) = nullptr;
  refuse_during_capture();
  if (bytes == 0) return;
  Memory memory = allocate(origin, bytes, current_device);
  memory->flags = flags;
  *pointer = memory->begin;
}

void allocate_rows(void** pointer, size_t* pitch, hipExtent extent) {
  require(pitch);
  size_t row = round_up(extent.width, kPitchAlignment);
  allocate_into(pointer, Origin::device, product(row, product(extent.height, extent.depth)), 0);
  *pitch = row;
}

// Python's collector may free from inside a host function, which cannot wait.
void release_after_work(const Memory& memory) {
  refuse_during_capture();
  release(memory);
  if (can_wait()) wait(queued_work(memory->device));
}

Memory starting_at(const void* address, Origin origin, hipError_t status) {
  Memory memory = find_memory(address);
  require(memory && memory->begin == address && memory->origin == origin, status);
  return memory;
}

Memory host_memory(const void* address) {
  Memory memory = memory_holding(address, 1);
  require(memory->is_host());
  return memory;
}

}  // namespace

Allocation::Allocation(Origin origin, int device, void* begin, size_t size)
    : origin(origin), device(device), begin(static_cast<char*>(begin)), size(size), id(++last_id) {}

Allocation::~Allocation() {
  if (shared_file >= 0) close(shared_file);
  if (auto found = retired.find(begin); found != retired.end() && found->second == this) retired.erase(found);
}

size_t Allocation::bytes_from(const void* address) const {
  size_t offset = static_cast<const char*>(address) - begin;
  return offset < size ? size - offset : 0;
}

Memory Allocation::mapping_at(const void* address) const {
  auto after = mappings.upper_bound(static_cast<const char*>(address));
  if (after == mappings.begin() || !std::prev(after)->second->bytes_from(address)) return nullptr;
  return std::prev(after)->second;
}

int Allocation::widest_access() const {
  int widest = hipMemAccessFlagsProtNone;
  for (const auto& [device, flags] : access) widest |= flags;
  return widest;
}

size_t Allocation::usable_bytes(const void* address, hipMemAccessFlags wanted, size_t enough) const {
  if (origin != Origin::reserved) return writable || wanted == hipMemAccessFlagsProtRead ? bytes_from(address) : 0;
  size_t bytes = 0;
  while (bytes < enough) {
    const char* next = static_cast<const char*>(address) + bytes;
    Memory mapping = mapping_at(next);
    if (!mapping || (mapping->widest_access() & wanted) != wanted) break;
    bytes += mapping->bytes_from(next);
  }
  return bytes;
}

Memory allocate(Origin origin, size_t bytes, int device) {
  auto memory = std::make_shared<Allocation>(origin, device, nullptr, bytes);
  size_t& used = device_at(device).used_bytes;
  memory->charged = origin == Origin::device || origin == Origin::array;
  require(bytes <= (memory->charged ? device_memory_bytes() - used : device_memory_bytes() * settings.devices),
          hipErrorOutOfMemory);
  memory->begin = memory->pages.emplace(bytes).begin();
  if (bytes >= 2 * kHugePageBytes) madvise(memory->begin, bytes, MADV_HUGEPAGE);
  list(memory);
  if (memory->charged) used += bytes;
  return memory;
}

void list(const Memory& memory) { table[memory->begin] = memory; }

void charge(Allocation& allocation, std::shared_ptr<Usage> usage) {
  usage->current += allocation.size;
  usage->high = std::max(usage->high, usage->current);
  allocation.usage = std::move(usage);
}

void release(Memory memory) {
  memory->live = false;
  if (auto usage = std::move(memory->usage)) usage->current -= memory->size;
  if (memory->in_graph) return;
  auto listed = table.find(memory->begin);
  if (listed == table.end() || listed->second != memory) return;
  table.erase(listed);
  if (memory->charged) device_at(memory->device).used_bytes -= memory->size;
  retired[memory->begin] = memory.get();
  keep_for_queued_work(memory);
}

void free_all(int device) {
  for (auto next = table.begin(); next != table.end();) {
    Memory memory = next++->second;
    if (memory->device == device) release(memory);
  }
}

Memory find_memory(const void* address) {
  auto* wanted = static_cast<const char*>(address);
  auto after = table.upper_bound(wanted);
  if (after == table.begin()) return nullptr;
  const Memory& memory = std::prev(after)->second;
  size_t reach = memory->pages ? memory->pages->size() + page_bytes() : memory->size;
  return size_t(wanted - memory->begin) < reach ? memory : nullptr;
}

Memory memory_at(const void* address) {
  Memory memory = find_memory(address);
  if (memory && memory->origin == Origin::reserved) return memory->mapping_at(address);
  return memory && memory->bytes_from(address) ? memory : nullptr;
}

Memory memory_holding(const void* address, size_t bytes, hipError_t status) {
  Memory memory = memory_at(address);
  require(memory && bytes <= memory->bytes_from(address), status);
  return memory;
}

std::vector<Extent> live_memory() {
  std::vector<Extent> extents;
  for (const auto& [begin, memory] : table) {
    if (memory->live) extents.push_back({begin, memory->size});
  }
  return extents;
}

Memory freeable(const void* address) {
  Memory memory = find_memory(address);
  require(memory && memory->begin == address && memory->origin <= Origin::pinned);
  return memory;
}

}  // namespace cpu

using namespace cpu;

size_t hipCpuAccessibleBytes(const void* address) {
  size_t bytes = 0;
  api([&] {
    const Allocation* memory = find_memory(address).get();
    auto after = retired.upper_bound(static_cast<const char*>(address));
    if (!memory && is_stream_thread() && after != retired.begin()) memory = std::prev(after)->second;
    if (memory) bytes = memory->usable_bytes(address, hipMemAccessFlagsProtRead);
  });
  return bytes;
}

hipError_t hipMalloc(void** pointer, size_t bytes) { return hipExtMallocWithFlags(pointer, bytes, 0); }

hipError_t hipExtMallocWithFlags(void** pointer, size_t bytes, unsigned flags) {
  return api([&] {
    require(flags <= hipDeviceMallocContiguous && (flags != hipMallocSignalMemory || bytes == 8));
    allocate_into(pointer, Origin::device, bytes, flags);
  });
}

hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return api([&] {
    require(flags == hipMemAttachGlobal || flags == hipMemAttachHost);
    require_on_rocm(bytes, hipErrorInvalidValue, "the size is 0");
    allocate_into(pointer, Origin::managed, bytes, flags);
  });
}

hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned flags) {
  return api([&] {
    const unsigned coherence = hipHostMallocCoherent | hipHostMallocNonCoherent;
    const unsigned others = hipHostMallocPortable | hipHostMallocMapped | hipHostMallocWriteCombined |
                            hipHostMallocUncached | hipHostMallocNumaUser;
    require(!(flags & ~(coherence | others)) && (flags & coherence) != coherence);
    allocate_into(pointer, Origin::pinned, bytes, flags);
  });
}

hipError_t hipHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  require_on_rocm(!(flags & (hipHostMallocCoherent | hipHostMallocNonCoherent | hipHostMallocNumaUser)),
                  hipErrorInvalidValue, "only hipHostMalloc takes these flags");
  return hipHostMalloc(pointer, bytes, flags);
}

hipError_t hipMallocHost(void** pointer, size_t bytes) { return hipHostMalloc(pointer, bytes, 0); }
hipError_t hipMemAllocHost(void** pointer, size_t bytes) { return hipHostMalloc(pointer, bytes, 0); }

hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api([&] { allocate_rows(pointer, pitch, {width, height, 1}); });
}

hipError_t hipMemAllocPitch(hipDeviceptr_t* pointer, size_t* pitch, size_t width, size_t height, unsigned element) {
  return api([&] {
    require(element == 4 || element == 8 || element == 16);
    require_on_rocm(width && height, hipErrorInvalidValue, "the size is 0");
    allocate_rows(pointer, pitch, {width, height, 1});
  });
}

hipError_t hipMalloc3D(hipPitchedPtr* pitched, hipExtent extent) {
  return api([&] {
    at(pitched) = {nullptr, 0, extent.width, extent.height};
    allocate_rows(&pitched->ptr, &pitched->pitch, extent);
  });
}

hipError_t hipFree(void* pointer) {
  return api([&] {
    if (!pointer) return;
    Memory memory = freeable(pointer);
    require(memory->live);
    release_after_work(memory);
  });
}

hipError_t hipHostFree(void* pointer) {
  return api([&] {
    if (pointer) release_after_work(starting_at(pointer, Origin::pinned, hipErrorInvalidValue));
  });
}

hipError_t hipFreeHost(void* pointer) { return hipHostFree(pointer); }

hipError_t hipHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return api([&] {
    require(pointer && bytes && !(flags & ~(0xFu | hipExtHostRegisterUncached)));
    unsafe_in_capture_on_rocm();
    auto* end = reinterpret_cast<const char*>(sum(reinterpret_cast<size_t>(pointer), bytes));
    auto next = table.lower_bound(static_cast<const char*>(pointer));
    require(!find_memory(pointer) && (next == table.end() || next->first >= end), hipErrorHostMemoryAlreadyRegistered);
    require(is_mapped(pointer, bytes));
    auto memory = std::make_shared<Allocation>(Origin::registered, current_device, pointer, bytes);
    memory->flags = flags;
    list(memory);
  });
}

hipError_t hipHostUnregister(void* pointer) {
  return api([&] {
    require(pointer);
    unsafe_in_capture_on_rocm();
    release(starting_at(pointer, Origin::registered, hipErrorHostMemoryNotRegistered));
    // The owner may free it next, and any device may be using it.
    if (can_wait()) wait(queued_work());
  });
}

hipError_t hipHostGetDevicePointer(void** device_pointer, void* pointer, unsigned flags) {
  return api([&] {
    require(flags == 0 && host_memory(pointer));
    at(device_pointer) = pointer;
  });
}

hipError_t hipHostGetFlags(unsigned* flags, void* pointer) {
  return api([&] {
    require_on_rocm(host_memory(pointer)->origin == Origin::pinned, hipErrorInvalidValue,
                    "the memory was registered, not allocated");
    at(flags) = host_memory(pointer)->flags;
  });
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  return api([&] {
    set_if_asked(free, device_memory_bytes() - device_at(current_device).used_bytes);
    set_if_asked(total, device_memory_bytes());
  });
}
