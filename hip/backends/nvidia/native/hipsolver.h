#pragma once

#include "nvidia/hipsolver.h"

// The caller's workspace if it is large enough, or else one that lasts until the handle's stream is done with it.
class Workspace {
public:
    void *address = nullptr;
    nv_cudaStream_t stream = nullptr;  // known only for one of our own

    hipsolverStatus_t provide(hipsolverHandle_t handle, void *given, int64_t given_bytes, size_t needed_bytes);
    ~Workspace();

private:
    bool owned = false;
};

// Copies a square matrix of `n` columns, each of `column_bytes`, on `stream`.
hipsolverStatus_t copy_matrix(void *target, size_t target_pitch, const void *source, size_t source_pitch,
                              size_t column_bytes, int n, nv_cudaStream_t stream);

// cuSOLVER's orgtr and ungtr overwrite the rows between `n` and `lda`, so they get a copy that has none.
template <class Query, class T>
hipsolverStatus_t without_padding(
    Query query, nv_cusolverStatus_t (*generate)(nv_cusolverDnHandle_t, nv_cublasFillMode_t, int, T *, int, const T *,
                                                 T *, int, int *),
    hipsolverHandle_t handle, hipblasFillMode_t uplo, int n, void *a, int lda, const void *tau, void *work, int lwork,
    int *info) {
    nv_cublasFillMode_t fill;
    CONVERT(uplo, fill);
    Workspace copy, workspace;
    bool padded = n > 0 && lda > n;
    size_t column = sizeof(T) * n, pitch = sizeof(T) * lda;
    TRY(copy.provide(handle, padded ? nullptr : a, 0, padded ? column * n : 0));
    if (padded) TRY(copy_matrix(copy.address, column, a, pitch, column, n, copy.stream));
    int needed = 0, leading = padded ? n : lda;
    auto theirs = (nv_cusolverDnHandle_t)handle;
    TRY(status(query(theirs, fill, n, (T *)copy.address, leading, (const T *)tau, &needed)));
    TRY(workspace.provide(handle, work, lwork, sizeof(T) * needed));
    TRY(status(generate(theirs, fill, n, (T *)copy.address, leading, (const T *)tau, (T *)workspace.address, needed,
                        info)));
    return padded ? copy_matrix(a, pitch, copy.address, column, column, n, copy.stream) : HIPSOLVER_STATUS_SUCCESS;
}
