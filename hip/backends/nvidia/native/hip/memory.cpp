#include <iterator>

#include "../hip.h"

hipError_t hipHostMalloc(void **pointer, size_t size, unsigned int flags) {
    // Pinned memory is always coherent here, which satisfies each of these flags.
    constexpr unsigned int coherence = hipHostMallocCoherent | hipHostMallocNonCoherent;
    constexpr unsigned int hints = coherence | hipHostMallocNumaUser | hipHostMallocUncached;
    REQUIRE((flags & coherence) != coherence);
    return status(nv_cudaHostAlloc(pointer, size, flags & ~hints));
}

hipError_t hipHostAlloc(void **pointer, size_t size, unsigned int flags) { return hipHostMalloc(pointer, size, flags); }

hipError_t hipExtMallocWithFlags(void **pointer, size_t size, unsigned int flags) {
    REQUIRE(flags <= hipDeviceMallocContiguous);
    return flags == hipDeviceMallocDefault ? hipMalloc(pointer, size) : refused(NO_COUNTERPART);
}

hipError_t hipFree(void *pointer) {
    nv_cudaError result = nv_cudaFree(pointer);
    // ROCm's hipFree frees pinned memory too.
    if (result == nv_cudaErrorInvalidValue && !nv_cudaFreeHost(pointer)) {
        nv_cudaGetLastError();
        return hipSuccess;
    }
    return status(result);
}

hipError_t hipMemcpyWithStream(void *target, const void *source, size_t size, hipMemcpyKind kind, hipStream_t stream) {
    TRY(hipMemcpyAsync(target, source, size, kind, stream));
    return hipStreamSynchronize(stream);
}

// The driver describes device memory faster than the runtime does. Returns false for any other memory, and in a thread
// that has no context.
static bool describe_device_memory(hipPointerAttribute_t &attributes, const void *pointer) {
    nv_CUpointer_attribute asked[] = {nv_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, nv_CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                      nv_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, nv_CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
    unsigned int type = 0, is_managed = 0;
    int device = 0;
    void *on_device = nullptr, *answers[] = {&type, &is_managed, &device, &on_device};
    if (nv_cuPointerGetAttributes(std::size(asked), asked, answers, (nv_CUdeviceptr)pointer)) return false;
    if (type != nv_CU_MEMORYTYPE_DEVICE || is_managed || !on_device) return false;
    attributes = {hipMemoryTypeDevice, device, on_device};
    return true;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
    REQUIRE(attributes);
    if (describe_device_memory(*attributes, pointer)) return hipSuccess;
    TRY(enter());
    nv_cudaPointerAttributes theirs;
    TRY(status(nv_cudaPointerGetAttributes(&theirs, pointer)));
    CONVERT(theirs, *attributes);
    attributes->isManaged = attributes->type == hipMemoryTypeManaged;
    if (attributes->type == hipMemoryTypeHost) nv_cuMemHostGetFlags(&attributes->allocationFlags, theirs.hostPointer);
    return hipSuccess;
}

// The attribute's size in ROCm. CUDA writes more bytes for some, which would overrun the caller's variable.
static size_t size_of(hipPointer_attribute attribute) {
    switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
    case HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE:
    case HIP_POINTER_ATTRIBUTE_MAPPED:
    case HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: return sizeof(bool);
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    case HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS: return sizeof(int);
    default: return sizeof(uint64_t);
    }
}

hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
    REQUIRE(data);
    if (attribute == HIP_POINTER_ATTRIBUTE_MEMORY_TYPE) {  // the driver has no type for managed memory
        hipPointerAttribute_t all;
        TRY(hipPointerGetAttributes(&all, pointer));
        REQUIRE(all.type != hipMemoryTypeUnregistered);
        memcpy(data, &all.type, sizeof all.type);
        return hipSuccess;
    }
    if (attribute == HIP_POINTER_ATTRIBUTE_P2P_TOKENS) return refused(NO_COUNTERPART);  // HIP has no type for them
    nv_CUpointer_attribute theirs;
    CONVERT(attribute, theirs);
    TRY(enter());
    uint64_t value = 0;
    TRY(status(nv_cuPointerGetAttribute(&value, theirs, (nv_CUdeviceptr)pointer)));
    memcpy(data, &value, size_of(attribute));
    return hipSuccess;
}

hipError_t hipDrvPointerGetAttributes(unsigned int count, hipPointer_attribute *attributes, void **data,
                                      hipDeviceptr_t pointer) {
    REQUIRE(count && attributes && data);
    for (unsigned int i = 0; i < count; i++) TRY(hipPointerGetAttribute(data[i], attributes[i], pointer));
    return hipSuccess;
}

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
    return {x, y, z, w, kind};
}
