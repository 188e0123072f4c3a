// Streams, their callbacks, and the attributes that they share with kernel nodes.
#pragma once

// ROCm dereferences the legacy stream's handle in many calls. The null stream is the same stream.
static hipStream_t hip_stream(CUstream stream) { return stream == CU_STREAM_LEGACY ? nullptr : (hipStream_t)stream; }

// ROCm refuses the null stream here.
static hipError_t stream_flags(CUstream stream, unsigned int *flags) {
    REQUIRE(flags);
    *flags = CU_STREAM_DEFAULT;
    return hip_stream(stream) ? hipStreamGetFlags(hip_stream(stream), flags) : hipSuccess;
}

// For work that cannot be captured. Like CUDA, this invalidates the capture, which a query does in HIP.
static hipError_t refuse_in_capture(CUstream stream) {
    hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
    if (hip_stream(stream)) TRY(hipStreamIsCapturing(hip_stream(stream), &capture));
    if (capture == hipStreamCaptureStatusNone) return hipSuccess;
    hipStreamQuery(hip_stream(stream));
    return hipErrorStreamCaptureUnsupported;
}

static hipError_t stream_context(CUstream stream, CUcontext *handle, CUgreenCtx *green = nullptr) {
    int device;
    TRY(hipStreamGetDevice(hip_stream(stream), &device));
    if (green) *green = nullptr;
    return context_on(device, handle);
}

// An attribute's value is a union, which converts only beside its identifier.
template <class Id>
using Attribute = std::conditional_t<std::is_same_v<Id, CUlaunchAttributeID>, CUlaunchAttribute, cudaLaunchAttribute>;

static CUlaunchAttributeValue &value_of(CUlaunchAttribute &attribute) { return attribute.value; }
static cudaLaunchAttributeValue &value_of(cudaLaunchAttribute &attribute) { return attribute.val; }
static hipStream_t hip_handle(CUstream stream) { return hip_stream(stream); }
static hipGraphNode_t hip_handle(CUgraphNode node) { return (hipGraphNode_t)node; }

template <auto set, class Handle, class Id, class Value>
hipError_t set_attribute(Handle handle, Id id, const Value *value) {
    Attribute<Id> theirs{id};
    hipLaunchAttribute ours;
    REQUIRE(value);
    value_of(theirs) = *value;
    CONVERT(theirs, ours);
    return set(hip_handle(handle), ours.id, &ours.val);
}

template <auto get, class Handle, class Id, class Value> hipError_t get_attribute(Handle handle, Id id, Value *value) {
    Attribute<Id> theirs;
    hipLaunchAttribute ours{};
    REQUIRE(value);
    CONVERT(id, ours.id);
    TRY(get(hip_handle(handle), ours.id, &ours.val));
    CONVERT(ours, theirs);
    *value = value_of(theirs);
    return hipSuccess;
}

template <class Status>
hipError_t add_callback(CUstream stream, void (*function)(CUstream, Status, void *), void *data, unsigned int flags) {
    struct Waiting {
        decltype(function) run;
        CUstream stream;
        void *data;
    };
    auto call_back = [](hipStream_t, hipError_t status, void *address) {
        Waiting waiting = *(Waiting *)address;
        delete (Waiting *)address;
        waiting.run(waiting.stream, reported<Status>(status), waiting.data);
    };
    REQUIRE(function);
    auto *waiting = new Waiting{function, stream, data};
    hipError_t status = hipStreamAddCallback(hip_stream(stream), call_back, waiting, flags);
    if (status) delete waiting;
    return status;
}
