// Graphs. HIP's edges carry no data, so they are all of the default kind, whose bytes are zero.
#pragma once

template <class Edge> hipError_t plain_edges(const Edge *edges, size_t count) {
    for (size_t i = 0; edges && i < count; i++) {
        if (edges[i].from_port || edges[i].to_port || edges[i].type) return hipErrorNotSupported;
    }
    return hipSuccess;
}

template <class Edge> void clear_edges(Edge *edges, const size_t *count) {
    if (edges && count) memset(edges, 0, *count * sizeof *edges);
}

template <class State, class Id, class Edge>
hipError_t capture_info(CUstream stream, State *state, Id *id, CUgraph *graph, const CUgraphNode **nodes,
                        const Edge **edges, size_t *count) {
    static thread_local std::vector<Edge> plain;
    size_t found = 0;
    TRY(hipStreamGetCaptureInfo_v2(hip_stream(stream), (hipStreamCaptureStatus *)state, (unsigned long long *)id,
                                   (hipGraph_t *)graph, (const hipGraphNode_t **)nodes,
                                   nodes || count ? &found : nullptr));
    if (plain.size() < found) plain.resize(found);
    if (edges) *edges = plain.data();
    if (count) *count = found;
    return hipSuccess;
}

template <class Info> hipError_t update_executable(CUgraphExec executable, CUgraph graph, Info *info) {
    hipGraphExecUpdateResult result = hipGraphExecUpdateError;
    REQUIRE(info);
    *info = {};
    hipError_t status =
        hipGraphExecUpdate((hipGraphExec_t)executable, (hipGraph_t)graph, (hipGraphNode_t *)&info->errorNode, &result);
    CONVERT(result, info->result);
    return status;
}

template <class Params> void mend(const Params &, hipGraphInstantiateParams &ours) {
    ours.uploadStream = hip_stream((CUstream)ours.uploadStream);
}

template <class Params> void mend(const Params &theirs, hipKernelNodeParams &ours) {
    ours.extra = hip_extra(ours.extra);
    if constexpr (std::is_same_v<decltype(theirs.func), CUfunction>) {
        if (!ours.func) ours.func = theirs.kern;
    }
    ours.func = function_for(ours.func, nullptr);
}

static void mend(const hipKernelNodeParams &ours, CUDA_KERNEL_NODE_PARAMS &theirs) {
    if (auto known = known_function(ours.func); known && known->library) theirs.kern = (CUkernel)ours.func;
}

template <class Params> void mend(const Params &theirs, hipGraphNodeParams &ours) {
    if (ours.type == hipGraphNodeTypeKernel) mend(theirs.kernel, ours.kernel);
}

// What a call has written into parameters that it also read.
template <class Params> void give_back(const hipMemAllocNodeParams &ours, Params &theirs) {
    theirs.dptr = (decltype(theirs.dptr))ours.dptr;
}

template <class Params> void give_back(const hipGraphNodeParams &ours, Params &theirs) {
    if (ours.type == hipGraphNodeTypeMemAlloc) give_back(ours.alloc, theirs.alloc);
}

static void give_back(const hipGraphInstantiateParams &ours, CUDA_GRAPH_INSTANTIATE_PARAMS &theirs) {
    theirs.hErrNode_out = (CUgraphNode)ours.errNode_out;
    theirs.result_out = (CUgraphInstantiateResult)ours.result_out;
}

static void give_back(const hipGraphInstantiateParams &ours, cudaGraphInstantiateParams &theirs) {
    theirs.errNode_out = (cudaGraphNode_t)ours.errNode_out;
    theirs.result_out = (cudaGraphInstantiateResult)ours.result_out;
}

// HIP's general node holds the runtime's kind of copy, so the driver's goes through the calls for copies.
static bool is_copy(const CUgraphNodeParams *params) { return params && params->type == CU_GRAPH_NODE_TYPE_MEMCPY; }

static hipError_t add_copy(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                           const CUgraphNodeParams *params) {
    return hip_status(
        cuGraphAddMemcpyNode(node, graph, after, count, &params->memcpy.copyParams, params->memcpy.copyCtx));
}

static hipError_t set_copy(CUgraphNode node, const CUgraphNodeParams *params) {
    return hip_status(cuGraphMemcpyNodeSetParams(node, &params->memcpy.copyParams));
}

static hipError_t set_copy(CUgraphExec executable, CUgraphNode node, const CUgraphNodeParams *params) {
    return hip_status(
        cuGraphExecMemcpyNodeSetParams(executable, node, &params->memcpy.copyParams, params->memcpy.copyCtx));
}
