// The thread's last error is kept here, since CUDA's runtime knows neither the driver's failures nor our refusals.
#include "../hip.h"

static thread_local hipError_t last_error;

hipError_t noted(hipError_t failure) {
    // PyTorch shares CUDA's runtime with us, and would take our failure for its own.
    nv_cudaGetLastError();
    if (failure != hipErrorNotReady) last_error = failure;
    return failure;
}

hipError_t hipPeekAtLastError() { return last_error; }

hipError_t hipGetLastError() {
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

hipError_t hipExtGetLastError() { return hipGetLastError(); }

const char *hipGetErrorName(hipError_t error) {
    const char *name = status_name(error);
    return name ? name : "hipErrorUnknown";
}

const char *hipGetErrorString(hipError_t error) {
    nv_cudaError theirs;
    if (!convert(error, theirs)) return nv_cudaGetErrorString(theirs);
    return status_name(error) ? status_name(error) : "unknown error";
}

hipError_t hipDrvGetErrorName(hipError_t error, const char **name) {
    REQUIRE(name && status_name(error));
    *name = hipGetErrorName(error);
    return hipSuccess;
}

hipError_t hipDrvGetErrorString(hipError_t error, const char **text) {
    REQUIRE(text && status_name(error));
    *text = hipGetErrorString(error);
    return hipSuccess;
}
