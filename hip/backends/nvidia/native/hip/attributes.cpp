// Launch attributes of streams and kernel nodes. The value is a union, so its conversion depends on the identifier.
#include "../hip.h"

namespace {

template <class Handle, class Set>
hipError_t set_attribute(Set set, Handle handle, hipLaunchAttributeID id, const hipLaunchAttributeValue *value) {
    REQUIRE(value);
    hipLaunchAttribute ours{id, {}, {*value}};
    nv_CUlaunchAttribute theirs;
    CONVERT(ours, theirs);
    TRY(enter());
    return status(set(handle, theirs.id, &theirs.value));
}

template <class Handle, class Get>
hipError_t get_attribute(Get get, Handle handle, hipLaunchAttributeID id, hipLaunchAttributeValue *value) {
    REQUIRE(value);
    hipLaunchAttribute ours;
    nv_CUlaunchAttribute theirs{};
    CONVERT(id, theirs.id);
    TRY(enter());
    TRY(status(get(handle, theirs.id, &theirs.value)));
    CONVERT(theirs, ours);
    *value = ours.val;
    return hipSuccess;
}

}  // namespace

hipError_t hipStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID id, const hipLaunchAttributeValue *value) {
    return set_attribute(nv_cuStreamSetAttribute, (nv_CUstream)stream, id, value);
}

hipError_t hipStreamGetAttribute(hipStream_t stream, hipLaunchAttributeID id, hipLaunchAttributeValue *value) {
    return get_attribute(nv_cuStreamGetAttribute, (nv_CUstream)stream, id, value);
}

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID id,
                                          const hipLaunchAttributeValue *value) {
    return set_attribute(nv_cuGraphKernelNodeSetAttribute, (nv_CUgraphNode)node, id, value);
}

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID id,
                                          hipLaunchAttributeValue *value) {
    return get_attribute(nv_cuGraphKernelNodeGetAttribute, (nv_CUgraphNode)node, id, value);
}
