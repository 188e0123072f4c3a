#include <limits.h>

#include "kernel_arguments.h"

namespace {

// Launches are the hot path, so only one that fails looks for a context.
inline nv_CUresult call_driver(const nv_CUlaunchConfig &config, nv_CUfunction function, void **parameters,
                               void **extra) {
    nv_CUresult result = nv_cuLaunchKernelEx(&config, function, parameters, extra);
    if (!result || has_context() || enter_primary_context()) return result;
    return nv_cuLaunchKernelEx(&config, function, parameters, extra);
}

hipError_t launch_packed(const nv_CUlaunchConfig &config, nv_CUfunction function, void **extra) {
    PackedArguments packed;
    TRY(packed.read(extra));
    if (packed.buffer && packed.size && *packed.size) {
        void *theirs[] = {nv_CU_LAUNCH_PARAM_BUFFER_POINTER, packed.buffer, nv_CU_LAUNCH_PARAM_BUFFER_SIZE, packed.size,
                          nv_CU_LAUNCH_PARAM_END};
        nv_CUresult result = call_driver(config, function, nullptr, theirs);
        // CUDA returns one of these if the buffer's size is not exactly that of the kernel's parameters.
        if (result != nv_CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES && result != nv_CUDA_ERROR_INVALID_VALUE) {
            return status(result);
        }
    }
    std::vector<void *> addresses;
    TRY(enter());
    TRY(packed.split(function, addresses));
    return status(call_driver(config, function, addresses.data(), nullptr));
}

inline hipError_t launch(const nv_CUlaunchConfig &config, hipFunction_t function, void **parameters, void **extra) {
    NullStreamOrder order((hipStream_t)config.hStream);
    if (!extra) return status(call_driver(config, (nv_CUfunction)function, parameters, nullptr));
    REQUIRE(!parameters);
    return launch_packed(config, (nv_CUfunction)function, extra);
}

template <class Launch>
hipError_t between_events(hipEvent_t start, hipEvent_t stop, hipStream_t stream, Launch launch) {
    if (start) TRY(hipEventRecord(start, stream));
    TRY(launch());
    return stop ? hipEventRecord(stop, stream) : hipSuccess;
}

}  // namespace

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
                                 unsigned int block_x, unsigned int block_y, unsigned int block_z,
                                 unsigned int shared_bytes, hipStream_t stream, void **parameters, void **extra) {
    // With no attributes, cuLaunchKernelEx does what cuLaunchKernel does in about 100 ns less.
    nv_CUlaunchConfig config{grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, (nv_CUstream)stream};
    return launch(config, function, parameters, extra);
}

hipError_t hipLaunchKernel(const void *function, dim3 grid, dim3 block, void **parameters, size_t shared_bytes,
                           hipStream_t stream) {
    REQUIRE(shared_bytes <= UINT_MAX);
    return hipModuleLaunchKernel((hipFunction_t)function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                 shared_bytes, stream, parameters, nullptr);
}

hipError_t hipLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **parameters,
                                      unsigned int shared_bytes, hipStream_t stream) {
    return hipModuleLaunchCooperativeKernel((hipFunction_t)function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                            shared_bytes, stream, parameters);
}

hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *config, hipFunction_t function, void **parameters,
                                void **extra) {
    constexpr unsigned int MOST_ATTRIBUTES = 32;  // there are six kinds
    REQUIRE(config && config->numAttrs <= MOST_ATTRIBUTES && (config->attrs || !config->numAttrs));
    nv_CUlaunchAttribute attributes[MOST_ATTRIBUTES];
    for (unsigned int i = 0; i < config->numAttrs; i++) CONVERT(config->attrs[i], attributes[i]);
    HIP_LAUNCH_CONFIG plain = *config;
    plain.attrs = nullptr;
    nv_CUlaunchConfig theirs;
    CONVERT(plain, theirs);
    theirs.attrs = attributes;
    return launch(theirs, function, parameters, extra);
}

hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *function, void **parameters) {
    REQUIRE(config && config->dynamicSmemBytes <= UINT_MAX);
    const dim3 &grid = config->gridDim, &block = config->blockDim;
    HIP_LAUNCH_CONFIG flat{grid.x, grid.y, grid.z, block.x, block.y, block.z, (unsigned int)config->dynamicSmemBytes,
                           config->stream, config->attrs, config->numAttrs};
    return hipDrvLaunchKernelEx(&flat, (hipFunction_t)function, parameters, nullptr);
}

// The only flag permits out-of-order launches without requiring them, so it can be ignored.
hipError_t hipExtLaunchKernel(const void *function, dim3 grid, dim3 block, void **parameters, size_t shared_bytes,
                              hipStream_t stream, hipEvent_t start, hipEvent_t stop, int) {
    return between_events(start, stop, stream, [&] {
        return hipLaunchKernel(function, grid, block, parameters, shared_bytes, stream);
    });
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
                                    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes,
                                    hipStream_t stream, void **parameters, void **extra, hipEvent_t start,
                                    hipEvent_t stop, uint32_t) {
    REQUIRE(block_x && block_y && block_z && shared_bytes <= UINT_MAX);
    if (threads_x % block_x || threads_y % block_y || threads_z % block_z) {
        return refused(NO_COUNTERPART);  // CUDA has no partial blocks
    }
    return between_events(start, stop, stream, [&] {
        return hipModuleLaunchKernel(function, threads_x / block_x, threads_y / block_y, threads_z / block_z, block_x,
                                     block_y, block_z, shared_bytes, stream, parameters, extra);
    });
}

hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
                                    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes,
                                    hipStream_t stream, void **parameters, void **extra, hipEvent_t start,
                                    hipEvent_t stop) {
    return hipExtModuleLaunchKernel(function, threads_x, threads_y, threads_z, block_x, block_y, block_z, shared_bytes,
                                    stream, parameters, extra, start, stop, 0);
}
