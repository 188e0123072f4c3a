// Making streams, and asking about them.
#include <algorithm>

#include "device.h"
#include "stream.h"

using namespace cpu;

namespace {

constexpr int kLeastPriority = 1, kGreatestPriority = -1;

int& priority_of(Stream& stream) { return stream.attributes[hipLaunchAttributePriority].priority; }

void set_priority(Stream& stream, int priority) {
  priority_of(stream) = std::clamp(priority, kGreatestPriority, kLeastPriority);
}

std::vector<uint32_t> all_units() {
  std::vector<uint32_t> mask((settings.cores + 31) / 32);
  for (int unit = 0; unit < settings.cores; ++unit) mask[unit / 32] |= 1u << unit % 32;
  return mask;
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
    std::vector<uint32_t> units = stream_of(stream).cu_mask;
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
  return api([&] { synchronize(stream_of(stream)); });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return query([&] {
    Stream& found = stream_of(stream);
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
  return api([&] { at(flags) = stream_of(stream).flags; });
}
hipError_t hipStreamGetId(hipStream_t stream, unsigned long long* id) {
  return api([&] { at(id) = stream_of(stream).id; });
}

hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) {
  return api([&] { at(priority) = priority_of(stream_of(stream)); });
}

hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) {
  return api([&] { at(device) = stream_of(stream).device; });
}

int hipGetStreamDeviceId(hipStream_t stream) {
  int device = -1;
  hipStreamGetDevice(stream, &device);
  return device;
}

int hipCpuStreamDevice(hipStream_t stream) { return hipGetStreamDeviceId(stream); }

hipError_t hipStreamGetAttribute(hipStream_t stream, hipLaunchAttributeID id, hipLaunchAttributeValue* value) {
  return api([&] { at(value) = stream_of(stream).attributes[id]; });
}

hipError_t hipStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID id, const hipLaunchAttributeValue* value) {
  return api([&] {
    Stream& found = stream_of(stream);
    found.attributes[id] = at(value);
    set_priority(found, priority_of(found));
  });
}

hipError_t hipStreamCopyAttributes(hipStream_t destination, hipStream_t source) {
  return api([&] { stream_of(destination).attributes = stream_of(source).attributes; });
}
