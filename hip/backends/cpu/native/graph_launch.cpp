// Executable graphs. A launch queues the nodes on its stream, one after another.
#include <algorithm>

#include "graph.h"
#include "pools.h"

using namespace cpu;

namespace {

void require_acyclic(const Graph& graph) {
  for (Node* node : graph.in_order()) {
    if (auto* child = dynamic_cast<ChildGraph*>(node->step.get())) require_acyclic(*child->graph);
  }
}

// So that a launch that is refused queues nothing.
void check_steps(const Graph& graph, bool frees_first) {
  const bool allocates = graph.has_memory_nodes();
  for (Node* node : graph.nodes) {
    if (auto* child = dynamic_cast<ChildGraph*>(node->step.get())) check_steps(*child->graph, false);
    if (auto* allocate = dynamic_cast<Allocate*>(node->step.get())) require(frees_first || !allocate->memory->live);
    if (node->enabled && !allocates) node->step->check();
  }
}

// Nodes pair up in the order in which they were added.
hipGraphExecUpdateResult compare(const Graph& old, const Graph& fresh, hipGraphNode_t& culprit) {
  if (old.nodes.size() != fresh.nodes.size()) return hipGraphExecUpdateErrorTopologyChanged;
  std::map<const Node*, const Node*> partners;
  auto partner = fresh.nodes.begin();
  for (Node* node : old.nodes) partners[node] = *partner++;
  for (Node* node : old.nodes) {
    const Node &before = *node, &after = *partners[node];
    culprit = handle_of(after);
    if (before.step->type != after.step->type) return hipGraphExecUpdateErrorNodeTypeChanged;
    auto same = [&](const Node* a, const Node* b) { return partners[a] == b; };
    if (!std::equal(before.dependencies.begin(), before.dependencies.end(), after.dependencies.begin(),
                    after.dependencies.end(), same)) {
      return hipGraphExecUpdateErrorTopologyChanged;
    }
  }
  culprit = nullptr;
  return hipGraphExecUpdateSuccess;
}

Node& switchable(hipGraphExec_t executable, hipGraphNode_t handle) {
  Node& node = lookup<Executable>(executable).graph->clone_of(handle);
  require(node.step->type <= hipGraphNodeTypeMemset);
  return node;
}

hipError_t instantiate(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags) {
  return api([&] {
    require(executable && flags < 2 * hipGraphInstantiateFlagUseNodePriority);
    require(!(flags & hipGraphInstantiateFlagDeviceLaunch));
    auto made = std::make_shared<Executable>();
    made->graph = lookup<Graph>(graph).clone(0);
    made->flags = flags;
    require_acyclic(*made->graph);
    *executable = publish(made);
  });
}

}  // namespace

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags) {
  require_on_rocm(
      !flags || flags == hipGraphInstantiateFlagAutoFreeOnLaunch || flags == hipGraphInstantiateFlagUseNodePriority,
      hipErrorInvalidValue, "it takes only one flag, AutoFreeOnLaunch or UseNodePriority");
  return instantiate(executable, graph, flags);
}

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t* culprit, char* log,
                               size_t log_size) {
  set_if_asked(culprit, nullptr);
  if (log_size) set_if_asked(log, '\0');
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t* executable, hipGraph_t graph,
                                         hipGraphInstantiateParams* params) {
  if (!params) return api([] { fail(hipErrorInvalidValue); });
  hipError_t status = instantiate(executable, graph, params->flags);
  params->errNode_out = nullptr;
  params->result_out = status == hipSuccess ? hipGraphInstantiateSuccess : hipGraphInstantiateError;
  return status;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return api([&] { withdraw(lookup<Executable>(executable)); });
}

hipError_t hipGraphExecGetFlags(hipGraphExec_t executable, unsigned long long* flags) {
  return api([&] { at(flags) = lookup<Executable>(executable).flags; });
}

hipError_t hipGraphUpload(hipGraphExec_t executable, hipStream_t stream) {
  return api([&] {
    lookup<Executable>(executable);
    stream_of(stream);
  });
}

hipError_t hipGraphLaunch(hipGraphExec_t handle, hipStream_t stream) {
  return api([&] {
    Executable& executable = lookup<Executable>(handle);
    const Graph& graph = *executable.graph;
    Stream& found = stream_of(stream);
    not_captured_on_rocm(found);
    if (found.capture) return found.submit(std::make_shared<ChildGraph>(graph, 1));
    refuse_if_capturing(found);
    check_steps(graph, executable.flags & hipGraphInstantiateFlagAutoFreeOnLaunch);
    for (Node* node : graph.nodes) {
      if (auto* allocate = dynamic_cast<Allocate*>(node->step.get())) release(allocate->memory);
    }
    if (!reached(executable.last_launch)) found.push(nullptr, executable.last_launch);
    graph.issue(found);
    found.keep(executable.graph);  // with its user objects
    executable.last_launch = {found.end()};
  });
}

hipError_t hipGraphExecUpdate(hipGraphExec_t handle, hipGraph_t graph, hipGraphNode_t* culprit,
                              hipGraphExecUpdateResult* result) {
  return api([&] {
    Executable& executable = lookup<Executable>(handle);
    const Graph &old = *executable.graph, &fresh = lookup<Graph>(graph);
    at(culprit) = nullptr;
    at(result) = compare(old, fresh, *culprit);
    require(*result == hipGraphExecUpdateSuccess, hipErrorGraphExecUpdateFailure);
    // The nodes of the graph that was instantiated go on naming their counterparts.
    auto updated = fresh.clone(0);
    std::map<hipGraphNode_t, hipGraphNode_t> successors;
    auto successor = updated->nodes.begin();
    for (Node* node : old.nodes) {
      successors[handle_of(*node)] = handle_of(**successor);
      (*successor++)->enabled = node->enabled;
    }
    updated->clones.clear();
    for (const auto& [original, clone] : old.clones) updated->clones[original] = successors[clone];
    executable.graph = updated;
  });
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t executable, hipGraphNode_t node, unsigned enabled) {
  return api([&] { switchable(executable, node).enabled = enabled; });
}

hipError_t hipGraphNodeGetEnabled(hipGraphExec_t executable, hipGraphNode_t node, unsigned* enabled) {
  return api([&] { at(enabled) = switchable(executable, node).enabled; });
}
