#include "hipsolver.h"

hipsolverStatus_t Workspace::provide(hipsolverHandle_t handle, void *given, int64_t given_bytes, size_t needed_bytes) {
    address = given;
    if (!needed_bytes || (given && given_bytes >= (int64_t)needed_bytes)) return HIPSOLVER_STATUS_SUCCESS;
    TRY(status(nv_cusolverDnGetStream((nv_cusolverDnHandle_t)handle, &stream)));
    owned = !nv_cudaMallocAsync(&address, needed_bytes, stream);
    if (owned) return HIPSOLVER_STATUS_SUCCESS;
    nv_cudaGetLastError();
    return HIPSOLVER_STATUS_ALLOC_FAILED;
}

Workspace::~Workspace() {
    if (owned) nv_cudaFreeAsync(address, stream);
}

hipsolverStatus_t copy_matrix(void *target, size_t target_pitch, const void *source, size_t source_pitch,
                              size_t column_bytes, int n, nv_cudaStream_t stream) {
    nv_cudaError failure =
        nv_cudaMemcpy2DAsync(target, target_pitch, source, source_pitch, column_bytes, n, nv_cudaMemcpyDefault, stream);
    if (!failure) return HIPSOLVER_STATUS_SUCCESS;
    nv_cudaGetLastError();
    return HIPSOLVER_STATUS_EXECUTION_FAILED;
}
