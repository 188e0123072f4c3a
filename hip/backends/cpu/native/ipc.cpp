// Memory and events for other processes: a handle names a memory file that its exporter holds open.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "device.h"
#include "event.h"

using namespace cpu;

namespace {

constexpr uint32_t kMemoryFormat = 0x48434d01, kEventFormat = 0x48434501;  // the last byte is the version

struct Ticket {
  uint32_t format;
  int process, file;
  uint64_t inode;  // tells the file from a later one with the same number
  uint64_t size;
};

bool map_file(Allocation& memory, int file) {
  return mmap(memory.begin, memory.pages->size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) !=
         MAP_FAILED;
}

// Moves the contents to a file, at the same address.
void make_shareable(Allocation& memory) {
  if (memory.shared_file >= 0) return;
  int file = memfd_create("hip-ipc", MFD_CLOEXEC);
  require(file >= 0, hipErrorOperatingSystem);
  size_t done = 0;
  for (ssize_t written = 1; written > 0 && done < memory.pages->size(); done += written) {
    written = std::max<ssize_t>(write(file, memory.begin + done, memory.pages->size() - done), 0);
  }
  if (done < memory.pages->size() || !map_file(memory, file)) {
    close(file);
    fail(hipErrorOutOfMemory);
  }
  memory.shared_file = file;
}

template <class IpcHandle>
IpcHandle handle_for(const Allocation& memory, uint32_t format) {
  struct stat status;
  require(fstat(memory.shared_file, &status) == 0, hipErrorOperatingSystem);
  Ticket ticket{};
  ticket.format = format;
  ticket.process = getpid();
  ticket.file = memory.shared_file;
  ticket.inode = status.st_ino;
  ticket.size = memory.size;
  IpcHandle handle{};
  memcpy(handle.reserved, &ticket, sizeof ticket);
  return handle;
}

Memory unlisted(size_t bytes) {
  auto memory = std::make_shared<Allocation>(Origin::imported, current_device, nullptr, bytes);
  memory->begin = memory->pages.emplace(bytes).begin();
  return memory;
}

Memory open_handle(const char* handle, uint32_t format) {
  Ticket ticket;
  memcpy(&ticket, handle, sizeof ticket);
  require(ticket.format == format && ticket.size);
  require(ticket.process != getpid(), hipErrorInvalidContext);
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/fd/%d", ticket.process, ticket.file);
  struct stat status;
  require(stat(path, &status) == 0 && status.st_ino == ticket.inode && status.st_nlink == 0);
  require(ticket.size <= uint64_t(status.st_size));
  Memory memory = unlisted(ticket.size);
  memory->shared_file = open(path, O_RDWR | O_CLOEXEC);
  require(memory->shared_file >= 0 && map_file(*memory, memory->shared_file), hipErrorMapFailed);
  return memory;
}

}  // namespace

Memory cpu::make_shared_counts() {
  Memory memory = unlisted(sizeof(SharedCounts));
  make_shareable(*memory);
  return memory;
}

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* pointer) {
  return api([&] {
    Memory memory = freeable(pointer);
    require(handle && memory->origin == Origin::device);
    if (memory->shared_file < 0) wait(queued_work());
    make_shareable(*memory);
    *handle = handle_for<hipIpcMemHandle_t>(*memory, kMemoryFormat);
  });
}

hipError_t hipIpcOpenMemHandle(void** pointer, hipIpcMemHandle_t handle, unsigned flags) {
  return api([&] {
    require(pointer && flags == hipIpcMemLazyEnablePeerAccess);
    Memory memory = open_handle(handle.reserved, kMemoryFormat);
    list(memory);
    *pointer = memory->begin;
  });
}

hipError_t hipIpcCloseMemHandle(void* pointer) {
  return api([&] {
    Memory memory = find_memory(pointer);
    require(memory && memory->begin == pointer && memory->origin == Origin::imported);
    release(memory);
  });
}

hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t* handle, hipEvent_t event) {
  return api([&] {
    const Memory& counts = lookup<Event>(event).shared;
    require(counts.get(), hipErrorInvalidConfiguration);
    at(handle) = handle_for<hipIpcEventHandle_t>(*counts, kEventFormat);
  });
}

hipError_t hipIpcOpenEventHandle(hipEvent_t* event, hipIpcEventHandle_t handle) {
  return api([&] {
    require(event);
    auto made = std::make_shared<Event>(current_device, hipEventInterprocess | hipEventDisableTiming);
    made->shared = open_handle(handle.reserved, kEventFormat);
    *event = publish(made);
  });
}
