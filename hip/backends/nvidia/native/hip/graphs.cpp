// Kernel nodes go to the driver, which alone takes a CUfunction, and other nodes to the runtime.
#include "kernel_arguments.h"

namespace {

// `use(parameters)` calls the driver.
template <class Use> hipError_t with_kernel(const hipKernelNodeParams *ours, Use use) {
    REQUIRE(ours);
    nv_CUDA_KERNEL_NODE_PARAMS theirs;
    std::vector<void *> addresses;
    CONVERT(*ours, theirs);
    TRY(enter());
    TRY(unpack_extra(theirs, addresses));
    return status(use(&theirs));
}

template <class Use> hipError_t with_node(hipGraphNodeParams *ours, Use use) {
    nv_cudaGraphNodeParams theirs;
    CONVERT(*ours, theirs);
    TRY(status(use(&theirs)));
    if (ours->type == hipGraphNodeTypeMemAlloc) ours->alloc.dptr = theirs.alloc.dptr;
    return hipSuccess;
}

}  // namespace

hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies,
                                 size_t count, const hipKernelNodeParams *parameters) {
    return with_kernel(parameters, [&](auto *theirs) {
        return nv_cuGraphAddKernelNode((nv_CUgraphNode *)node, (nv_CUgraph)graph, (const nv_CUgraphNode *)dependencies,
                                       count, theirs);
    });
}

hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams *parameters) {
    return with_kernel(parameters, [&](auto *theirs) {
        return nv_cuGraphKernelNodeSetParams((nv_CUgraphNode)node, theirs);
    });
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                           const hipKernelNodeParams *parameters) {
    return with_kernel(parameters, [&](auto *theirs) {
        return nv_cuGraphExecKernelNodeSetParams((nv_CUgraphExec)executable, (nv_CUgraphNode)node, theirs);
    });
}

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *parameters) {
    REQUIRE(parameters);
    nv_CUDA_KERNEL_NODE_PARAMS theirs{};
    TRY(status(nv_cuGraphKernelNodeGetParams((nv_CUgraphNode)node, &theirs)));
    CONVERT(theirs, *parameters);
    if (theirs.extra) {  // of a captured launch; the copy lasts until this thread's next call
        static thread_local void *extra[5];
        for (int i = 0; i < 4; i++) extra[i] = theirs.extra[i];
        extra[4] = HIP_LAUNCH_PARAM_END;
        parameters->extra = extra;
    }
    return hipSuccess;
}

hipError_t hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count,
                           hipGraphNodeParams *parameters) {
    REQUIRE(parameters);
    if (parameters->type == hipGraphNodeTypeKernel) {
        return hipGraphAddKernelNode(node, graph, dependencies, count, &parameters->kernel);
    }
    return with_node(parameters, [&](auto *theirs) {
        return nv_cudaGraphAddNode((nv_cudaGraphNode_t *)node, (nv_cudaGraph_t)graph,
                                   (const nv_cudaGraphNode_t *)dependencies, nullptr, count, theirs);
    });
}

hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams *parameters) {
    REQUIRE(parameters);
    if (parameters->type == hipGraphNodeTypeKernel) return hipGraphKernelNodeSetParams(node, &parameters->kernel);
    return with_node(parameters, [&](auto *theirs) {
        return nv_cudaGraphNodeSetParams((nv_cudaGraphNode_t)node, theirs);
    });
}

hipError_t hipGraphExecNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, hipGraphNodeParams *parameters) {
    REQUIRE(parameters);
    if (parameters->type == hipGraphNodeTypeKernel) {
        return hipGraphExecKernelNodeSetParams(executable, node, &parameters->kernel);
    }
    return with_node(parameters, [&](auto *theirs) {
        return nv_cudaGraphExecNodeSetParams((nv_cudaGraphExec_t)executable, (nv_cudaGraphNode_t)node, theirs);
    });
}

hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph, hipGraphNode_t *error_node, char *log,
                               size_t log_size) {
    hipGraphInstantiateParams parameters{};
    hipError_t result = hipGraphInstantiateWithParams(executable, graph, &parameters);
    if (error_node) *error_node = parameters.errNode_out;
    if (log && log_size) *log = '\0';
    return result;
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *executable, hipGraph_t graph,
                                         hipGraphInstantiateParams *parameters) {
    REQUIRE(parameters);
    nv_cudaGraphInstantiateParams theirs{parameters->flags, (nv_cudaStream_t)parameters->uploadStream, nullptr, {}};
    nv_cudaError result = nv_cudaGraphInstantiateWithParams((nv_cudaGraphExec_t *)executable, (nv_cudaGraph_t)graph,
                                                            &theirs);
    parameters->errNode_out = (hipGraphNode_t)theirs.errNode_out;
    if (convert(theirs.result_out, parameters->result_out)) parameters->result_out = hipGraphInstantiateError;
    return status(result);
}

hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t *error_node,
                              hipGraphExecUpdateResult *outcome) {
    REQUIRE(error_node && outcome);
    nv_cudaGraphExecUpdateResultInfo info{};
    nv_cudaError result = nv_cudaGraphExecUpdate((nv_cudaGraphExec_t)executable, (nv_cudaGraph_t)graph, &info);
    *error_node = (hipGraphNode_t)info.errorNode;
    if (convert(info.result, *outcome)) *outcome = hipGraphExecUpdateError;
    return status(result);
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph, const hipGraphNode_t *dependencies,
                                        const hipGraphEdgeData *edges, size_t count, hipStreamCaptureMode mode) {
    std::vector<nv_cudaGraphEdgeData> their_edges;
    for (size_t i = 0; edges && i < count; i++) CONVERT(edges[i], their_edges.emplace_back());
    nv_cudaStreamCaptureMode their_mode;
    CONVERT(mode, their_mode);
    return status(nv_cudaStreamBeginCaptureToGraph((nv_cudaStream_t)stream, (nv_cudaGraph_t)graph,
                                                   (const nv_cudaGraphNode_t *)dependencies, their_edges.data(), count,
                                                   their_mode));
}
