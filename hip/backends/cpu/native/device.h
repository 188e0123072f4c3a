// The devices: their fixed limits, and what each one remembers.
#pragma once

#include <array>

#include "../include/hip_cpu/abi.h"
#include "call.h"

namespace cpu {

constexpr int kMaxDevices = 64;
constexpr int kMaxGridX = 2147483647;
constexpr int kMaxGridYZ = 65536;
constexpr int kThreadsPerUnit = 2048;
constexpr int kBlocksPerUnit = 16;
constexpr size_t kPitchAlignment = 256;
constexpr size_t kThreadStackBytes = 512 << 10;
using __hip::kMaxBlockThreads;
using __hip::kSharedBytes;

struct Settings {
  int devices = 1;
  int warp_size = 64;
  int cores = 1;  // a core is a compute unit
};
extern Settings settings;

// What a reset restores.
struct DeviceOptions {
  unsigned flags = 0;
  hipFuncCache_t cache = hipFuncCachePreferNone;
  hipSharedMemConfig banks = hipSharedMemBankSizeFourByte;
  std::array<size_t, 3> limits = {1024, 1 << 20, 8 << 20};  // by hipLimit_t
  uint64_t peers = 0;
  hipMemPool_t pool = nullptr;      // null for the default one
  hipError_t failure = hipSuccess;  // of queued work, until a synchronisation reports it
  Explanation explanation;
};

struct Device : DeviceOptions {
  size_t used_bytes = 0;
  hipMemPool_t default_pool = nullptr;
  hipCtx_t primary_context = nullptr;
  unsigned primary_users = 0;
};

int valid_device(int ordinal, hipError_t status = hipErrorInvalidDevice);
Device& device_at(int ordinal);
size_t device_memory_bytes();
extern thread_local int current_device;

void reset_device(int ordinal);
hipCtx_t primary_context(int ordinal);

}  // namespace cpu
