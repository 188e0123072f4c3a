#include "event.h"

#include <time.h>

#include "device.h"
#include "host_work.h"

using namespace cpu;

namespace {

uint64_t load(const uint64_t& counter) { return __atomic_load_n(&counter, __ATOMIC_ACQUIRE); }

// Waits for the records that any process had queued when it was made.
struct SharedWait : Operation {
  explicit SharedWait(const Event& event)
      : Operation(hipGraphNodeTypeWaitEvent),
        memory(event.shared),
        counts(*event.counts()),
        target(load(counts.queued)) {}

  hipError_t run(const Stream&) override {
    wait();
    return hipSuccess;
  }

  void wait() const {
    while (load(counts.happened) < target) pause_briefly();
  }

  Memory memory;
  const SharedCounts& counts;
  uint64_t target;
};

Event& uncaptured(hipEvent_t handle) {
  Event& event = lookup<Event>(handle);
  require(event.capture.expired(), hipErrorCapturedEvent);
  return event;
}

}  // namespace

struct Event::Record : Operation {
  explicit Record(const Event& event)
      : Operation(hipGraphNodeTypeEventRecord), memory(event.shared), counts(event.counts()) {}

  hipError_t run(const Stream&) override {
    clock_gettime(CLOCK_MONOTONIC, &time);
    if (counts) __atomic_add_fetch(&counts->happened, 1, __ATOMIC_RELEASE);
    return hipSuccess;
  }

  Memory memory;
  SharedCounts* counts;
  timespec time{};
};

Event::Event(int ordinal, unsigned flags) : flags(flags) { device = ordinal; }

void Event::record(Stream& stream) {
  auto made = std::make_shared<Record>(*this);
  if (stream.pending().empty()) {
    made->run(stream);
    marks.clear();
  } else {
    stream.push(made);
    marks = {stream.end()};
  }
  if (shared) __atomic_add_fetch(&counts()->queued, 1, __ATOMIC_RELEASE);
  latest = made;
  capture.reset();
}

void Event::hold_back(Stream& stream) {
  if (!has_happened()) stream.push(shared ? std::make_shared<SharedWait>(*this) : nullptr, marks);
}

bool Event::has_happened() const {
  return reached(marks) && (!shared || load(counts()->happened) >= load(counts()->queued));
}

EventStep::EventStep(hipGraphNodeType type, hipEvent_t handle)
    : Operation(type), event(share(lookup<Event>(handle, hipErrorInvalidValue))) {}

void EventStep::issue(Stream& stream) {
  type == hipGraphNodeTypeEventRecord ? event->record(stream) : event->hold_back(stream);
}

void cpu::record_event(hipEvent_t handle, Stream& stream) {
  Event& event = lookup<Event>(handle);
  require(event.device == stream.device, hipErrorInvalidHandle);
  if (stream.capture) {
    event.capture = stream.capture;
    event.frontier = stream.frontier;
  } else {
    refuse_if_capturing(stream);
    event.record(stream);
  }
}

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, hipEventDefault); }

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return api([&] {
    const unsigned fences = hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem;
    require(event && !(flags & ~(fences | hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess)));
    require(__builtin_popcount(flags & fences) <= 1);
    require(!(flags & hipEventInterprocess) || (flags & hipEventDisableTiming));
    auto made = std::make_shared<Event>(current_device, flags);
    if (flags & hipEventInterprocess) made->shared = make_shared_counts();
    *event = publish(made);
  });
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return api([&] { withdraw(lookup<Event>(event)); });
}
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return hipEventRecordWithFlags(event, stream, 0); }

hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, unsigned flags) {
  return api([&] {
    require(flags <= hipEventRecordExternal);
    Stream& found = stream_of(stream);
    if (flags && found.capture) return found.submit(std::make_shared<EventStep>(hipGraphNodeTypeEventRecord, event));
    record_event(event, found);
    lookup<Event>(event).on_legacy_stream = stream == hipStreamLegacy;
  });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t handle, unsigned flags) {
  return api([&] {
    require(flags <= hipEventWaitExternal);
    Stream& found = stream_of(stream);
    Event& event = lookup<Event>(handle);
    if (event.on_legacy_stream)
      rocm_would("crash, because the event was recorded on hipStreamLegacy; record it on the null stream");
    if (flags && !found.capture)
      rocm_would("crash, because hipEventWaitExternal is only for a stream that is being captured");
    auto capture = event.capture.lock();
    if (capture && !flags) return join_capture(found, capture, event.frontier);
    if (found.capture && !flags) return require(event.has_happened(), hipErrorStreamCaptureIsolation);
    found.submit(std::make_shared<EventStep>(hipGraphNodeTypeWaitEvent, handle));
  });
}

hipError_t hipEventQuery(hipEvent_t handle) {
  return query([&] {
    Event& event = uncaptured(handle);
    unsafe_in_capture_on_rocm();
    if (!event.has_happened()) return false;
    report_failure(event.device);
    return true;
  });
}

hipError_t hipEventSynchronize(hipEvent_t handle) {
  return api([&] {
    auto event = share(uncaptured(handle));
    unsafe_in_capture_on_rocm();
    wait(Marks(event->marks));
    if (event->shared) {
      SharedWait others(*event);
      Unlocked meanwhile;
      others.wait();
    }
    report_failure(event->device);
  });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return query([&] {
    require(milliseconds);
    const Event &first = uncaptured(start), &last = uncaptured(stop);
    require(first.latest && last.latest && first.device == last.device, hipErrorInvalidHandle);
    require(!((first.flags | last.flags) & hipEventDisableTiming), hipErrorInvalidHandle);
    if (!first.has_happened() || !last.has_happened()) return false;
    const timespec &from = first.latest->time, &to = last.latest->time;
    *milliseconds = (to.tv_sec - from.tv_sec) * 1e3 + (to.tv_nsec - from.tv_nsec) / 1e6;
    return true;
  });
}
