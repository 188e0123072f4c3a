// The table of all memory that a device may use.
#pragma once

#include <map>
#include <optional>

#include "handles.h"
#include "pages.h"

namespace cpu {

enum class Origin { device, managed, pinned, registered, variable, array, imported, reserved, mapped };

struct Usage {
  uint64_t current = 0, high = 0;
};

// What a range of managed memory has been told. It moves no page, as there is only one memory.
struct Advice {
  bool read_mostly = false, coarse = false;
  int preferred = hipInvalidDeviceId, prefetched = hipInvalidDeviceId;
  uint64_t accessed_by = 0;
  bool accessed_by_host = false;
};

struct Allocation {
  Allocation(Origin origin, int device, void* begin, size_t size);
  ~Allocation();

  bool is_host() const { return origin == Origin::pinned || origin == Origin::registered; }
  size_t bytes_from(const void* address) const;

  // Of a reserved address range, only what is mapped can be used, and only as hipMemSetAccess allows.
  std::shared_ptr<Allocation> mapping_at(const void* address) const;
  int widest_access() const;
  size_t usable_bytes(const void* address, hipMemAccessFlags wanted, size_t enough = SIZE_MAX) const;

  Origin origin;
  int device;
  char* begin;
  size_t size;
  uint64_t id;
  unsigned flags = 0;
  bool live = true;  // a graph's memory is listed for as long as its node exists, but is live only between two nodes
  bool in_graph = false;
  bool sync_memops = false;
  bool writable = true;
  bool charged = false;  // to the device's free memory
  int shared_file = -1;
  hipMemPool_t pool = nullptr;
  std::shared_ptr<Usage> usage;                                 // of its pool, or of the device's graphs
  std::map<size_t, Advice> advice;                              // by the offset from which it holds
  std::optional<Pages> pages;                                   // where the memory is the runtime's own
  std::shared_ptr<void> owner;                                  // where it is a module's, or virtual memory
  std::map<const char*, std::shared_ptr<Allocation>> mappings;  // of a reserved range
  std::map<int, hipMemAccessFlags> access;                      // of a mapping, by device
};

using Memory = std::shared_ptr<Allocation>;

Memory allocate(Origin origin, size_t bytes, int device);
void list(const Memory& memory);
void charge(Allocation& allocation, std::shared_ptr<Usage> usage);

// Ends its life. Its pages stay until the work that is already queued has ended.
void release(Memory memory);
void free_all(int device);

// Null for pageable memory. An address just past the end still finds it, where nothing else can be there.
Memory find_memory(const void* address);

// Null unless the address lies in an allocation. In a reserved range, that is the mapping.
Memory memory_at(const void* address);

// Fails unless the whole range lies in one allocation.
Memory memory_holding(const void* address, size_t bytes, hipError_t status = hipErrorInvalidValue);

// In the order of their addresses.
std::vector<Extent> live_memory();

// Fails unless hipFree may take the address.
Memory freeable(const void* address);

}  // namespace cpu
