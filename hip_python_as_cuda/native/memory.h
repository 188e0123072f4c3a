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

static hipError_t pointer_attribute(void *data, CUpointer_attribute theirs, CUdeviceptr address) {
    hipPointer_attribute ours;
    REQUIRE(data);
    CONVERT(theirs, ours);
    if (ours == HIP_POINTER_ATTRIBUTE_CONTEXT) {
        int device;
        TRY(hipPointerGetAttribute(&device, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (void *)address));
        return context_on(device, (CUcontext *)data);
    }
    if (ours != HIP_POINTER_ATTRIBUTE_MEMORY_TYPE) return hipPointerGetAttribute(data, ours, (void *)address);
    hipMemoryType type;
    TRY(hipPointerGetAttribute(&type, ours, (void *)address));
    // To the driver, managed memory is a device's.
    if (type == hipMemoryTypeManaged) type = hipMemoryTypeDevice;
    CONVERT(type, *(CUmemorytype *)data);
    return hipSuccess;
}

// Memory that the driver does not know is no error here: its attributes stay as they were.
static hipError_t pointer_attributes(unsigned int count, CUpointer_attribute *wanted, void **data,
                                     CUdeviceptr address) {
    REQUIRE(wanted && data);
    for (unsigned int i = 0; i < count; i++) {
        hipError_t status = pointer_attribute(data[i], wanted[i], address);
        if (status && status != hipErrorInvalidValue) return status;
    }
    return hipSuccess;
}
