// Graphs: operations, and what each waits for.
#pragma once

#include <list>
#include <unordered_map>

#include "stream.h"

namespace cpu {

struct Graph;
struct UserObject;

struct Node;

// Nodes in the order in which they were added. Any of them is found and removed in constant time.
class NodeSet {
 public:
  auto begin() const { return order_.begin(); }
  auto end() const { return order_.end(); }
  bool empty() const { return order_.empty(); }
  size_t size() const { return order_.size(); }
  bool contains(const Node* node) const { return places_.count(node); }
  void add(Node* node) { places_[node] = order_.insert(order_.end(), node); }
  void remove(const Node* node) { order_.erase(places_.extract(node).mapped()); }

 private:
  std::list<Node*> order_;
  std::unordered_map<const Node*, std::list<Node*>::iterator> places_;
};

// Its handle owns it.
struct Node : Object {
  static constexpr hipError_t unknown = hipErrorInvalidValue;

  Graph* graph;
  Step step;
  NodeSet dependencies, dependents;
  LaunchAttributes attributes;
  bool enabled = true;
};

struct Graph : Object {
  static constexpr hipError_t unknown = hipErrorInvalidValue;
  static constexpr int kMaxDepth = 64;  // of graphs within graphs

  ~Graph() override;
  Node& add(Step step, const hipGraphNode_t* dependencies, size_t count);
  Node& member(hipGraphNode_t node);
  Node& clone_of(hipGraphNode_t original);
  std::shared_ptr<Graph> clone(int depth) const;
  std::vector<Node*> in_order() const;  // fails on a cycle
  bool has_memory_nodes() const;
  void issue(Stream& stream) const;

  NodeSet nodes;
  std::map<std::shared_ptr<UserObject>, unsigned> references;
  std::map<hipGraphNode_t, hipGraphNode_t> clones;  // by the node that each was cloned from
  int depth = 0;
};

// It owns a clone of the graph, which its handle can still change.
struct ChildGraph : Operation {
  ChildGraph(const Graph& source, int depth);
  ~ChildGraph() override { withdraw(*graph); }
  void issue(Stream& stream) override { graph->issue(stream); }

  std::shared_ptr<Graph> graph;
};

struct Executable : Object {
  static constexpr hipError_t unknown = hipErrorInvalidValue;

  std::shared_ptr<Graph> graph;  // a clone
  unsigned long long flags;
  Marks last_launch;
};

// Gives the node another step of the same type.
void replace_step(Node& node, Step step);

// In user_objects.cpp.
void add_references(UserObject& object, unsigned count);
void drop_references(UserObject& object, unsigned count);

}  // namespace cpu
