// Streams: queues of operations, each run in order by a thread that exists while there is work.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "handles.h"

namespace cpu {

class Stream;
struct Capture;

// One step of a stream or a graph. It does not change once made, so graphs and queues share it.
struct Operation : std::enable_shared_from_this<Operation> {
  explicit Operation(hipGraphNodeType type) : type(type) {}
  virtual ~Operation() = default;

  virtual void check() const {}                                 // fails if what it uses is gone
  virtual void issue(Stream& stream);                           // under the lock; queues it unless overridden
  virtual hipError_t run(const Stream&) { return hipSuccess; }  // on the stream's thread, without the lock

  const hipGraphNodeType type;
};

using Step = std::shared_ptr<Operation>;

// The point at which a stream has finished `count` tasks.
struct Mark {
  bool reached() const;

  std::shared_ptr<Stream> stream;
  uint64_t count;
};

using Marks = std::vector<Mark>;

// Hints that are stored and read back, and change nothing here.
struct LaunchAttributes {
  hipLaunchAttributeValue& operator[](hipLaunchAttributeID id);

  std::map<hipLaunchAttributeID, hipLaunchAttributeValue> values;
};

class Stream : public Object {
 public:
  static constexpr hipError_t unknown = hipErrorInvalidHandle;
  Stream(int ordinal, unsigned flags);

  // Adds it to the graph being captured, or else issues it.
  void submit(const Step& step);

  // Queues it, to run also after `after`. A null step only waits.
  void push(Step step, Marks after = {});

  // Keeps it alive until what is queued now has ended.
  void keep(std::shared_ptr<void> object);

  // What new work would wait for: this stream's own, and what the null stream's rule adds.
  Marks pending();

  Mark end() { return {share(*this), finished_ + tasks_.size()}; }
  bool is_null() const;
  int cores() const;

  const unsigned flags;
  const uint64_t id;
  std::vector<uint32_t> cu_mask;  // empty for all
  LaunchAttributes attributes;
  std::shared_ptr<Capture> capture;
  bool lost_a_capture = false;
  std::vector<hipGraphNode_t> frontier;  // what the next captured node depends on

 private:
  friend Mark;
  struct Task {
    Step step;
    Marks after;
    std::vector<std::shared_ptr<void>> kept;
  };

  static void* serve(void* stream);
  static void recover_after_fork();
  static const int fork_handlers_;
  void run_first();

  std::deque<Task> tasks_;  // the running one is still the first
  uint64_t finished_ = 0;
  bool served_ = false;
  Condition has_task_;
};

// Takes the null, legacy and per-thread handles too.
Stream& stream_of(hipStream_t handle);

// While one exists, the null handle means the thread's own stream.
struct PerThreadDefault {
  PerThreadDefault();
  ~PerThreadDefault();
};

constexpr int kAnyDevice = -1;
Marks queued_work(int device = kAnyDevice);
void keep_for_queued_work(const std::shared_ptr<void>& object);

bool reached(const Marks& marks);
bool is_stream_thread();
bool can_wait();                // not from inside a stream's work, nor once the interpreter is ending
void wait(const Marks& marks);  // drops the lock meanwhile, so any handle may be gone afterwards
void record_failure(int device, hipError_t status, Explanation explanation = {});
void report_failure(int device);
void synchronize(Stream& stream);

// In capture.cpp. A refusal also invalidates the capture that is in the way.
void record_in_capture(Stream& stream, const Step& step);
void refuse_during_capture();
void refuse_if_capturing(Stream& stream);
void unsafe_in_capture_on_rocm();  // for a call that only ROCm refuses during a capture
void not_captured_on_rocm(const Stream& stream);
bool is_any_capturing();
void abandon_captures(int device);
void abandon_capture_begun_on(Stream& stream);

}  // namespace cpu
