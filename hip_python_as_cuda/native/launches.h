// Launches and their attributes.
#pragma once

// CUDA's `extra` has its entries in any order and ends with 0. ROCm's has one order and ends with 3. The copy lasts
// until this thread's next call.
static void **hip_extra(void **theirs) {
    static thread_local void *ours[5];
    if (!theirs || !theirs[0] || theirs[0] == HIP_LAUNCH_PARAM_END) return nullptr;
    // HIP refuses a table in which a key stays null.
    std::fill(ours, ours + 4, nullptr);
    ours[4] = HIP_LAUNCH_PARAM_END;
    for (int i = 0; i < 4 && theirs[i] && theirs[i] != HIP_LAUNCH_PARAM_END; i += 2) {
        int place = theirs[i] == HIP_LAUNCH_PARAM_BUFFER_SIZE ? 2 : 0;
        if (theirs[i + 1]) std::copy_n(theirs + i, 2, ours + place);
    }
    return ours;
}

// The address of each argument within the buffer of `extra`, which has HIP's form.
static hipError_t split_extra(hipFunction_t function, void **extra, std::vector<void *> &arguments) {
    REQUIRE(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE);
    size_t offset, size;
    hipError_t status;
    while (!(status = parameter_info(function, arguments.size(), &offset, &size))) {
        REQUIRE(offset + size <= *(size_t *)extra[3]);
        arguments.push_back((char *)extra[1] + offset);
    }
    return status == hipErrorInvalidValue ? hipSuccess : status;
}

// Whether a launch is right without the attribute. ROCm refuses every attribute that it does not act on.
template <class Attribute> bool can_leave_out(Attribute attribute) {
    const auto &value = value_of(attribute);
    switch ((int)attribute.id) {
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE: return !value.cooperative;
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
        return value.clusterDim.x == 1 && value.clusterDim.y == 1 && value.clusterDim.z == 1;
    // These only allow or prefer something, and HIP has no name for them.
    case CU_LAUNCH_ATTRIBUTE_IGNORE:
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
    case CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING: return true;
    // These are hints about speed.
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
    case CU_LAUNCH_ATTRIBUTE_PRIORITY:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN: return like_rocm();
    default: return false;
    }
}

template <class Config, class HipConfig>
hipError_t read_config(const Config *theirs, HipConfig &ours, std::vector<hipLaunchAttribute> &attributes) {
    REQUIRE(theirs && (theirs->attrs || !theirs->numAttrs));
    for (unsigned int i = 0; i < theirs->numAttrs; i++) {
        if (!can_leave_out(theirs->attrs[i])) TRY(hip_status(convert(theirs->attrs[i], attributes.emplace_back())));
    }
    Config plain = *theirs;
    plain.attrs = nullptr;
    CONVERT(plain, ours);
    ours.attrs = attributes.data();
    ours.numAttrs = attributes.size();
    return hipSuccess;
}

static hipError_t launch_function(HIP_LAUNCH_CONFIG config, const void *kernel, void **arguments, void **extra) {
    CUstream stream = (CUstream)config.hStream;
    hipFunction_t function = function_for(kernel, stream);
    config.hStream = hip_stream(stream);
    if (!config.numAttrs) {
        return hipModuleLaunchKernel(function, config.gridDimX, config.gridDimY, config.gridDimZ, config.blockDimX,
                                     config.blockDimY, config.blockDimZ, config.sharedMemBytes, config.hStream,
                                     arguments, extra);
    }
    // ROCm 7.2's hipDrvLaunchKernelEx ignores `extra`.
    std::vector<void *> addresses;
    if (extra) {
        REQUIRE(!arguments);
        TRY(split_extra(function, extra, addresses));
        arguments = addresses.data();
    }
    // That function also ignores a capture in progress.
    if (config.numAttrs == 1 && config.attrs[0].id == hipLaunchAttributeCooperative) {
        return hipModuleLaunchCooperativeKernel(function, config.gridDimX, config.gridDimY, config.gridDimZ,
                                                config.blockDimX, config.blockDimY, config.blockDimZ,
                                                config.sharedMemBytes, config.hStream, arguments);
    }
    return hipDrvLaunchKernelEx(&config, function, arguments, nullptr);
}

static hipError_t launch(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra) {
    HIP_LAUNCH_CONFIG ours;
    std::vector<hipLaunchAttribute> attributes;
    TRY(read_config(config, ours, attributes));
    return launch_function(ours, function, arguments, hip_extra(extra));
}

static hipError_t launch(const cudaLaunchConfig_t *config, const void *function, void **arguments) {
    hipLaunchConfig_t ours;
    std::vector<hipLaunchAttribute> attributes;
    TRY(read_config(config, ours, attributes));
    if (!known_function(function)) {
        ours.stream = hip_stream(config->stream);
        return hipLaunchKernelExC(&ours, function, arguments);
    }
    // ROCm's runtime launches cooperatively only the kernels that were compiled into the program.
    REQUIRE(ours.dynamicSmemBytes <= UINT32_MAX);
    const dim3 &grid = ours.gridDim, &block = ours.blockDim;
    HIP_LAUNCH_CONFIG flat{grid.x, grid.y, grid.z, block.x, block.y, block.z, (unsigned int)ours.dynamicSmemBytes,
                           ours.stream, ours.attrs, ours.numAttrs};
    return launch_function(flat, function, arguments, nullptr);
}

static hipError_t launch_cooperatively(const void *function, dim3 grid, dim3 block, void **arguments, size_t shared,
                                       CUstream stream) {
    cudaLaunchAttribute attribute{cudaLaunchAttributeCooperative};
    attribute.val.cooperative = 1;
    cudaLaunchConfig_t config{grid, block, shared, stream, &attribute, 1};
    return launch(&config, function, arguments);
}

// CUDA refuses the default streams here, and ROCm would dereference their handles.
static hipError_t require_own_streams(const CUDA_LAUNCH_PARAMS *launches, unsigned int count) {
    int devices;
    TRY(hipGetDeviceCount(&devices));
    REQUIRE(launches && count <= (unsigned int)devices);
    for (unsigned int i = 0; i < count; i++) {
        if (!hip_stream(launches[i].hStream) || launches[i].hStream == CU_STREAM_PER_THREAD) {
            return hipErrorInvalidHandle;
        }
    }
    return hipSuccess;
}

template <auto ask, class Config> hipError_t cluster_occupancy(int *answer, const void *kernel, const Config *config) {
    hipLaunchConfig_t ours;
    std::vector<hipLaunchAttribute> attributes;
    TRY(read_config(config, ours, attributes));
    ours.stream = hip_stream((CUstream)ours.stream);
    return ask(answer, function_for(kernel, (CUstream)ours.stream), &ours);
}
