#include "stream.h"

#include <algorithm>
#include <utility>

#include "device.h"

namespace cpu {
namespace {

constexpr int kIdleSeconds = 2;  // after which a stream's thread ends

auto& served = immortal<std::vector<std::shared_ptr<Stream>>>();
auto& null_streams = immortal<std::array<std::shared_ptr<Stream>, kMaxDevices>>();
Condition progress;
uint64_t last_id = 0;

thread_local bool in_stream_thread = false;
thread_local int per_thread_defaults = 0;

// They are withdrawn with their thread, under the lock like all else.
thread_local struct OwnStreams {
  ~OwnStreams() {
    lock();
    by_device.clear();
    unlock();
  }
  std::map<int, std::shared_ptr<Stream>> by_device;
} own_streams;

Stream& made_on_demand(std::shared_ptr<Stream>& stream, hipStream_t handle) {
  if (!stream) {
    stream = std::make_shared<Stream>(current_device, hipStreamDefault);
    stream->handle = handle;
  }
  return *stream;
}

bool blocks(const Stream& stream) { return !(stream.flags & hipStreamNonBlocking); }

}  // namespace

void Operation::issue(Stream& stream) {
  check();
  stream.push(shared_from_this());
}

bool Mark::reached() const { return stream->finished_ >= count; }

hipLaunchAttributeValue& LaunchAttributes::operator[](hipLaunchAttributeID id) {
  require(id >= hipLaunchAttributeAccessPolicyWindow && id < hipLaunchAttributeMax);
  return values[id];
}

Stream::Stream(int ordinal, unsigned flags) : flags(flags), id(++last_id) { device = ordinal; }

bool Stream::is_null() const { return handle == hipStreamLegacy; }

int Stream::cores() const {
  int count = 0;
  for (uint32_t word : cu_mask) count += __builtin_popcount(word);
  return count ? count : settings.cores;
}

void Stream::submit(const Step& step) {
  if (capture) return record_in_capture(*this, step);
  refuse_if_capturing(*this);
  step->issue(*this);
}

Marks Stream::pending() {
  Marks marks;
  for (const auto& other : served) {
    bool implied = other->device == device && ((is_null() && blocks(*other)) || (other->is_null() && blocks(*this)));
    if ((implied || other.get() == this) && !other->tasks_.empty()) marks.push_back(other->end());
  }
  return marks;
}

void Stream::push(Step step, Marks after) {
  for (Mark& mark : pending()) {
    if (mark.stream.get() != this) after.push_back(std::move(mark));
  }
  if (!served_) {
    served.reserve(served.size() + 1);
    start_thread(serve, this);
    served.push_back(share(*this));
    served_ = true;
  }
  tasks_.push_back({std::move(step), std::move(after), {}});
  has_task_.notify();
}

void Stream::keep(std::shared_ptr<void> object) {
  if (!tasks_.empty()) tasks_.back().kept.push_back(std::move(object));
}

void Stream::run_first() {
  Task& task = tasks_.front();
  while (!reached(task.after) || interpreter_is_ending()) progress.wait();
  if (task.step) {
    unlock();
    hipError_t status = task.step->run(*this);
    lock();
    if (status != hipSuccess) record_failure(device, status);
  }
  // Release hooks run at the unlock, and so before anyone can see that the task has ended.
  task.step.reset();
  task.kept.clear();
  unlock();
  lock();
  tasks_.pop_front();
  ++finished_;
  progress.notify();
}

void* Stream::serve(void* stream) {
  auto& self = *static_cast<Stream*>(stream);
  in_stream_thread = true;
  lock();
  current_device = self.device;
  do {
    while (!self.tasks_.empty()) self.run_first();
    {
      Unlocked to_run_release_hooks;
    }
  } while (!self.tasks_.empty() || self.has_task_.wait_for(kIdleSeconds) || !self.tasks_.empty());
  self.served_ = false;
  served.erase(std::find(served.begin(), served.end(), share(self)));
  unlock();
  return nullptr;
}

// The child has none of the threads. Work that was under way stays the parent's, and counts as failed here.
void Stream::recover_after_fork() {
  progress = {};
  for (const auto& stream : std::exchange(served, {})) {
    if (!stream->tasks_.empty()) device_at(stream->device).failure = hipErrorLaunchFailure;
    stream->finished_ += stream->tasks_.size();
    stream->tasks_.swap(immortal<std::deque<Task>>());
    stream->served_ = false;
    stream->has_task_ = {};
  }
  unlock();
}

const int Stream::fork_handlers_ = pthread_atfork(lock, unlock, recover_after_fork);

Stream& stream_of(hipStream_t handle) {
  if (!handle) handle = per_thread_defaults ? hipStreamPerThread : hipStreamLegacy;
  if (handle == hipStreamLegacy) return made_on_demand(null_streams[current_device], handle);
  if (handle == hipStreamPerThread) return made_on_demand(own_streams.by_device[current_device], handle);
  return lookup<Stream>(handle);
}

PerThreadDefault::PerThreadDefault() { ++per_thread_defaults; }
PerThreadDefault::~PerThreadDefault() { --per_thread_defaults; }

Marks queued_work(int device) {
  Marks marks;
  for (const auto& stream : served) {
    if (device == kAnyDevice || stream->device == device) marks.push_back(stream->end());
  }
  return marks;
}

void keep_for_queued_work(const std::shared_ptr<void>& object) {
  for (const auto& stream : served) stream->keep(object);
}

bool reached(const Marks& marks) {
  return std::all_of(marks.begin(), marks.end(), [](const Mark& mark) { return mark.reached(); });
}

bool is_stream_thread() { return in_stream_thread; }
bool can_wait() { return !in_stream_thread && !interpreter_is_ending(); }

void wait(const Marks& marks) {
  if (reached(marks)) return;
  require(can_wait(), in_stream_thread ? hipErrorNotSupported : hipErrorDeinitialized);
  GilDropped meanwhile;
  while (!reached(marks)) progress.wait();
}

void record_failure(int ordinal, hipError_t status, Explanation explanation) {
  Device& device = device_at(ordinal);
  if (device.failure != hipSuccess) return;
  device.failure = status;
  device.explanation = std::move(explanation);
}

void report_failure(int ordinal) {
  Device& device = device_at(ordinal);
  if (device.failure == hipSuccess) return;
  explain(std::exchange(device.explanation, {}));
  fail(std::exchange(device.failure, hipSuccess));
}

void synchronize(Stream& stream) {
  refuse_if_capturing(stream);
  int device = stream.device;
  wait(stream.pending());
  report_failure(device);
}

}  // namespace cpu

void hipCpuDrain(int patience) {
  cpu::api([&] {
    cpu::Marks marks = cpu::queued_work();
    while (!reached(marks) && cpu::progress.wait_for(patience)) continue;
  });
}
