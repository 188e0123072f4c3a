// How many blocks fit on a compute unit, by the limits that the device reports.
#include <algorithm>

#include "device.h"
#include "launch.h"

using namespace cpu;

int cpu::blocks_per_unit(const Function& function, size_t threads, size_t dynamic_shared_bytes) {
  if (threads > function.code().max_threads || dynamic_shared_bytes > kSharedBytes) return 0;
  size_t shared = std::max<size_t>(function.kernel->shared_bytes + dynamic_shared_bytes, 1);
  return std::min<size_t>(
      {kBlocksPerUnit, kThreadsPerUnit / round_up(threads, settings.warp_size), kSharedBytes / shared});
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, hipFunction_t function, int threads,
                                                                       size_t shared_bytes, unsigned flags) {
  return api([&] {
    require(threads > 0 && flags <= hipOccupancyDisableCachingOverride);
    at(blocks) = blocks_per_unit(lookup<Function>(function), threads, shared_bytes);
  });
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function, int threads,
                                                              size_t shared_bytes) {
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, 0);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                 size_t shared_bytes, unsigned flags) {
  needs_host_symbol(hipErrorInvalidDeviceFunction, "use hipModuleOccupancyMaxActiveBlocksPerMultiprocessor");
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, Handle{const_cast<void*>(function)},
                                                                     threads, shared_bytes, flags);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                        size_t shared_bytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, 0);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* threads, hipFunction_t handle,
                                                            size_t shared_bytes, int limit, unsigned flags) {
  return api([&] {
    require(blocks && limit >= 0 && flags <= hipOccupancyDisableCachingOverride);
    const Function& function = lookup<Function>(handle);
    int most = std::min<int>(limit ? limit : kMaxBlockThreads, function.code().max_threads);
    at(threads) = most < settings.warp_size ? most : most - most % settings.warp_size;
    *blocks = settings.cores * blocks_per_unit(function, *threads, shared_bytes);
  });
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* blocks, int* threads, hipFunction_t function,
                                                   size_t shared_bytes, int limit) {
  return hipModuleOccupancyMaxPotentialBlockSizeWithFlags(blocks, threads, function, shared_bytes, limit, 0);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int* blocks, int* threads, const void* function, size_t shared_bytes,
                                             int limit) {
  needs_host_symbol(hipErrorInvalidDeviceFunction, "use hipModuleOccupancyMaxPotentialBlockSize");
  return hipModuleOccupancyMaxPotentialBlockSize(blocks, threads, Handle{const_cast<void*>(function)}, shared_bytes,
                                                 limit);
}

hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* handle, int blocks, int threads) {
  needs_host_symbol(hipErrorInvalidDeviceFunction, "use hipFuncGetAttribute");
  return api([&] {
    const Function& function = lookup<Function>(handle);
    require(blocks > 0 && threads > 0 && blocks <= blocks_per_unit(function, threads, 0));
    at(bytes) = kSharedBytes / blocks - function.kernel->shared_bytes;
  });
}
