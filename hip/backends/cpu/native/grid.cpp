#include "grid.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "block.h"

namespace cpu {
namespace {

constexpr uint64_t kThreadsPerTurn = 8192;  // enough work to be worth taking from a shared counter

uint64_t volume(__hip::Index shape) { return uint64_t{shape.x} * shape.y * shape.z; }

// It may be read once all threads have ended.
struct FirstFault {
  void offer(const Fault& result) {
    if (result.status != hipSuccess && !found.exchange(true)) fault = result;
  }

  std::atomic<bool> found{false};
  Fault fault;
};

struct Job {
  Job(const Grid& grid, int cores)
      : grid(grid),
        count(volume(grid.blocks)),
        turn(std::clamp<uint64_t>(count / (8 * cores), 1, kThreadsPerTurn / volume(grid.threads))),
        wanted(std::min<uint64_t>(cores, count) - 1) {}

  // Blocks start in order, so one that waits for an earlier block's result will get it.
  void work(unsigned unit) {
    for (uint64_t first; !outcome.found && (first = next.fetch_add(turn)) < count;) {
      outcome.offer(run_blocks(grid, first, std::min(first + turn, count), unit, nullptr));
    }
  }

  const Grid& grid;
  const uint64_t count, turn;
  std::atomic<uint64_t> next{0};
  FirstFault outcome;
  int wanted, helping = 0;  // helpers, under the pool's mutex
};

class Pool {
 public:
  void run(Job& job) {
    std::unique_lock lock(mutex_);
    try {
      for (; threads_ < job.wanted; ++threads_) std::thread([this] { help(); }).detach();
    } catch (const std::system_error&) {  // fewer helpers will do
    }
    open_.push_back(&job);
    lock.unlock();
    has_job_.notify_all();
    job.work(0);
    lock.lock();
    close(job);
    left_.wait(lock, [&] { return job.helping == 0; });
  }

 private:
  void close(Job& job) { open_.erase(std::remove(open_.begin(), open_.end(), &job), open_.end()); }

  void help() {
    for (std::unique_lock lock(mutex_);;) {
      has_job_.wait(lock, [&] { return !open_.empty(); });
      Job& job = *open_.front();
      int unit = ++job.helping;
      if (unit == job.wanted) close(job);
      lock.unlock();
      job.work(unit);
      lock.lock();
      close(job);
      if (--job.helping == 0) left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_job_, left_;
  std::vector<Job*> open_;
  int threads_ = 0;
};

Pool* pool = new Pool;
const int fork_handler = pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });

// A block that has ended no longer counts, so the others cannot wait for it for ever.
class Barrier : public GridBarrier {
 public:
  explicit Barrier(uint64_t members) : members_(members) {}

  void wait() override {
    std::unique_lock lock(mutex_);
    uint64_t round = round_;
    ++arrived_;
    open_if_full();
    opened_.wait(lock, [&] { return round != round_; });
  }

  void leave(uint64_t count) {
    std::lock_guard lock(mutex_);
    members_ -= count;
    open_if_full();
  }

 private:
  void open_if_full() {
    if (arrived_ < members_) return;
    arrived_ = 0;
    ++round_;
    opened_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable opened_;
  uint64_t members_, arrived_ = 0, round_ = 0;
};

// Shared memory is a thread's own, so blocks that must all be alive at once need a thread each.
Fault run_together(const Grid& grid, int cores) {
  const uint64_t count = volume(grid.blocks);
  Barrier barrier(count);
  FirstFault outcome;
  std::vector<std::thread> threads;
  try {
    for (uint64_t block = 0; block < count; ++block) {
      threads.emplace_back([&, block] {
        outcome.offer(run_blocks(grid, block, block + 1, block % cores, &barrier));
        barrier.leave(1);
      });
    }
  } catch (const std::system_error&) {
    outcome.offer({hipErrorLaunchOutOfResources});
    barrier.leave(count - threads.size());
  }
  for (std::thread& thread : threads) thread.join();
  return outcome.fault;
}

}  // namespace

Fault run_grid(const Grid& grid, int cores) {
  if (grid.cooperative) return run_together(grid, cores);
  Job job(grid, cores);
  job.wanted ? pool->run(job) : job.work(0);
  return job.outcome.fault;
}

}  // namespace cpu
