#include <limits.h>
#include <stdio.h>

#include "../hip.h"

// With a context current, the driver gives the runtime's answer in a quarter of the time.
hipError_t hipGetDevice(int *device) {
    return nv_cuCtxGetDevice(device) ? status(nv_cudaGetDevice(device)) : hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    REQUIRE(value);
    TRY(initialise());
    size_t bytes;
    switch (attribute) {
    case hipDeviceAttributeTotalGlobalMem:
        TRY(hipDeviceTotalMem(&bytes, device));
        *value = bytes < INT_MAX ? bytes : INT_MAX;
        return hipSuccess;
    case hipDeviceAttributeImageSupport:
    case hipDeviceAttributeWallClockRate:
        TRY(hipDeviceGet(value, device));
        *value = attribute == hipDeviceAttributeImageSupport ? 1 : 1000000;  // in kHz: wall_clock64 counts nanoseconds
        return hipSuccess;
    default:
        nv_CUdevice_attribute theirs;
        CONVERT(attribute, theirs);
        return status(nv_cuDeviceGetAttribute(value, theirs, device));
    }
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device) {
    REQUIRE(properties);
    nv_cudaDeviceProp theirs;
    TRY(status(nv_cudaGetDeviceProperties(&theirs, device)));
    CONVERT(theirs, *properties);
    hipDeviceProp_tR0600 &p = *properties;
    // CUDA 13 has these as attributes only.
    const struct {
        int &field;
        hipDeviceAttribute_t attribute;
    } attributes[] = {
        {p.clockRate, hipDeviceAttributeClockRate},
        {p.clockInstructionRate, hipDeviceAttributeClockInstructionRate},
        {p.computeMode, hipDeviceAttributeComputeMode},
        {p.deviceOverlap, hipDeviceAttributeDeviceOverlap},
        {p.kernelExecTimeoutEnabled, hipDeviceAttributeKernelExecTimeout},
        {p.maxTexture1DLinear, hipDeviceAttributeMaxTexture1DLinear},
        {p.memoryClockRate, hipDeviceAttributeMemoryClockRate},
        {p.singleToDoublePrecisionPerfRatio, hipDeviceAttributeSingleToDoublePrecisionPerfRatio},
    };
    for (const auto &each : attributes) TRY(hipDeviceGetAttribute(&each.field, each.attribute, device));
    snprintf(p.gcnArchName, sizeof p.gcnArchName, "sm_%d%d", p.major, p.minor);
    p.maxSharedMemoryPerMultiProcessor = p.sharedMemPerMultiprocessor;
    memset(&p.arch, 0xff, sizeof p.arch);  // every GPU that CUDA 13 runs on has all these features
    return hipSuccess;
}
