// As in ROCm, a context is its device. Here that means the primary context, which PyTorch and CuPy use too.
#include "../hip.h"

hipError_t enter_primary_context() {
    int device;
    TRY(status(nv_cudaGetDevice(&device)));
    return status(nv_cudaSetDevice(device));
}

hipError_t hipDeviceReset() {
    int device;
    TRY(hipGetDevice(&device));
    destroy_masked_streams(device);
    TRY(status(nv_cudaDeviceReset()));
    // The context is still current, and the driver refuses it until it is started again.
    return enter_primary_context();
}

hipError_t hipCtxCreate(hipCtx_t *context, unsigned int flags, hipDevice_t device) {
    REQUIRE(context);
    TRY(initialise());
    // The runtime's own reference keeps the device's memory alive after hipCtxDestroy.
    TRY(status(nv_cudaInitDevice(device, 0, 0)));
    if (flags) TRY(hipDevicePrimaryCtxSetFlags(device, flags));
    TRY(hipDevicePrimaryCtxRetain(context, device));
    return hipCtxPushCurrent(*context);
}

hipError_t hipCtxDestroy(hipCtx_t context) {
    REQUIRE(context);
    nv_CUdevice device;
    nv_CUcontext current;
    TRY(status(nv_cuCtxGetDevice_v2(&device, (nv_CUcontext)context)));
    TRY(status(nv_cuCtxGetCurrent(&current)));
    if (current == (nv_CUcontext)context) TRY(status(nv_cuCtxPopCurrent(&current)));
    return hipDevicePrimaryCtxRelease(device);
}
