// What a program learns of the devices and of the API itself.
#pragma once

// Kernels that are compiled through the layer see warps of 32 lanes on any hardware.
static constexpr int WARP_SIZE = 32;

template <class Properties> void mend(const hipDeviceProp_t &, Properties &theirs) { theirs.warpSize = WARP_SIZE; }

// ROCm refuses these attributes, or has no name for them, although its device properties have the answers. The driver
// and the runtime number the attributes alike.
static std::optional<int> property_for(int attribute, const hipDeviceProp_t &device) {
    switch (attribute) {
    case cudaDevAttrMaxTexture1DLayeredWidth: return device.maxTexture1DLayered[0];
    case cudaDevAttrMaxTexture1DLayeredLayers: return device.maxTexture1DLayered[1];
    case cudaDevAttrMaxTexture2DLayeredWidth: return device.maxTexture2DLayered[0];
    case cudaDevAttrMaxTexture2DLayeredHeight: return device.maxTexture2DLayered[1];
    case cudaDevAttrMaxTexture2DLayeredLayers: return device.maxTexture2DLayered[2];
    case cudaDevAttrMaxTexture2DGatherWidth: return device.maxTexture2DGather[0];
    case cudaDevAttrMaxTexture2DGatherHeight: return device.maxTexture2DGather[1];
    case cudaDevAttrMaxTexture2DLinearWidth: return device.maxTexture2DLinear[0];
    case cudaDevAttrMaxTexture2DLinearHeight: return device.maxTexture2DLinear[1];
    case cudaDevAttrMaxTexture2DLinearPitch: return device.maxTexture2DLinear[2];
    case cudaDevAttrMaxTexture2DMipmappedWidth: return device.maxTexture2DMipmap[0];
    case cudaDevAttrMaxTexture2DMipmappedHeight: return device.maxTexture2DMipmap[1];
    case cudaDevAttrMaxTexture3DWidthAlt: return device.maxTexture3DAlt[0];
    case cudaDevAttrMaxTexture3DHeightAlt: return device.maxTexture3DAlt[1];
    case cudaDevAttrMaxTexture3DDepthAlt: return device.maxTexture3DAlt[2];
    case cudaDevAttrMaxTextureCubemapLayeredWidth: return device.maxTextureCubemapLayered[0];
    case cudaDevAttrMaxTextureCubemapLayeredLayers: return device.maxTextureCubemapLayered[1];
    case cudaDevAttrMaxSurface1DLayeredWidth: return device.maxSurface1DLayered[0];
    case cudaDevAttrMaxSurface1DLayeredLayers: return device.maxSurface1DLayered[1];
    case cudaDevAttrMaxSurface2DWidth: return device.maxSurface2D[0];
    case cudaDevAttrMaxSurface2DHeight: return device.maxSurface2D[1];
    case cudaDevAttrMaxSurface2DLayeredWidth: return device.maxSurface2DLayered[0];
    case cudaDevAttrMaxSurface2DLayeredHeight: return device.maxSurface2DLayered[1];
    case cudaDevAttrMaxSurface2DLayeredLayers: return device.maxSurface2DLayered[2];
    case cudaDevAttrMaxSurface3DWidth: return device.maxSurface3D[0];
    case cudaDevAttrMaxSurface3DHeight: return device.maxSurface3D[1];
    case cudaDevAttrMaxSurface3DDepth: return device.maxSurface3D[2];
    case cudaDevAttrMaxSurfaceCubemapWidth: return device.maxSurfaceCubemap;
    case cudaDevAttrMaxSurfaceCubemapLayeredWidth: return device.maxSurfaceCubemapLayered[0];
    case cudaDevAttrMaxSurfaceCubemapLayeredLayers: return device.maxSurfaceCubemapLayered[1];
    case cudaDevAttrTccDriver: return device.tccDriver;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return device.singleToDoublePrecisionPerfRatio;
    case cudaDevAttrHostRegisterReadOnlySupported: return device.hostRegisterReadOnlySupported;
    case cudaDevAttrIpcEventSupport: return device.ipcEventSupported;
    case cudaDevAttrGPUDirectRDMASupported: return device.gpuDirectRDMASupported;
    case cudaDevAttrGPUDirectRDMAFlushWritesOptions: return device.gpuDirectRDMAFlushWritesOptions;
    case cudaDevAttrGPUDirectRDMAWritesOrdering: return device.gpuDirectRDMAWritesOrdering;
    // HIP's devices have one synchronization domain, and are no NUMA nodes.
    case cudaDevAttrMemSyncDomainCount: return 1;
    case cudaDevAttrNumaId: return -1;
    default: return {};
    }
}

// HIP has no attribute for this, so it is tried, except where the layer has such pools of its own.
static hipError_t has_host_pools(int *value, hipMemLocationType where, int device) {
    hipMemPoolProps properties{hipMemAllocationTypePinned};
    hipMemPool_t pool;
    properties.location.type = where;
    TRY(hipDeviceGet(&device, device));
    *value = 1;
    if (like_rocm()) return hipSuccess;
    hipError_t status = hipMemPoolCreate(&pool, &properties);
    *value = !status;
    if (status) forget_failure(status);
    return status ? hipSuccess : hipMemPoolDestroy(pool);
}

template <class Attribute> hipError_t ask_device(int *value, Attribute theirs, int device) {
    switch ((int)theirs) {
    case CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED: return has_host_pools(value, hipMemLocationTypeHost, device);
    case CU_DEVICE_ATTRIBUTE_HOST_NUMA_MEMORY_POOLS_SUPPORTED:
        return has_host_pools(value, hipMemLocationTypeHostNuma, device);
    // On Linux, virtual memory is always shared through a file descriptor.
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
        return hipDeviceGetAttribute(value, hipDeviceAttributeVirtualMemoryManagementSupported, device);
    default: break;
    }
    hipDeviceProp_t properties{};
    if (property_for(theirs, properties)) {
        TRY(hipGetDeviceProperties(&properties, device));
        *value = *property_for(theirs, properties);
        return hipSuccess;
    }
    hipDeviceAttribute_t ours;
    hipError_t status = hip_status(convert(theirs, ours));
    if (status == hipErrorInvalidValue) return status;
    if (!status) status = hipDeviceGetAttribute(value, ours, device);
    // A ROCm that is older than the bindings does not know the newest features' attributes.
    if (is_feature(theirs) && (status == hipErrorNotSupported || status == hipErrorInvalidValue)) {
        forget_failure(status);
        *value = 0;
        return hipDeviceGet(&device, device);
    }
    if (!status && ours == hipDeviceAttributeWarpSize) *value = WARP_SIZE;
    return status;
}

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
    forget_failure(status);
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
