#pragma once

#include "nvidia/hipsolver.h"

// The caller's workspace if it is large enough, or else one that lasts until the handle's stream is done with it.
class Workspace {
public:
    void *address = nullptr;

    hipsolverStatus_t provide(hipsolverHandle_t handle, void *given, int64_t given_bytes, size_t needed_bytes);
    ~Workspace();

private:
    bool owned = false;
    nv_cudaStream_t stream = nullptr;
};
