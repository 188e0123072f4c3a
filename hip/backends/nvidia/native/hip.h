// What the runtime's files share. HIP's handles are CUDA's: a kernel is a CUfunction, and a library a CUmodule.
#pragma once

#include <atomic>

#include "nvidia/hip.h"

#define REQUIRE(condition) do { if (!(condition)) return noted(hipErrorInvalidValue); } while (0)

// Once is enough, and each further cuInit would cost 300 ns.
inline hipError_t initialise() {
    static std::atomic<bool> done;
    if (done.load(std::memory_order_acquire)) return hipSuccess;
    TRY(status(nv_cuInit(0)));
    done.store(true, std::memory_order_release);
    return hipSuccess;
}

// Makes the primary context of the thread's device current.
hipError_t enter_primary_context();

inline bool has_context() {
    nv_CUcontext current = nullptr;
    return !nv_cuCtxGetCurrent(&current) && current;
}

// The driver, unlike the runtime, needs a current context, which a new thread lacks.
inline hipError_t enter() { return has_context() ? hipSuccess : enter_primary_context(); }

extern std::atomic<bool> has_masked_streams;
void order_masked_streams(bool null_stream_first);

// A scope guard for work queued on `stream`. It orders the null stream against the streams that have a CU mask.
class NullStreamOrder {
public:
    explicit NullStreamOrder(hipStream_t stream)
        : applies(has_masked_streams.load(std::memory_order_relaxed) && (!stream || stream == hipStreamLegacy)) {
        if (applies) order_masked_streams(false);
    }
    ~NullStreamOrder() {
        if (applies) order_masked_streams(true);
    }

private:
    bool applies;
};

// A device reset does not destroy green contexts, so this does.
void destroy_masked_streams(int device);

inline nv_cudaMemLocation location_of(int device) {
    if (device == hipCpuDeviceId) return {nv_cudaMemLocationTypeHost, 0};
    return {nv_cudaMemLocationTypeDevice, device};
}
