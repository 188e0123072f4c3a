// Where memory is, in CUDA's terms.
#pragma once

// HIP knows devices and the CPU, and refuses the rest.
template <class Location> int device_at(const Location &location) {
    if ((int)location.type == CU_MEM_LOCATION_TYPE_DEVICE) return location.id;
    return (int)location.type == CU_MEM_LOCATION_TYPE_INVALID ? hipInvalidDeviceId : hipCpuDeviceId;
}

static void mend(const hipPointerAttribute_t &ours, cudaPointerAttributes &theirs) {
    if (ours.isManaged) theirs.type = cudaMemoryTypeManaged;
}

// To the driver, managed memory is a device's. ROCm calls it the host's, and has a type for memory that it does not
// know.
static hipError_t memory_type(CUmemorytype *theirs, void *address) {
    hipMemoryType type = hipMemoryTypeDevice;
    unsigned int managed = 0;
    TRY(hipPointerGetAttribute(&managed, HIP_POINTER_ATTRIBUTE_IS_MANAGED, address));
    if (!managed) TRY(hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, address));
    REQUIRE(type != hipMemoryTypeUnregistered);
    CONVERT(type, *theirs);
    return hipSuccess;
}

// ROCm writes only the low 32 bits.
static hipError_t range_size(size_t *size, void *address) {
    void *base;
    size_t whole;
    *size = 0;
    TRY(hipPointerGetAttribute(size, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, address));
    if (!on_rocm()) return hipSuccess;
    TRY(hipMemGetAddressRange(&base, &whole, address));
    if ((uint32_t)whole == *size) *size = whole;
    return hipSuccess;
}

// ROCm answers with the flags of the allocation. A device can read and write all that has an address on it.
static hipError_t access_flags(unsigned int *flags, void *address) {
    if (!like_rocm()) return hipPointerGetAttribute(flags, HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS, address);
    int device;
    void *there;
    TRY(hipPointerGetAttribute(&device, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address));
    hipError_t status = hipPointerGetAttribute(&there, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, address);
    if (status) forget_failure(status);
    *flags = status ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
    return hipSuccess;
}

static hipError_t pointer_attribute(void *data, CUpointer_attribute theirs, CUdeviceptr pointer) {
    hipPointer_attribute ours;
    void *address = (void *)pointer;
    int device;
    REQUIRE(data);
    CONVERT(theirs, ours);
    switch (ours) {
    case HIP_POINTER_ATTRIBUTE_CONTEXT:
        TRY(hipPointerGetAttribute(&device, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address));
        return context_on(device, (CUcontext *)data);
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: return memory_type((CUmemorytype *)data, address);
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE: return range_size((size_t *)data, address);
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS: return access_flags((unsigned int *)data, address);
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
        *(uint64_t *)data = 0;  // ROCm writes only the low 32 bits
        return hipPointerGetAttribute(data, ours, address);
    default: return hipPointerGetAttribute(data, ours, address);
    }
}

// Memory that the driver does not know is no error here: its attributes stay as they were.
static hipError_t pointer_attributes(unsigned int count, CUpointer_attribute *wanted, void **data,
                                     CUdeviceptr address) {
    REQUIRE(wanted && data);
    for (unsigned int i = 0; i < count; i++) {
        hipError_t status = pointer_attribute(data[i], wanted[i], address);
        if (status == hipErrorInvalidValue) forget_failure(status);
        else TRY(status);
    }
    return hipSuccess;
}

// Before 7.1, ROCm takes the address of a file descriptor, where CUDA takes its value.
static hipError_t import_allocation(CUmemGenericAllocationHandle *made, void *shared,
                                    CUmemAllocationHandleType theirs) {
    constexpr int TAKES_THE_VALUE = 70100000;
    hipMemAllocationHandleType type;
    int version = TAKES_THE_VALUE, descriptor = (int)(intptr_t)shared;
    CONVERT(theirs, type);
    if (on_rocm() && type == hipMemHandleTypePosixFileDescriptor) TRY(hipRuntimeGetVersion(&version));
    return hipMemImportFromShareableHandle((hipMemGenericAllocationHandle_t *)made,
                                           version < TAKES_THE_VALUE ? &descriptor : shared, type);
}

// `first_ranges` has the index of the first range that goes to each location.
template <class Address, class Location>
hipError_t prefetch_batch(Address *addresses, size_t *sizes, size_t count, Location *locations, size_t *first_ranges,
                          size_t location_count, unsigned long long flags, CUstream stream) {
    REQUIRE(addresses && sizes && count && locations && first_ranges && location_count && location_count <= count);
    REQUIRE(!flags && hip_stream(stream) && first_ranges[0] == 0 && first_ranges[location_count - 1] < count);
    for (size_t i = 1; i < location_count; i++) REQUIRE(first_ranges[i - 1] < first_ranges[i]);
    for (size_t i = 0, location = 0; i < count; i++) {
        if (location + 1 < location_count && i == first_ranges[location + 1]) location++;
        TRY(hipMemPrefetchAsync((void *)addresses[i], sizes[i], device_at(locations[location]), hip_stream(stream)));
    }
    return hipSuccess;
}

// ROCm 7.2 registers a range that overlaps one which it already has.
static hipError_t require_unregistered(void *start, size_t size) {
    if (!on_rocm() || !start || !size) return hipSuccess;
    for (char *end : {(char *)start, (char *)start + size - 1}) {
        hipPointerAttribute_t found{};
        if (hipError_t status = hipPointerGetAttributes(&found, end)) forget_failure(status);
        else if (found.hostPointer) return hipErrorHostMemoryAlreadyRegistered;
    }
    return hipSuccess;
}
