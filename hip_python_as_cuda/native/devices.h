// What a program learns of the devices and of the API itself.
#pragma once

#include <atomic>

// Kernels that are compiled through the layer see warps of 32 lanes on any hardware.
static constexpr int WARP_SIZE = 32;

template <class Properties> void mend(const hipDeviceProp_t &, Properties &theirs) { theirs.warpSize = WARP_SIZE; }

template <class Attribute> hipError_t ask_device(int *value, Attribute theirs, int device) {
    hipDeviceAttribute_t ours;
    conversion_result converted = convert(theirs, ours);
    if (converted == NO_COUNTERPART && is_feature(theirs)) {
        *value = 0;
        return hipDeviceGet(&device, device);
    }
    TRY(hip_status(converted));
    TRY(hipDeviceGetAttribute(value, ours, device));
    if (ours == hipDeviceAttributeWarpSize) *value = WARP_SIZE;
    return hipSuccess;
}

// Both APIs number the attributes alike.
static bool may_change(int attribute) {
    return attribute == cudaDevAttrClockRate || attribute == cudaDevAttrMemoryClockRate ||
           attribute == cudaDevAttrComputeMode || attribute == cudaDevAttrKernelExecTimeout;
}

// Like CUDA's runtime, it remembers the answers.
template <class Attribute> hipError_t device_attribute(int *value, Attribute attribute, int device) {
    constexpr unsigned int DEVICES = 16, ATTRIBUTES = CU_DEVICE_ATTRIBUTE_MAX;
    constexpr int64_t KNOWN = int64_t{1} << 32;
    static std::atomic<int64_t> answers[DEVICES][ATTRIBUTES];
    REQUIRE(value);
    if ((unsigned int)device >= DEVICES || (unsigned int)attribute >= ATTRIBUTES || may_change(attribute)) {
        return ask_device(value, attribute, device);
    }
    if (int64_t answer = answers[device][attribute].load(std::memory_order_relaxed)) {
        *value = (int)answer;
        return hipSuccess;
    }
    TRY(ask_device(value, attribute, device));
    answers[device][attribute].store(KNOWN | (unsigned int)*value, std::memory_order_relaxed);
    return hipSuccess;
}

static hipError_t version(int *number) {
    REQUIRE(number);
    *number = CUDA_VERSION;
    return hipSuccess;
}

// As in CUDA, it succeeds where there is no profiler to tell. ROCm's profilers choose their range by other means.
template <hipError_t (*mark)()> hipError_t mark_for_profiler() {
    hipError_t status = mark();
    if (status != hipErrorNotSupported) return status;
    hipGetLastError();
    return hipSuccess;
}

template <class Result>
hipError_t entry_point(const char *name, void **address, int wanted, cuuint64_t, Result *result) {
    REQUIRE(name && address && wanted <= CUDA_VERSION);
    bool of_driver = !strncmp(name, "cu", 2) && strncmp(name, "cuda", 4);
    void *older = wanted < CUDA_VERSION ? hipc_find_function((std::string(name) + "_v12").c_str()) : nullptr;
    *address = !of_driver ? nullptr : older ? older : hipc_find_function(name);
    if (result) *result = (Result)(*address ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    return hipSuccess;
}

template <class Result>
hipError_t newest_entry_point(const char *name, void **address, cuuint64_t flags, Result *result) {
    return entry_point(name, address, CUDA_VERSION, flags, result);
}
