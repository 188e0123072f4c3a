// Adding each kind of node, and reading and changing its parameters, in a graph or in an executable one.
#include "event.h"
#include "graph.h"
#include "host_work.h"
#include "launch.h"
#include "pools.h"
#include "transfer.h"

using namespace cpu;

namespace {

// Makes a step under the lock, given how deeply its graph is nested.
class Maker {
 public:
  template <class Make>
  Maker(const Make& make)
      : make_(&make),
        call_([](const void* erased, int depth) -> Step { return (*static_cast<const Make*>(erased))(depth); }) {}
  Step operator()(const Graph& graph) const { return call_(make_, graph.depth); }

 private:
  const void* make_;
  Step (*call_)(const void*, int);
};

struct Empty : Operation {
  Empty() : Operation(hipGraphNodeTypeEmpty) {}
  void issue(Stream&) override {}
};

Step step_for(const hipMemcpy3DParms& params) { return make_copy(params); }
Step step_for(const HIP_MEMCPY3D& params) { return make_copy(params); }
Step step_for(const hipHostNodeParams& params) { return std::make_shared<HostCall>(params); }
Step step_for(const hipBatchMemOpNodeParams& params) { return std::make_shared<WordOperations>(params); }

Step step_for(const hipKernelNodeParams& params) {
  require(params.func);
  auto launch = std::make_shared<Launch>(params);
  launch->compare_with_rocm();
  return launch;
}

Step step_for(const hipMemsetParams& params) {
  require(params.width && params.height);
  return std::make_shared<Fill>(params);
}

Step allocation_step(hipMemAllocNodeParams& params, int depth) {
  require(depth == 0, hipErrorNotSupported);
  auto step = std::make_shared<Allocate>(params);
  params.dptr = step->params.dptr;
  return step;
}

Step free_step(void* address, int depth) {
  require(depth == 0, hipErrorNotSupported);
  require(freeable(address)->in_graph);
  return std::make_shared<Free>(address);
}

Step child_step(hipGraph_t graph, int depth) { return std::make_shared<ChildGraph>(lookup<Graph>(graph), depth + 1); }

Step any_step(hipGraphNodeParams& params, int depth) {
  switch (params.type) {
    case hipGraphNodeTypeKernel: return step_for(params.kernel);
    case hipGraphNodeTypeMemcpy: return step_for(params.memcpy.copyParams);
    case hipGraphNodeTypeMemset: return step_for(params.memset);
    case hipGraphNodeTypeHost: return step_for(params.host);
    case hipGraphNodeTypeGraph: return child_step(params.graph.graph, depth);
    case hipGraphNodeTypeEmpty: return std::make_shared<Empty>();
    case hipGraphNodeTypeWaitEvent: return std::make_shared<EventStep>(params.type, params.eventWait.event);
    case hipGraphNodeTypeEventRecord: return std::make_shared<EventStep>(params.type, params.eventRecord.event);
    case hipGraphNodeTypeMemAlloc: return allocation_step(params.alloc, depth);
    case hipGraphNodeTypeMemFree: return free_step(params.free.dptr, depth);
    default: fail(params.type < hipGraphNodeTypeCount ? hipErrorNotSupported : hipErrorInvalidValue);
  }
}

template <class Params>
auto from(const Params* params) {
  return [params](int) { return step_for(at(params)); };
}

auto any(hipGraphNodeParams* params) {
  return [params](int depth) { return any_step(at(params), depth); };
}

auto child(hipGraph_t graph) {
  return [graph](int depth) { return child_step(graph, depth); };
}

auto event_step(hipGraphNodeType type, hipEvent_t event) {
  return [=](int) { return std::make_shared<EventStep>(type, event); };
}

auto copy_1d(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  require_on_rocm(bytes, hipErrorInvalidValue, "a copy node must copy something");
  return [=](int) { return make_copy(to, from, bytes, kind); };
}

auto to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return [=](int) { return make_copy(symbol_address(symbol, offset, bytes), from, bytes, kind); };
}

auto from_symbol(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return [=](int) { return make_copy(to, symbol_address(symbol, offset, bytes), bytes, kind); };
}

hipError_t add(hipGraphNode_t* node, hipGraph_t handle, const hipGraphNode_t* after, size_t count, Maker make) {
  return api([&] {
    require(node);
    Graph& graph = lookup<Graph>(handle);
    *node = handle_of(graph.add(make(graph), after, count));
  });
}

// With no executable graph it is the node itself that changes.
hipError_t set(const hipGraphExec_t* executable, hipGraphNode_t handle, Maker make) {
  return api([&] {
    Node& node = executable ? lookup<Executable>(*executable).graph->clone_of(handle) : lookup<Node>(handle);
    require(node.step->type != hipGraphNodeTypeMemAlloc && node.step->type != hipGraphNodeTypeMemFree,
            hipErrorNotSupported);
    Step step = make(*node.graph);
    auto *old_copy = dynamic_cast<Copy*>(node.step.get()), *new_copy = dynamic_cast<Copy*>(step.get());
    if (executable && old_copy && new_copy) {
      require_on_rocm(old_copy->params.kind == new_copy->params.kind, hipErrorInvalidValue,
                      "the kind of a copy cannot change in an executable graph");
    }
    replace_step(node, step);
  });
}

template <class Kind>
Kind& step_of(hipGraphNode_t node) {
  return at(dynamic_cast<Kind*>(lookup<Node>(node).step.get()));
}

template <class Kind, class Params>
hipError_t get(hipGraphNode_t node, Params* params) {
  return api([&] { at(params) = step_of<Kind>(node).params; });
}

hipError_t get_event(hipGraphNodeType type, hipGraphNode_t node, hipEvent_t* event) {
  return api([&] {
    require(step_of<EventStep>(node).type == type);
    at(event) = handle_of(*step_of<EventStep>(node).event);
  });
}

LaunchAttributes& kernel_attributes(hipGraphNode_t node) {
  step_of<Launch>(node);
  return lookup<Node>(node).attributes;
}

hipLaunchAttributeValue& kernel_attribute(hipGraphNode_t node, hipLaunchAttributeID id) {
  require_on_rocm(id == hipLaunchAttributeAccessPolicyWindow || id == hipLaunchAttributeCooperative ||
                      id == hipLaunchAttributePriority,
                  hipErrorInvalidValue, "its kernel nodes lack this attribute");
  return kernel_attributes(node)[id];
}

}  // namespace

hipError_t hipGraphAddNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                           hipGraphNodeParams* params) {
  return add(node, graph, after, count, any(params));
}

hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams* params) {
  return set(nullptr, node, any(params));
}

hipError_t hipGraphExecNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, hipGraphNodeParams* params) {
  return set(&executable, node, any(params));
}

hipError_t hipGraphAddEmptyNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count) {
  return add(node, graph, after, count, [](int) { return std::make_shared<Empty>(); });
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                 const hipKernelNodeParams* params) {
  return add(node, graph, after, count, from(params));
}

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams* params) {
  return get<Launch>(node, params);
}

hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams* params) {
  return set(nullptr, node, from(params));
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                           const hipKernelNodeParams* params) {
  return set(&executable, node, from(params));
}

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                 const hipMemcpy3DParms* params) {
  return add(node, graph, after, count, from(params));
}

hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms* params) {
  return get<Copy>(node, params);
}

hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms* params) {
  return set(nullptr, node, from(params));
}

hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, hipMemcpy3DParms* params) {
  return set(&executable, node, from(params));
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                 const hipMemsetParams* params) {
  return add(node, graph, after, count, from(params));
}

hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams* params) { return get<Fill>(node, params); }

hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams* params) {
  return set(nullptr, node, from(params));
}

hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                           const hipMemsetParams* params) {
  return set(&executable, node, from(params));
}

hipError_t hipGraphAddHostNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                               const hipHostNodeParams* params) {
  return add(node, graph, after, count, from(params));
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams* params) {
  return get<HostCall>(node, params);
}

hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams* params) {
  return set(nullptr, node, from(params));
}

hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                         const hipHostNodeParams* params) {
  return set(&executable, node, from(params));
}

hipError_t hipGraphAddBatchMemOpNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                     const hipBatchMemOpNodeParams* params) {
  return add(node, graph, after, count, from(params));
}

hipError_t hipGraphBatchMemOpNodeGetParams(hipGraphNode_t node, hipBatchMemOpNodeParams* params) {
  return get<WordOperations>(node, params);
}

hipError_t hipGraphBatchMemOpNodeSetParams(hipGraphNode_t node, hipBatchMemOpNodeParams* params) {
  return set(nullptr, node, from(params));
}

hipError_t hipGraphExecBatchMemOpNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                               const hipBatchMemOpNodeParams* params) {
  return set(&executable, node, from(params));
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                   void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return add(node, graph, after, count, copy_1d(to, from, bytes, kind));
}

hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void* to, const void* from, size_t bytes,
                                         hipMemcpyKind kind) {
  return set(nullptr, node, copy_1d(to, from, bytes, kind));
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t executable, hipGraphNode_t node, void* to, const void* from,
                                             size_t bytes, hipMemcpyKind kind) {
  return set(&executable, node, copy_1d(to, from, bytes, kind));
}

hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                                         size_t count, const void* symbol, const void* from, size_t bytes,
                                         size_t offset, hipMemcpyKind kind) {
  return add(node, graph, after, count, to_symbol(symbol, from, bytes, offset, kind));
}

hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void* symbol, const void* from, size_t bytes,
                                               size_t offset, hipMemcpyKind kind) {
  return set(nullptr, node, to_symbol(symbol, from, bytes, offset, kind));
}

hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t executable, hipGraphNode_t node, const void* symbol,
                                                   const void* from, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return set(&executable, node, to_symbol(symbol, from, bytes, offset, kind));
}

hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                                           size_t count, void* to, const void* symbol, size_t bytes, size_t offset,
                                           hipMemcpyKind kind) {
  return add(node, graph, after, count, from_symbol(to, symbol, bytes, offset, kind));
}

hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void* to, const void* symbol, size_t bytes,
                                                 size_t offset, hipMemcpyKind kind) {
  return set(nullptr, node, from_symbol(to, symbol, bytes, offset, kind));
}

hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t executable, hipGraphNode_t node, void* to,
                                                     const void* symbol, size_t bytes, size_t offset,
                                                     hipMemcpyKind kind) {
  return set(&executable, node, from_symbol(to, symbol, bytes, offset, kind));
}

hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                    const HIP_MEMCPY3D* params, hipCtx_t) {
  return add(node, graph, after, count, from(params));
}

hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                              const HIP_MEMCPY3D* params, hipCtx_t) {
  return set(&executable, node, from(params));
}

hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                    const hipMemsetParams* params, hipCtx_t) {
  return add(node, graph, after, count, from(params));
}

hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                              const hipMemsetParams* params, hipCtx_t) {
  return set(&executable, node, from(params));
}

hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D* params) {
  return set(nullptr, node, from(params));
}

hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D* params) {
  return api([&] { at(params) = driver_params(step_of<Copy>(node)); });
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                     hipGraph_t source) {
  return add(node, graph, after, count, child(source));
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, hipGraph_t source) {
  return set(&executable, node, child(source));
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t* graph) {
  return api([&] { at(graph) = handle_of(*step_of<ChildGraph>(node).graph); });
}

hipError_t hipGraphAddEventRecordNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                      hipEvent_t event) {
  return add(node, graph, after, count, event_step(hipGraphNodeTypeEventRecord, event));
}

hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return set(nullptr, node, event_step(hipGraphNodeTypeEventRecord, event));
}

hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t executable, hipGraphNode_t node, hipEvent_t event) {
  return set(&executable, node, event_step(hipGraphNodeTypeEventRecord, event));
}

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return get_event(hipGraphNodeTypeEventRecord, node, event);
}

hipError_t hipGraphAddEventWaitNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                    hipEvent_t event) {
  return add(node, graph, after, count, event_step(hipGraphNodeTypeWaitEvent, event));
}

hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return set(nullptr, node, event_step(hipGraphNodeTypeWaitEvent, event));
}

hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t executable, hipGraphNode_t node, hipEvent_t event) {
  return set(&executable, node, event_step(hipGraphNodeTypeWaitEvent, event));
}

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return get_event(hipGraphNodeTypeWaitEvent, node, event);
}

hipError_t hipGraphAddMemAllocNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                   hipMemAllocNodeParams* params) {
  return add(node, graph, after, count, [&](int depth) { return allocation_step(at(params), depth); });
}

hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams* params) {
  return get<Allocate>(node, params);
}

hipError_t hipGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                  void* address) {
  return add(node, graph, after, count, [&](int depth) { return free_step(address, depth); });
}

hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                     void* address) {
  return hipGraphAddMemFreeNode(node, graph, after, count, address);
}

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void* address) {
  return api([&] { at(static_cast<void**>(address)) = step_of<Free>(node).memory->begin; });
}

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID id,
                                          hipLaunchAttributeValue* value) {
  return api([&] { at(value) = kernel_attribute(node, id); });
}

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID id,
                                          const hipLaunchAttributeValue* value) {
  require_on_rocm(id != hipLaunchAttributePriority, hipErrorInvalidValue, "a kernel node's priority cannot be set");
  return api([&] { kernel_attribute(node, id) = at(value); });
}

hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t source, hipGraphNode_t destination) {
  return api([&] { kernel_attributes(destination) = kernel_attributes(source); });
}
