// What the runtime's files share. HIP's handles are CUDA's: a kernel is a CUfunction, and a library a CUmodule.
#pragma once

#include "nvidia/hip.h"

#define REQUIRE(condition) do { if (!(condition)) return noted(hipErrorInvalidValue); } while (0)

inline hipError_t initialise() { return status(nv_cuInit(0)); }

// Makes the primary context of the thread's device current.
hipError_t enter_primary_context();

// The driver, unlike the runtime, needs a current context, which a new thread lacks.
inline hipError_t enter() {
    nv_CUcontext current = nullptr;
    return !nv_cuCtxGetCurrent(&current) && current ? hipSuccess : enter_primary_context();
}

// A reset does not reach green contexts.
void destroy_masked_streams(int device);

inline nv_cudaMemLocation location_of(int device) {
    if (device == hipCpuDeviceId) return {nv_cudaMemLocationTypeHost, 0};
    return {nv_cudaMemLocationTypeDevice, device};
}
