// Recording streams into a graph.
#include <algorithm>
#include <utility>

#include "event.h"
#include "graph.h"

using namespace cpu;

struct cpu::Capture {
  std::shared_ptr<Graph> graph;
  bool owns_graph;
  std::vector<std::shared_ptr<Stream>> streams;  // the first began it
  hipStreamCaptureMode mode;
  pthread_t thread = pthread_self();
  uint64_t id;
  bool invalidated = false;
};

namespace {

auto& captures = immortal<std::vector<std::shared_ptr<Capture>>>();
uint64_t last_id = 0;
thread_local hipStreamCaptureMode thread_mode = hipStreamCaptureModeGlobal;

[[noreturn]] void invalidate(Capture& capture, hipError_t status) {
  capture.invalidated = true;
  fail(status);
}

// The null stream would have to wait for a blocking stream that is not running.
Capture* blocking_capture(const Stream& stream) {
  if (!stream.is_null()) return nullptr;
  for (const auto& capture : captures) {
    for (const auto& member : capture->streams) {
      if (member->device == stream.device && !(member->flags & hipStreamNonBlocking)) return capture.get();
    }
  }
  return nullptr;
}

// The capture whose mode forbids this thread a call that may synchronise.
Capture* capture_in_the_way() {
  if (thread_mode == hipStreamCaptureModeRelaxed) return nullptr;
  for (const auto& capture : captures) {
    bool own = pthread_equal(capture->thread, pthread_self()) && capture->mode != hipStreamCaptureModeRelaxed;
    bool global = capture->mode == hipStreamCaptureModeGlobal && thread_mode == hipStreamCaptureModeGlobal;
    if (own || global) return capture.get();
  }
  return nullptr;
}

void extend(std::vector<hipGraphNode_t>& frontier, const hipGraphNode_t* nodes, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (std::find(frontier.begin(), frontier.end(), nodes[i]) == frontier.end()) frontier.push_back(nodes[i]);
  }
}

void check_members(Graph& graph, const hipGraphNode_t* nodes, size_t count) {
  require(nodes || !count);
  for (size_t i = 0; i < count; ++i) graph.member(nodes[i]);
}

void begin(Stream& stream, std::shared_ptr<Graph> graph, hipStreamCaptureMode mode) {
  require(mode <= hipStreamCaptureModeRelaxed);
  require(!stream.is_null(), hipErrorStreamCaptureUnsupported);
  require(!stream.capture, hipErrorIllegalState);
  auto capture = std::make_shared<Capture>();
  capture->owns_graph = !graph;
  if (!graph) publish(graph = std::make_shared<Graph>());
  capture->graph = graph;
  capture->streams = {share(stream)};
  capture->mode = mode;
  capture->id = ++last_id;
  captures.push_back(stream.capture = capture);
}

bool is_joined(const Capture& capture) {
  std::map<const Object*, bool> before_end;
  std::vector<const Object*> open;
  for (hipGraphNode_t node : capture.streams[0]->frontier) open.push_back(find_object(node));
  while (!open.empty()) {
    auto* node = static_cast<const Node*>(open.back());
    open.pop_back();
    if (node && !std::exchange(before_end[node], true))
      open.insert(open.end(), node->dependencies.begin(), node->dependencies.end());
  }
  for (const auto& stream : capture.streams) {
    for (hipGraphNode_t node : stream->frontier) {
      if (!before_end[find_object(node)]) return false;
    }
  }
  return true;
}

void end(std::shared_ptr<Capture> capture, bool keeps_graph) {
  for (const auto& stream : capture->streams) {
    stream->capture.reset();
    stream->lost_a_capture = capture->invalidated;
    stream->frontier.clear();
  }
  captures.erase(std::find(captures.begin(), captures.end(), capture));
  if (!keeps_graph && capture->owns_graph) withdraw(*capture->graph);
}

}  // namespace

void cpu::record_in_capture(Stream& stream, const Step& step) {
  require(!stream.capture->invalidated, hipErrorStreamCaptureInvalidated);
  Node& node = stream.capture->graph->add(step, stream.frontier.data(), stream.frontier.size());
  stream.frontier.assign(1, handle_of(node));
}

void cpu::join_capture(Stream& stream, const std::shared_ptr<Capture>& capture,
                       const std::vector<hipGraphNode_t>& nodes) {
  if (stream.is_null()) invalidate(*capture, hipErrorStreamCaptureImplicit);
  if (stream.capture && stream.capture != capture) invalidate(*stream.capture, hipErrorStreamCaptureMerge);
  if (!stream.capture) capture->streams.push_back(share(stream));
  stream.capture = capture;
  extend(stream.frontier, nodes.data(), nodes.size());
}

void cpu::refuse_during_capture() {
  if (Capture* capture = capture_in_the_way()) invalidate(*capture, hipErrorStreamCaptureUnsupported);
}

void cpu::unsafe_in_capture_on_rocm() {
  require_on_rocm(!capture_in_the_way(), hipErrorStreamCaptureUnsupported, "a stream is being captured");
}

void cpu::not_captured_on_rocm(const Stream& stream) {
  if (stream.capture) rocm_would("run this at once, and leave it out of the graph that is being captured");
}

bool cpu::is_any_capturing() { return !captures.empty(); }

void cpu::refuse_if_capturing(Stream& stream) {
  if (stream.capture) invalidate(*stream.capture, hipErrorStreamCaptureUnsupported);
  if (Capture* capture = blocking_capture(stream)) invalidate(*capture, hipErrorStreamCaptureImplicit);
}

void cpu::abandon_capture_begun_on(Stream& stream) {
  if (stream.capture && stream.capture->streams[0].get() == &stream) end(stream.capture, false);
}

void cpu::abandon_captures(int device) {
  for (const auto& capture : std::vector(captures)) {
    if (capture->streams[0]->device == device) end(capture, false);
  }
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return api([&] { begin(stream_of(stream), nullptr, mode); });
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t handle, const hipGraphNode_t* after,
                                        const hipGraphEdgeData* edges, size_t count, hipStreamCaptureMode mode) {
  return api([&] {
    require_on_rocm(!edges, hipErrorNotSupported, "it takes no edge data");
    for (size_t i = 0; edges && i < count; ++i) {
      require(!edges[i].type && !edges[i].from_port && !edges[i].to_port, hipErrorNotSupported);
    }
    Stream& found = stream_of(stream);
    Graph& graph = lookup<Graph>(handle);
    check_members(graph, after, count);
    begin(found, share(graph), mode);
    extend(found.frontier, after, count);
  });
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return api([&] {
    at(graph) = nullptr;
    Stream& found = stream_of(stream);
    std::shared_ptr<Capture> capture = found.capture;
    require(capture.get(), hipErrorIllegalState);
    if (capture->streams[0].get() != &found) invalidate(*capture, hipErrorStreamCaptureUnmatched);
    require(capture->mode == hipStreamCaptureModeRelaxed || pthread_equal(capture->thread, pthread_self()),
            hipErrorStreamCaptureWrongThread);
    bool joined = is_joined(*capture);
    end(capture, joined && !capture->invalidated);
    require(!capture->invalidated, hipErrorStreamCaptureInvalidated);
    require(joined, hipErrorStreamCaptureUnjoined);
    *graph = handle_of(*capture->graph);
  });
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id,
                                      hipGraph_t* graph, const hipGraphNode_t** frontier, size_t* count) {
  return api([&] {
    const Stream& found = stream_of(stream);
    require(!blocking_capture(found), hipErrorStreamCaptureImplicit);
    const Capture* capture = found.capture.get();
    at(status) = !capture               ? hipStreamCaptureStatusNone
                 : capture->invalidated ? hipStreamCaptureStatusInvalidated
                                        : hipStreamCaptureStatusActive;
    set_if_asked(id, capture ? capture->id : 0);
    set_if_asked(graph, capture ? handle_of(*capture->graph) : Handle{});
    set_if_asked(frontier, found.frontier.data());
    set_if_asked(count, found.frontier.size());
  });
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamGetCaptureInfo(stream, status, nullptr);
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* nodes, size_t count, unsigned flags) {
  return api([&] {
    Stream& found = stream_of(stream);
    require(found.capture.get(), hipErrorIllegalState);
    require(flags <= hipStreamSetCaptureDependencies);
    check_members(*found.capture->graph, nodes, count);
    std::vector<hipGraphNode_t> frontier;  // `nodes` may point into the stream's own
    if (flags == hipStreamAddCaptureDependencies) frontier = found.frontier;
    extend(frontier, nodes, count);
    found.frontier = frontier;
  });
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return api([&] {
    require(at(mode) <= hipStreamCaptureModeRelaxed);
    std::swap(*mode, thread_mode);
  });
}
