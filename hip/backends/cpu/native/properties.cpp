// What a device says about itself.
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "device.h"

using namespace cpu;

namespace {

constexpr int kClockKilohertz = 1000000;  // a kernel's clock() counts nanoseconds

constexpr hipDeviceAttribute_t kLackingOnRocm[] = {
    hipDeviceAttributeLuid,
    hipDeviceAttributeMaxSurface1DLayered,
    hipDeviceAttributeMaxSurface2D,
    hipDeviceAttributeMaxSurface2DLayered,
    hipDeviceAttributeMaxSurface3D,
    hipDeviceAttributeMaxSurfaceCubemap,
    hipDeviceAttributeMaxSurfaceCubemapLayered,
    hipDeviceAttributeMaxTexture1DLayered,
    hipDeviceAttributeMaxTexture2DGather,
    hipDeviceAttributeMaxTexture2DLayered,
    hipDeviceAttributeMaxTexture2DLinear,
    hipDeviceAttributeMaxTexture2DMipmap,
    hipDeviceAttributeMaxTexture3DAlt,
    hipDeviceAttributeMaxTextureCubemapLayered,
    hipDeviceAttributeMaxThreadsDim,
    hipDeviceAttributeSingleToDoublePrecisionPerfRatio,
    hipDeviceAttributeTccDriver,
    hipDeviceAttributeUnused1,
    hipDeviceAttributeUnused2,
    hipDeviceAttributeUnused3,
    hipDeviceAttributeUnused4,
    hipDeviceAttributeUnused5,
    hipDeviceAttributeAmdSpecificBegin,
};

hipDeviceProp_t describe(int device) {
  hipDeviceProp_t p{};
  snprintf(p.name, sizeof p.name, "CPU device %d", valid_device(device));
  snprintf(p.gcnArchName, sizeof p.gcnArchName, "cpu");
  memcpy(p.uuid.bytes, "hip-cpu-device", 14);
  p.uuid.bytes[14] = '0' + device / 10;
  p.uuid.bytes[15] = '0' + device % 10;
  p.pciBusID = device;
  p.major = 9;
  p.totalGlobalMem = device_memory_bytes();
  p.totalConstMem = p.memPitch = INT32_MAX;
  p.sharedMemPerBlock = p.sharedMemPerBlockOptin = kSharedBytes;
  p.sharedMemPerMultiprocessor = p.maxSharedMemoryPerMultiProcessor = kSharedBytes;
  p.regsPerBlock = p.regsPerMultiprocessor = 65536;
  p.warpSize = settings.warp_size;
  p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = p.maxThreadsDim[2] = kMaxBlockThreads;
  p.maxGridSize[0] = kMaxGridX;
  p.maxGridSize[1] = p.maxGridSize[2] = kMaxGridYZ;
  p.multiProcessorCount = settings.cores;
  p.maxThreadsPerMultiProcessor = kThreadsPerUnit;
  p.maxBlocksPerMultiProcessor = kBlocksPerUnit;
  p.clockRate = p.clockInstructionRate = p.memoryClockRate = kClockKilohertz;
  p.memoryBusWidth = 64;
  p.l2CacheSize = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L);
  p.textureAlignment = p.texturePitchAlignment = p.surfaceAlignment = kPitchAlignment;
  p.singleToDoublePrecisionPerfRatio = p.asyncEngineCount = 2;
  p.deviceOverlap = p.concurrentKernels = p.cooperativeLaunch = p.streamPrioritiesSupported = 1;
  p.integrated = p.canMapHostMemory = p.unifiedAddressing = p.isLargeBar = p.hostNativeAtomicSupported = 1;
  p.managedMemory = p.concurrentManagedAccess = p.directManagedMemAccessFromHost = 1;
  p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem = p.memoryPoolsSupported = p.ipcEventSupported = 1;
  p.globalL1CacheSupported = p.localL1CacheSupported = 1;
  hipDeviceArch_t& has = p.arch;
  has.hasGlobalInt32Atomics = has.hasGlobalInt64Atomics = has.hasSharedInt32Atomics = has.hasSharedInt64Atomics = 1;
  has.hasGlobalFloatAtomicExch = has.hasSharedFloatAtomicExch = has.hasFloatAtomicAdd = has.hasDoubles = 1;
  has.hasWarpVote = has.hasWarpBallot = has.hasWarpShuffle = has.hasFunnelShift = 1;
  has.hasThreadFenceSystem = has.hasSyncThreadsExt = has.has3dGrid = 1;
  return p;
}

size_t attribute_of(const hipDeviceProp_t& p, hipDeviceAttribute_t attribute) {
#define IS(name, value) \
  case hipDeviceAttribute##name: return value
  switch (attribute) {
    IS(AsyncEngineCount, p.asyncEngineCount);
    IS(CanMapHostMemory, p.canMapHostMemory);
    IS(CanUseHostPointerForRegisteredMem, p.canUseHostPointerForRegisteredMem);
    IS(CanUseStreamWaitValue, 1);
    IS(ClockInstructionRate, p.clockInstructionRate);
    IS(ClockRate, p.clockRate);
    IS(ComputeCapabilityMajor, p.major);
    IS(ComputeCapabilityMinor, p.minor);
    IS(ConcurrentKernels, p.concurrentKernels);
    IS(ConcurrentManagedAccess, p.concurrentManagedAccess);
    IS(CooperativeLaunch, p.cooperativeLaunch);
    IS(DeviceOverlap, p.deviceOverlap);
    IS(DirectManagedMemAccessFromHost, p.directManagedMemAccessFromHost);
    IS(FineGrainSupport, 1);
    IS(GlobalL1CacheSupported, p.globalL1CacheSupported);
    IS(HostNativeAtomicSupported, p.hostNativeAtomicSupported);
    IS(HostRegisterSupported, p.hostRegisterSupported);
    IS(Integrated, p.integrated);
    IS(IsLargeBar, p.isLargeBar);
    IS(L2CacheSize, p.l2CacheSize);
    IS(LocalL1CacheSupported, p.localL1CacheSupported);
    IS(ManagedMemory, p.managedMemory);
    IS(MaxBlockDimX, p.maxThreadsDim[0]);
    IS(MaxBlockDimY, p.maxThreadsDim[1]);
    IS(MaxBlockDimZ, p.maxThreadsDim[2]);
    IS(MaxBlocksPerMultiProcessor, p.maxBlocksPerMultiProcessor);
    IS(MaxGridDimX, p.maxGridSize[0]);
    IS(MaxGridDimY, p.maxGridSize[1]);
    IS(MaxGridDimZ, p.maxGridSize[2]);
    IS(MaxPitch, p.memPitch);
    IS(MaxRegistersPerBlock, p.regsPerBlock);
    IS(MaxRegistersPerMultiprocessor, p.regsPerMultiprocessor);
    IS(MaxSharedMemoryPerBlock, p.sharedMemPerBlock);
    IS(MaxSharedMemoryPerMultiprocessor, p.maxSharedMemoryPerMultiProcessor);
    IS(MaxThreadsDim, p.maxThreadsDim[0]);
    IS(MaxThreadsPerBlock, p.maxThreadsPerBlock);
    IS(MaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor);
    IS(MemoryBusWidth, p.memoryBusWidth);
    IS(MemoryClockRate, p.memoryClockRate);
    IS(MemoryPoolsSupported, p.memoryPoolsSupported);
    IS(MultiprocessorCount, p.multiProcessorCount);
    IS(NumberOfXccs, 1);
    IS(PciBusId, p.pciBusID);
    IS(PhysicalMultiProcessorCount, p.multiProcessorCount);
    IS(SharedMemPerBlockOptin, p.sharedMemPerBlockOptin);
    IS(SharedMemPerMultiprocessor, p.sharedMemPerMultiprocessor);
    IS(SingleToDoublePrecisionPerfRatio, p.singleToDoublePrecisionPerfRatio);
    IS(StreamPrioritiesSupported, p.streamPrioritiesSupported);
    IS(SurfaceAlignment, p.surfaceAlignment);
    IS(TextureAlignment, p.textureAlignment);
    IS(TexturePitchAlignment, p.texturePitchAlignment);
    IS(TotalConstantMemory, p.totalConstMem);
    IS(TotalGlobalMem, p.totalGlobalMem);
    IS(UnifiedAddressing, p.unifiedAddressing);
    IS(VirtualMemoryManagementSupported, 1);
    IS(WallClockRate, kClockKilohertz);
    IS(WarpSize, p.warpSize);
    default:  // the rest are features and limits that this device has none of
      require(attribute <= hipDeviceAttributeHostNumaId ||
              (attribute >= hipDeviceAttributeAmdSpecificBegin && attribute <= hipDeviceAttributePciChipId));
      return 0;
  }
#undef IS
}

}  // namespace

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t* properties, int device) {
  return api([&] { at(properties) = describe(device); });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return api([&] {
    at(value) = std::min<size_t>(attribute_of(describe(device), attribute), INT32_MAX);
    require_on_rocm(!std::count(std::begin(kLackingOnRocm), std::end(kLackingOnRocm), attribute), hipErrorInvalidValue,
                    "it lacks this attribute");
  });
}

hipError_t hipChooseDeviceR0600(int* device, const hipDeviceProp_t* wanted) {
  return api([&] {
    require(wanted);
    at(device) = 0;  // they are all alike
  });
}

hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return api([&] {
    at(major) = describe(device).major;
    at(minor) = describe(device).minor;
  });
}

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  return api([&] {
    require(name && length > 0);
    snprintf(name, length, "%s", describe(device).name);
  });
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return api([&] { at(uuid) = describe(device).uuid; });
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return api([&] { at(bytes) = describe(device).totalGlobalMem; });
}

hipError_t hipDeviceGetPCIBusId(char* text, int length, int device) {
  return api([&] {
    require(text && length > 0);
    require(snprintf(text, length, "0000:%02x:00.0", valid_device(device)) < length);
  });
}

hipError_t hipDeviceGetByPCIBusId(int* device, const char* text) {
  return api([&] {
    unsigned domain, bus, slot;
    require(text && sscanf(text, "%4x:%2x:%2x", &domain, &bus, &slot) == 3 && domain == 0 && slot == 0);
    at(device) = valid_device(bus, hipErrorInvalidValue);
  });
}
