// What a program asks of a module's function or a library's kernel.
#pragma once

// The function that stands for a library's kernel on `device`. Any other function stands for itself.
static hipError_t function_on(int device, const void *kernel, CUfunction *function) {
    auto known = known_function(kernel);
    *function = (CUfunction)kernel;
    if (!known || !known->library || (known->device == device && known->module)) return hipSuccess;
    return kernel_on(device, known->library, known->name.c_str(), function);
}

// The function to launch in `stream`. If there is none, HIP refuses the null handle.
static hipFunction_t function_for(const void *kernel, CUstream stream) {
    auto known = loaded.last_library ? known_function(kernel) : nullptr;
    if (!known || !known->library) return (hipFunction_t)kernel;
    int devices, device = 0;
    CUfunction function;
    if (hipGetDeviceCount(&devices)) return nullptr;
    if (devices > 1 && hipStreamGetDevice(hip_stream(stream), &device)) return nullptr;
    return function_on(device, kernel, &function) ? nullptr : (hipFunction_t)function;
}

static constexpr int CURRENT_DEVICE = INT32_MIN;

// Runs `call(function)` with the function's own device current. On another device, ROCm dereferences a null pointer.
template <class Call> hipError_t with_function(const void *kernel, int device, Call call) {
    CUfunction function;
    if (!kernel) return hipErrorInvalidHandle;
    TRY(device == CURRENT_DEVICE ? hipGetDevice(&device) : hipDeviceGet(&device, device));
    TRY(function_on(device, kernel, &function));
    if (auto known = known_function(function)) device = known->device;
    return on_device(device, [&] { return call((hipFunction_t)function); });
}

static hipError_t kernel_function(CUfunction *function, CUkernel kernel) {
    REQUIRE(function);
    return with_function(kernel, CURRENT_DEVICE, [&](hipFunction_t found) {
        *function = (CUfunction)found;
        return hipSuccess;
    });
}

static hipError_t kernel_library(CUlibrary *library, CUkernel kernel) {
    auto known = known_function(kernel);
    REQUIRE(library);
    if (!known || !known->library) return hipErrorInvalidHandle;
    *library = known->library;
    return hipSuccess;
}

static hipError_t function_module(CUmodule *module, CUfunction function) {
    auto known = known_function(function);
    REQUIRE(module);
    if (!known || !known->module) return hipErrorInvalidHandle;
    *module = (CUmodule)known->module;
    return hipSuccess;
}

// ROCm's hipKernelGetName knows only the kernels of its own libraries.
static hipError_t function_name(const char **name, const void *kernel) {
    REQUIRE(name && kernel);
    return with_function(kernel, CURRENT_DEVICE, [&](hipFunction_t function) {
        return (*name = hipKernelNameRef(function)) ? hipSuccess : hipErrorInvalidHandle;
    });
}

void hipc_read_code(const void *function, void (*take)(void *, const char *, const char *, size_t), void *taker) {
    if (auto known = known_function(function))
        take(taker, known->name.c_str(), known->image->data(), known->image->size());
}

// The index after the last is an invalid value, which is how programs count the parameters.
static hipError_t parameter_info(const void *kernel, size_t index, size_t *offset, size_t *size) {
    size_t unwanted;
    REQUIRE(offset);
    return with_function(kernel, CURRENT_DEVICE, [&](hipFunction_t function) {
        int found = hipc_services.parameter(function, index, offset, size ? size : &unwanted);
        return found > 0 ? hipSuccess : found == 0 ? hipErrorInvalidValue : hipErrorInvalidHandle;
    });
}

// HIP loads a module's functions with the module.
static hipError_t load_function(CUfunction function) {
    const char *name;
    return function_name(&name, function);
}

static hipError_t function_is_loaded(CUfunctionLoadingState *state, CUfunction function) {
    REQUIRE(state);
    *state = CU_FUNCTION_LOADING_STATE_LOADED;
    return load_function(function);
}

static hipError_t function_attribute(int *value, CUfunction_attribute attribute, const void *kernel,
                                     CUdevice device = CURRENT_DEVICE) {
    REQUIRE(value && attribute < CU_FUNC_ATTRIBUTE_MAX);
    return with_function(kernel, device, [&](hipFunction_t function) {
        // HIP numbers the attributes as CUDA does, but ends before those that tell what a kernel requires of clusters.
        hipError_t status = hipFuncGetAttribute(value, (hipFunction_attribute)attribute, function);
        if (status == hipErrorInvalidValue && attribute >= CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET) {
            forget_failure(status);
            *value = 0;
            return hipSuccess;
        }
        // ROCm gives one less than the size of constant memory, even where that is 0.
        if (!status && attribute == CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES) *value = std::max(*value, 0);
        return status;
    });
}

// The runtime's calls also take a kernel that hipcc compiled into the program, and ROCm's take only those.
static hipError_t function_attributes(cudaFuncAttributes *theirs, const void *kernel) {
    hipFuncAttributes ours{};
    REQUIRE(theirs);
    hipError_t status = hipSuccess;
    auto get = [&](auto &field, CUfunction_attribute attribute) {
        int value = 0;
        if (!status) status = function_attribute(&value, attribute, kernel);
        field = value;
    };
    if (known_function(kernel)) {
        get(ours.binaryVersion, CU_FUNC_ATTRIBUTE_BINARY_VERSION);
        get(ours.cacheModeCA, CU_FUNC_ATTRIBUTE_CACHE_MODE_CA);
        get(ours.constSizeBytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
        get(ours.localSizeBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
        get(ours.maxDynamicSharedSizeBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
        get(ours.maxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
        get(ours.numRegs, CU_FUNC_ATTRIBUTE_NUM_REGS);
        get(ours.preferredShmemCarveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
        get(ours.ptxVersion, CU_FUNC_ATTRIBUTE_PTX_VERSION);
        get(ours.sharedSizeBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    } else {
        status = hipFuncGetAttributes(&ours, kernel);
    }
    TRY(status);
    CONVERT(ours, *theirs);
    return hipSuccess;
}

// The driver and the runtime number these attributes, and the configurations below, alike.
template <class Attribute>
hipError_t set_function_attribute(const void *kernel, Attribute theirs, int value, int device = CURRENT_DEVICE) {
    hipFuncAttribute ours;
    CONVERT((cudaFuncAttribute)theirs, ours);
    return with_function(kernel, device,
                         [&](hipFunction_t function) { return hipFuncSetAttribute(function, ours, value); });
}

static hipError_t set_kernel_attribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
    return set_function_attribute(kernel, attribute, value, device);
}

template <class Config> hipError_t set_cache_config(const void *kernel, Config config, int device = CURRENT_DEVICE) {
    return with_function(kernel, device, [&](hipFunction_t function) {
        return hipFuncSetCacheConfig(function, (hipFuncCache_t)config);
    });
}

static hipError_t active_blocks(int *blocks, const void *kernel, int threads, size_t shared, unsigned int flags = 0) {
    return with_function(kernel, CURRENT_DEVICE, [&](hipFunction_t function) {
        return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared, flags);
    });
}

static hipError_t runtime_active_blocks(int *blocks, const void *kernel, int threads, size_t shared,
                                        unsigned int flags = 0) {
    if (known_function(kernel)) return active_blocks(blocks, kernel, threads, shared, flags);
    return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, shared, flags);
}

// The most dynamic shared memory with which `blocks` blocks are still active at once.
static hipError_t available_shared_memory(size_t *bytes, const void *kernel, int blocks, int threads) {
    REQUIRE(bytes);
    if (!like_rocm() || !known_function(kernel)) {
        return hipOccupancyAvailableDynamicSMemPerBlock(bytes, function_for(kernel, nullptr), blocks, threads);
    }
    int low = 0, high, active;
    TRY(function_attribute(&high, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel));
    TRY(active_blocks(&active, kernel, threads, 0));
    REQUIRE(blocks > 0 && active >= blocks);
    while (low < high) {
        int middle = high - (high - low) / 2;
        TRY(active_blocks(&active, kernel, threads, middle));
        if (active >= blocks) low = middle;
        else high = middle - 1;
    }
    *bytes = low;
    return hipSuccess;
}

// The block size with the most active threads. `shared_for` gives the dynamic shared memory that a size needs.
static hipError_t best_block_size(int *grid, int *block, CUfunction kernel, CUoccupancyB2DSize shared_for,
                                  size_t shared, int limit, unsigned int flags = 0) {
    REQUIRE(grid && block && limit >= 0);
    if (!shared_for) {
        TRY(with_function(kernel, CURRENT_DEVICE, [&](hipFunction_t function) {
            return hipModuleOccupancyMaxPotentialBlockSizeWithFlags(grid, block, function, shared, limit, flags);
        }));
        // ROCm rounds the size up to whole wavefronts, even past the limit.
        if (!limit || *block <= limit) return hipSuccess;
    }
    int device, units, most, best_blocks = 0;
    TRY(hipGetDevice(&device));
    TRY(device_attribute(&units, cudaDevAttrMultiProcessorCount, device));
    TRY(function_attribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel));
    *block = 0;
    for (int threads = limit ? std::min(limit, most) : most; threads > 0;
         threads = (threads - 1) / WARP_SIZE * WARP_SIZE) {
        int blocks;
        TRY(active_blocks(&blocks, kernel, threads, shared_for ? shared_for(threads) : shared, flags));
        if (blocks * threads <= best_blocks * *block) continue;
        best_blocks = blocks;
        *block = threads;
    }
    *grid = best_blocks * units;
    return hipSuccess;
}
