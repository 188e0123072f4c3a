#pragma once

#include "memory.h"
#include "stream.h"

namespace cpu {

// How many records of an event were queued and how many have happened, in memory that processes share.
struct SharedCounts {
  uint64_t queued, happened;
};

struct Event : Object {
  static constexpr hipError_t unknown = hipErrorInvalidHandle;
  struct Record;

  Event(int ordinal, unsigned flags);
  void record(Stream& stream);
  void hold_back(Stream& stream);
  bool has_happened() const;
  SharedCounts* counts() const { return shared ? reinterpret_cast<SharedCounts*>(shared->begin) : nullptr; }

  const unsigned flags;
  bool on_legacy_stream = false;  // last recorded with the handle hipStreamLegacy
  std::shared_ptr<Record> latest;
  Marks marks;                     // reached once `latest` has happened
  Memory shared;                   // of an interprocess event
  std::weak_ptr<Capture> capture;  // in which it was last recorded, after the nodes of `frontier`
  std::vector<hipGraphNode_t> frontier;
};

// A graph's node that records the event or waits for it.
struct EventStep : Operation {
  EventStep(hipGraphNodeType type, hipEvent_t handle);
  void issue(Stream& stream) override;

  std::shared_ptr<Event> event;
};

void record_event(hipEvent_t event, Stream& stream);

// In ipc.cpp.
Memory make_shared_counts();

// In capture.cpp.
void join_capture(Stream& stream, const std::shared_ptr<Capture>& capture, const std::vector<hipGraphNode_t>& nodes);

}  // namespace cpu
