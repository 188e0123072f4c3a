// Launches, their attributes, and the callbacks of streams.
#pragma once

// CUDA ends `extra` with 0 and HIP with 3. The copy lasts until this thread's next call.
static void **hip_extra(void **theirs) {
    static thread_local void *ours[5];
    int end = 0;
    if (!theirs) return nullptr;
    for (; end < 4 && theirs[end] && theirs[end] != HIP_LAUNCH_PARAM_END; end += 2) {
        ours[end] = theirs[end];
        ours[end + 1] = theirs[end + 1];
    }
    ours[end] = HIP_LAUNCH_PARAM_END;
    return end ? ours : nullptr;
}

template <class Params> void mend(const Params &theirs, hipKernelNodeParams &ours) {
    ours.extra = hip_extra(ours.extra);
    if constexpr (std::is_same_v<decltype(theirs.func), CUfunction>) {
        if (!ours.func) ours.func = theirs.kern;
    }
}

// HIP launches a library's kernel as it does a module's function.
static hipError_t kernel_function(CUfunction *function, CUkernel kernel) {
    REQUIRE(function);
    *function = (CUfunction)kernel;
    return kernel ? hipSuccess : hipErrorInvalidHandle;
}

// What NVRTC's getters give for relocatable code is HIP's bitcode, whatever a program calls it.
static hipJitInputType link_input(CUjitInputType theirs) {
    hipJitInputType ours;
    bool from_compiler = theirs == CU_JIT_INPUT_PTX || theirs == CU_JIT_INPUT_CUBIN;
    return from_compiler || convert(theirs, ours) ? hipJitInputLLVMBitcode : ours;
}

template <class Config, class HipConfig>
hipError_t read_config(const Config *theirs, HipConfig &ours, std::vector<hipLaunchAttribute> &attributes) {
    REQUIRE(theirs && (theirs->attrs || !theirs->numAttrs));
    for (unsigned int i = 0; i < theirs->numAttrs; i++) {
        if ((int)theirs->attrs[i].id == CU_LAUNCH_ATTRIBUTE_IGNORE) continue;
        TRY(hip_status(convert(theirs->attrs[i], attributes.emplace_back())));
    }
    Config plain = *theirs;
    plain.attrs = nullptr;
    CONVERT(plain, ours);
    ours.attrs = attributes.data();
    ours.numAttrs = attributes.size();
    return hipSuccess;
}

static hipError_t launch(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra) {
    HIP_LAUNCH_CONFIG ours;
    std::vector<hipLaunchAttribute> attributes;
    TRY(read_config(config, ours, attributes));
    if (ours.numAttrs) return hipDrvLaunchKernelEx(&ours, (hipFunction_t)function, arguments, hip_extra(extra));
    return hipModuleLaunchKernel((hipFunction_t)function, ours.gridDimX, ours.gridDimY, ours.gridDimZ, ours.blockDimX,
                                 ours.blockDimY, ours.blockDimZ, ours.sharedMemBytes, ours.hStream, arguments,
                                 hip_extra(extra));
}

static hipError_t launch(const cudaLaunchConfig_t *config, const void *function, void **arguments) {
    hipLaunchConfig_t ours;
    std::vector<hipLaunchAttribute> attributes;
    TRY(read_config(config, ours, attributes));
    return hipLaunchKernelExC(&ours, function, arguments);
}

// An attribute's value is a union, which converts only beside its identifier.
template <class Id>
using Attribute = std::conditional_t<std::is_same_v<Id, CUlaunchAttributeID>, CUlaunchAttribute, cudaLaunchAttribute>;

static CUlaunchAttributeValue &value_of(CUlaunchAttribute &attribute) { return attribute.value; }
static cudaLaunchAttributeValue &value_of(cudaLaunchAttribute &attribute) { return attribute.val; }
static hipStream_t hip_handle(CUstream stream) { return (hipStream_t)stream; }
static hipGraphNode_t hip_handle(CUgraphNode node) { return (hipGraphNode_t)node; }

template <auto set, class Handle, class Id, class Value>
hipError_t set_attribute(Handle handle, Id id, const Value *value) {
    Attribute<Id> theirs{id};
    hipLaunchAttribute ours;
    REQUIRE(value);
    value_of(theirs) = *value;
    CONVERT(theirs, ours);
    return set(hip_handle(handle), ours.id, &ours.val);
}

template <auto get, class Handle, class Id, class Value> hipError_t get_attribute(Handle handle, Id id, Value *value) {
    Attribute<Id> theirs;
    hipLaunchAttribute ours{};
    REQUIRE(value);
    CONVERT(id, ours.id);
    TRY(get(hip_handle(handle), ours.id, &ours.val));
    CONVERT(ours, theirs);
    *value = value_of(theirs);
    return hipSuccess;
}

template <class Status>
hipError_t add_callback(CUstream stream, void (*function)(CUstream, Status, void *), void *data, unsigned int flags) {
    struct Waiting {
        decltype(function) run;
        CUstream stream;
        void *data;
    };
    auto call_back = [](hipStream_t, hipError_t status, void *address) {
        Waiting waiting = *(Waiting *)address;
        delete (Waiting *)address;
        waiting.run(waiting.stream, reported<Status>(status), waiting.data);
    };
    REQUIRE(function);
    auto *waiting = new Waiting{function, stream, data};
    hipError_t status = hipStreamAddCallback((hipStream_t)stream, call_back, waiting, flags);
    if (status) delete waiting;
    return status;
}
