// Streams and events.
#include <memory>

#include "../hip.h"

namespace {

struct Callback {
    hipStreamCallback_t function;
    hipStream_t stream;
    void *data;
};

void call_back(nv_cudaStream_t, nv_cudaError theirs, void *pending) {
    std::unique_ptr<Callback> callback((Callback *)pending);
    hipError_t ours;
    callback->function(callback->stream, convert(theirs, ours) ? hipErrorUnknown : ours, callback->data);
}

}  // namespace

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t function, void *data, unsigned int flags) {
    REQUIRE(function);
    NullStreamOrder order(stream);
    std::unique_ptr<Callback> callback(new Callback{function, stream, data});
    TRY(status(nv_cudaStreamAddCallback((nv_cudaStream_t)stream, call_back, callback.get(), flags)));
    callback.release();
    return hipSuccess;
}

int hipGetStreamDeviceId(hipStream_t stream) {
    int device;
    return hipStreamGetDevice(stream, &device) ? -1 : device;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned int flags) {
    // CUDA's events always do a system-scope release, which satisfies each of these flags.
    constexpr unsigned int fences = hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem;
    return status(nv_cudaEventCreateWithFlags((nv_cudaEvent_t *)event, flags & ~fences));
}
