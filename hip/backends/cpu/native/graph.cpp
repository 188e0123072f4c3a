// A graph's shape.
#include "graph.h"

#include <algorithm>
#include <cstdio>

#include "launch.h"
#include "names.h"

using namespace cpu;

namespace {

void add_edge(Node& from, Node& to) {
  from.dependents.add(&to);
  to.dependencies.add(&from);
}

void remove_edge(Node& from, Node& to) {
  from.dependents.remove(&to);
  to.dependencies.remove(&from);
}

// With no array this only counts; with one, `count` is its room, and what is left over is null.
void report(const std::vector<const Node*>& nodes, hipGraphNode_t* result, size_t* count) {
  require(count);
  for (size_t i = 0; result && i < *count; ++i) result[i] = i < nodes.size() ? handle_of(*nodes[i]) : Handle{};
  *count = result ? std::min(*count, nodes.size()) : nodes.size();
}

template <class Wanted>
std::vector<const Node*> select(const Graph& graph, Wanted wanted) {
  std::vector<const Node*> found;
  for (Node* node : graph.nodes) {
    if (wanted(*node)) found.push_back(node);
  }
  return found;
}

// All of the edges change, or none.
void change_edges(hipGraph_t handle, const hipGraphNode_t* from, const hipGraphNode_t* to, size_t count, bool add) {
  Graph& graph = lookup<Graph>(handle);
  require(!count || (from && to));
  std::map<std::pair<Node*, Node*>, bool> seen;
  for (size_t i = 0; i < count; ++i) {
    Node &source = graph.member(from[i]), &target = graph.member(to[i]);
    require(&source != &target && target.dependencies.contains(&source) != add);
    require(seen.insert({{&source, &target}, true}).second);
  }
  for (size_t i = 0; i < count; ++i) {
    Node &source = graph.member(from[i]), &target = graph.member(to[i]);
    add ? add_edge(source, target) : remove_edge(source, target);
  }
}

}  // namespace

Graph::~Graph() {
  for (Node* node : nodes) withdraw(*node);
  for (const auto& [object, count] : references) drop_references(*object, count);
}

Node& Graph::add(Step step, const hipGraphNode_t* dependencies, size_t count) {
  require(dependencies || !count);
  NodeSet before;
  for (size_t i = 0; i < count; ++i) {
    require(!before.contains(&member(dependencies[i])));
    before.add(&member(dependencies[i]));
  }
  auto node = std::make_shared<Node>();
  node->graph = this;
  node->step = std::move(step);
  publish(node);
  nodes.add(node.get());
  for (Node* other : before) add_edge(*other, *node);
  return *node;
}

Node& Graph::member(hipGraphNode_t handle) {
  Node& node = lookup<Node>(handle);
  require(node.graph == this);
  return node;
}

Node& Graph::clone_of(hipGraphNode_t original) {
  auto found = clones.find(original);
  require(found != clones.end());
  return member(found->second);
}

std::shared_ptr<Graph> Graph::clone(int new_depth) const {
  require(new_depth <= kMaxDepth);
  auto copy = std::make_shared<Graph>();
  copy->depth = new_depth;
  for (Node* node : nodes) {
    auto* child = dynamic_cast<ChildGraph*>(node->step.get());
    Node& twin = copy->add(child ? std::make_shared<ChildGraph>(*child->graph, new_depth + 1) : node->step, nullptr, 0);
    twin.attributes = node->attributes;
    twin.enabled = node->enabled;
    copy->clones[handle_of(*node)] = handle_of(twin);
  }
  for (Node* node : nodes) {
    Node& twin = copy->clone_of(handle_of(*node));
    for (Node* other : node->dependencies) add_edge(copy->clone_of(handle_of(*other)), twin);
  }
  copy->references = references;
  for (const auto& [object, count] : references) add_references(*object, count);
  return copy;
}

// Depth first from each node as it was added, so a captured graph keeps the order of its calls.
std::vector<Node*> Graph::in_order() const {
  enum State { unseen, open, placed };
  std::map<Node*, State> states;
  std::vector<Node*> order;
  std::vector<std::pair<Node*, std::list<Node*>::const_iterator>> path;
  auto enter = [&](Node* node) {
    State& state = states[node];
    require(state != open);
    if (state == placed) return;
    state = open;
    path.push_back({node, node->dependencies.begin()});
  };
  for (Node* start : nodes) {
    for (enter(start); !path.empty();) {
      auto& [node, next] = path.back();
      if (next != node->dependencies.end()) {
        enter(*next++);
      } else {
        states[node] = placed;
        order.push_back(node);
        path.pop_back();
      }
    }
  }
  return order;
}

bool Graph::has_memory_nodes() const {
  return std::any_of(nodes.begin(), nodes.end(), [](const auto& node) {
    return node->step->type == hipGraphNodeTypeMemAlloc || node->step->type == hipGraphNodeTypeMemFree;
  });
}

void Graph::issue(Stream& stream) const {
  for (Node* node : in_order()) {
    auto* launch = dynamic_cast<Launch*>(node->step.get());
    if (!node->enabled) continue;
    if (launch && node->attributes[hipLaunchAttributeCooperative].cooperative) {
      std::make_shared<Launch>(launch->params, true)->issue(stream);
    } else {
      node->step->issue(stream);
    }
  }
}

ChildGraph::ChildGraph(const Graph& source, int depth) : Operation(hipGraphNodeTypeGraph) {
  require(!source.has_memory_nodes(), hipErrorNotSupported);
  publish(graph = source.clone(depth));
}

void cpu::replace_step(Node& node, Step step) {
  require(node.step->type == step->type);
  node.step = std::move(step);
}

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  return api([&] {
    require(graph && flags == 0);
    *graph = publish(std::make_shared<Graph>());
  });
}

hipError_t hipGraphDestroy(hipGraph_t handle) {
  return api([&] {
    Graph& graph = lookup<Graph>(handle);
    require(graph.depth == 0, hipErrorIllegalState);
    withdraw(graph);
  });
}

hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t handle) {
  return api([&] {
    require(clone);
    const Graph& graph = lookup<Graph>(handle);
    require(!graph.has_memory_nodes(), hipErrorNotSupported);
    *clone = publish(graph.clone(0));
  });
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t* node, hipGraphNode_t original, hipGraph_t clone) {
  return api([&] { at(node) = handle_of(lookup<Graph>(clone).clone_of(original)); });
}

hipError_t hipGraphDestroyNode(hipGraphNode_t handle) {
  return api([&] {
    Node& node = lookup<Node>(handle);
    while (!node.dependencies.empty()) remove_edge(**node.dependencies.begin(), node);
    while (!node.dependents.empty()) remove_edge(node, **node.dependents.begin());
    node.graph->nodes.remove(&node);
    withdraw(node);
  });
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                   size_t count) {
  return api([&] { change_edges(graph, from, to, count, true); });
}

hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                      size_t count) {
  return api([&] { change_edges(graph, from, to, count, false); });
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return api([&] { report(select(lookup<Graph>(graph), [](const Node&) { return true; }), nodes, count); });
}

hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return api([&] {
    report(select(lookup<Graph>(graph), [](const Node& node) { return node.dependencies.empty(); }), nodes, count);
  });
}

hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to, size_t* count) {
  return api([&] {
    require(!from == !to);
    std::vector<const Node*> sources, targets;
    for (Node* node : lookup<Graph>(graph).nodes) {
      sources.insert(sources.end(), node->dependencies.begin(), node->dependencies.end());
      targets.resize(sources.size(), node);
    }
    size_t room = at(count);
    report(sources, from, &room);
    report(targets, to, count);
  });
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t handle, hipGraphNode_t* nodes, size_t* count) {
  return api([&] {
    const Node& node = lookup<Node>(handle);
    report({node.dependencies.begin(), node.dependencies.end()}, nodes, count);
  });
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t handle, hipGraphNode_t* nodes, size_t* count) {
  return api([&] {
    const Node& node = lookup<Node>(handle);
    report({node.dependents.begin(), node.dependents.end()}, nodes, count);
  });
}

hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType* type) {
  return api([&] { at(type) = lookup<Node>(node).step->type; });
}

hipError_t hipGraphDebugDotPrint(hipGraph_t handle, const char* path, unsigned) {
  return api([&] {
    const Graph& graph = lookup<Graph>(handle);
    FILE* file = fopen(&at(path), "we");
    require(file, hipErrorOperatingSystem);
    fprintf(file, "digraph {\n");
    for (Node* node : graph.nodes) {
      fprintf(file, "  \"%p\" [label=\"%s\"];\n", node->handle, name_of(node->step->type));
      for (Node* other : node->dependencies) fprintf(file, "  \"%p\" -> \"%p\";\n", other->handle, node->handle);
    }
    fprintf(file, "}\n");
    require(fclose(file) == 0, hipErrorOperatingSystem);
  });
}
