#include "device.h"

#include <unistd.h>

#include "memory.h"
#include "stream.h"

namespace cpu {

Settings settings;
thread_local int current_device = 0;

int valid_device(int ordinal, hipError_t status) {
  require(ordinal >= 0 && ordinal < settings.devices, status);
  return ordinal;
}

Device& device_at(int ordinal) {
  static auto& devices = immortal<std::array<Device, kMaxDevices>>();
  return devices[valid_device(ordinal)];
}

size_t device_memory_bytes() {
  static const size_t pages = sysconf(_SC_PHYS_PAGES);
  return pages / settings.devices * page_bytes();
}

void reset_device(int ordinal) {
  wait(queued_work(valid_device(ordinal)));
  abandon_captures(ordinal);
  withdraw_all(ordinal);
  free_all(ordinal);
  static_cast<DeviceOptions&>(device_at(ordinal)) = {};
}

static Device& current() { return device_at(current_device); }

static size_t& limit_value(hipLimit_t limit) {
  require(limit < hipLimitRange);
  require(limit < current().limits.size(), hipErrorUnsupportedLimit);
  require_on_rocm(limit != hipLimitPrintfFifoSize, hipErrorUnsupportedLimit, "it lacks hipLimitPrintfFifoSize");
  return current().limits[limit];
}

static uint64_t peer_bit(int peer) {
  require(valid_device(peer) != current_device, hipErrorInvalidDevice);
  return uint64_t{1} << peer;
}

}  // namespace cpu

using namespace cpu;

void hipCpuConfigure(int devices, int warp_size, int cores) { settings = {devices, warp_size, cores}; }
int hipCpuCurrentDevice() { return current_device; }

hipError_t hipInit(unsigned flags) {
  return api([&] { require(flags == 0); });
}
hipError_t hipRuntimeGetVersion(int* version) {
  return api([&] { at(version) = HIP_VERSION; });
}
hipError_t hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }
hipError_t hipGetDeviceCount(int* count) {
  return api([&] { at(count) = settings.devices; });
}
hipError_t hipGetDevice(int* device) {
  return api([&] { at(device) = current_device; });
}
hipError_t hipSetDevice(int device) {
  return api([&] { current_device = valid_device(device); });
}
hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return api([&] { at(device) = valid_device(ordinal); });
}
hipError_t hipDeviceReset() {
  return api([] { reset_device(current_device); });
}

hipError_t hipDeviceSynchronize() {
  return api([] {
    refuse_during_capture();
    require_on_rocm(!is_any_capturing(), hipErrorStreamCaptureUnsupported, "a stream is being captured");
    wait(queued_work(current_device));
    report_failure(current_device);
  });
}

hipError_t hipGetDeviceFlags(unsigned* flags) {
  return api([&] {
    if (current().flags & ~hipDeviceScheduleMask) rocm_would("give back only the scheduling flags");
    at(flags) = current().flags;
  });
}

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t* config) {
  return api([&] {
    if (current().cache != hipFuncCachePreferNone) rocm_would("give hipFuncCachePreferNone, whatever was set");
    at(config) = current().cache;
  });
}

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config) {
  return api([&] {
    require(config <= hipFuncCachePreferEqual);
    current().cache = config;
  });
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig* config) {
  return api([&] {
    if (current().banks != hipSharedMemBankSizeFourByte)
      rocm_would("give hipSharedMemBankSizeFourByte, whatever was set");
    at(config) = current().banks;
  });
}

hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config) {
  return api([&] {
    require(config <= hipSharedMemBankSizeEightByte);
    current().banks = config;
  });
}

hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t limit) {
  return api([&] { at(value) = limit_value(limit); });
}

hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  return api([&] {
    require(limit != hipLimitStackSize || value <= kThreadStackBytes);
    require_on_rocm(limit != hipLimitStackSize || value < 128 << 10, hipErrorInvalidValue,
                    "a thread's stack must be under 128 KiB");
    limit_value(limit) = value;
  });
}

hipError_t hipDeviceCanAccessPeer(int* can, int device, int peer) {
  return api([&] { at(can) = valid_device(device) != valid_device(peer); });
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api([&] {
    require(flags == 0);
    require(!(current().peers & peer_bit(peer)), hipErrorPeerAccessAlreadyEnabled);
    current().peers |= peer_bit(peer);
  });
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
  return api([&] {
    require(current().peers & peer_bit(peer), hipErrorPeerAccessNotEnabled);
    current().peers &= ~peer_bit(peer);
  });
}

hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute, int source, int destination) {
  return api([&] {
    require(valid_device(source) != valid_device(destination), hipErrorInvalidDevice);
    require(attribute <= hipDevP2PAttrHipArrayAccessSupported);
    at(value) = attribute != hipDevP2PAttrPerformanceRank;
  });
}
