// Making streams, and asking about them.
#include <algorithm>

#include "device.h"
#include "stream.h"

using namespace cpu;

namespace {

constexpr int kLeastPriority = 1, kGreatestPriority = -1;
constexpr uint32_t kMaskWordsOfMi300 = 10;

int& priority_of(Stream& stream) { return stream.attributes[hipLaunchAttributePriority].priority; }

void set_priority(Stream& stream, int priority) {
  priority_of(stream) = std::clamp(priority, kGreatestPriority, kLeastPriority);
}

std::vector<uint32_t> all_units() {
  std::vector<uint32_t> mask((settings.cores + 31) / 32);
  for (int unit = 0; unit < settings.cores; ++unit) mask[unit / 32] |= 1u << unit % 32;
  return mask;
}

Stream& inspected(hipStream_t handle) {
  if (handle == hipStreamLegacy)
    rocm_would("crash, because this call does not take hipStreamLegacy; pass the null stream");
  return stream_of(handle);
}

// For the calls that wait for a stream's work or ask about it.
Stream& awaited(hipStream_t handle) {
  Stream& stream = stream_of(handle);
  if (!stream.is_null()) unsafe_in_capture_on_rocm();
  require_on_rocm(!stream.lost_a_capture, hipErrorStreamCaptureUnsupported,
                  "a stream stays invalidated after a capture on it has failed");
  return stream;
}

}  // namespace

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithPriority(stream, 0, 0); }
hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  return api([&] {
    require(stream && flags <= hipStreamNonBlocking);
    auto made = std::make_shared<Stream>(current_device, flags);
    set_priority(*made, priority);
    *stream = publish(made);
  });
}

// As on ROCm, a mask that names none of the device's units means all of them.
hipError_t hipExtStreamCreateWithCUMask(hipStream_t* stream, uint32_t words, const uint32_t* mask) {
  return api([&] {
    require(stream && words && mask);
    std::vector<uint32_t> units = all_units();
    for (size_t i = 0; i < units.size(); ++i) units[i] &= i < words ? mask[i] : 0;
    auto made = std::make_shared<Stream>(current_device, hipStreamDefault);
    if (std::any_of(units.begin(), units.end(), [](uint32_t word) { return word; })) made->cu_mask = units;
    *stream = publish(made);
  });
}

hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t* mask) {
  return api([&] {
    std::vector<uint32_t> units = inspected(stream).cu_mask;
    require_on_rocm(words >= kMaskWordsOfMi300, hipErrorInvalidValue, "the mask of an MI300X needs room for 10 words");
    if (units.empty()) units = all_units();
    require(mask && words >= units.size());
    std::fill(std::copy(units.begin(), units.end(), mask), mask + words, 0);
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return api([&] {
    Stream& found = lookup<Stream>(stream);
    abandon_capture_begun_on(found);
    withdraw(found);
  });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return api([&] { synchronize(awaited(stream)); });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return query([&] {
    Stream& found = awaited(stream);
    refuse_if_capturing(found);
    if (!found.pending().empty()) return false;
    report_failure(found.device);
    return true;
  });
}

hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  set_if_asked(least, kLeastPriority);
  set_if_asked(greatest, kGreatestPriority);
  return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return api([&] {
    require_on_rocm(stream || !stream_of(stream).is_null(), hipErrorInvalidValue, "the null stream has no flags");
    at(flags) = inspected(stream).flags;
  });
}
hipError_t hipStreamGetId(hipStream_t stream, unsigned long long* id) {
  return api([&] { at(id) = stream_of(stream).id; });
}

hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) {
  return api([&] { at(priority) = priority_of(inspected(stream)); });
}

hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) {
  return api([&] { at(device) = inspected(stream).device; });
}

int hipGetStreamDeviceId(hipStream_t stream) {
  int device = -1;
  hipStreamGetDevice(stream, &device);
  return device;
}

int hipCpuStreamDevice(hipStream_t stream) { return hipGetStreamDeviceId(stream); }

hipError_t hipStreamGetAttribute(hipStream_t stream, hipLaunchAttributeID id, hipLaunchAttributeValue* value) {
  require_on_rocm(id == hipLaunchAttributeSynchronizationPolicy || id == hipLaunchAttributePriority,
                  hipErrorInvalidValue, "its streams have only a priority and a synchronisation policy");
  return api([&] { at(value) = stream_of(stream).attributes[id]; });
}

hipError_t hipStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID id, const hipLaunchAttributeValue* value) {
  return api([&] {
    Stream& found = stream_of(stream);
    require_on_rocm(id == hipLaunchAttributeSynchronizationPolicy && at(value).syncPolicy >= hipSyncPolicyAuto &&
                        value->syncPolicy <= hipSyncPolicyBlockingSync,
                    hipErrorInvalidValue, "all that can be set is a valid synchronisation policy");
    found.attributes[id] = at(value);
    set_priority(found, priority_of(found));
  });
}

hipError_t hipStreamCopyAttributes(hipStream_t destination, hipStream_t source) {
  return api([&] { stream_of(destination).attributes = stream_of(source).attributes; });
}
