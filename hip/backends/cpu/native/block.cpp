// A block's threads run one after another on one stack. Only a thread that must wait for others keeps that stack, and
// the rest go on with a new one: so a kernel with no barrier or warp operation is a plain loop.
#undef _FORTIFY_SOURCE  // its longjmp refuses to change stacks
#include "block.h"

#include <sys/mman.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <memory>
#include <vector>

#include "checker.h"
#include "device.h"
#include "faults.h"
#include "fiber.h"

namespace cpu {
namespace {

using __hip::Lanes;
using __hip::Position;

constexpr unsigned kNoThread = ~0u;

Lanes bit(unsigned lane) { return Lanes{1} << lane; }

template <class Visit>
void each_lane(Lanes lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1) visit(__builtin_ctzll(lanes));
}

struct Fiber;

struct Thread {
  Fiber* fiber;
  Lanes mask;
  unsigned long long value;
  const Position* position;
  unsigned line;
};

bool at_same_place(const Thread& a, const Thread& b) {
  const Position *p = a.position, *q = b.position;
  for (; p && q && p->step == q->step; q = q->outer) p = p->outer;
  return !p && !q && a.line == b.line;
}

bool is_behind(const Thread& a, const Thread& b) {
  auto path = [](const Thread& thread) {
    std::vector<unsigned long long> steps{thread.line};
    for (const Position* each = thread.position; each; each = each->outer) steps.push_back(each->step);
    std::reverse(steps.begin(), steps.end());
    return steps;
  };
  return path(a) < path(b);
}

// Lanes that are in neither set have ended.
struct Warp {
  Lanes at_barrier, at_meeting;
};

// At the block's barrier.
struct Arrivals {
  bool any, want_grid;
  unsigned votes;
};

struct Fiber {
  Fiber() { madvise(stack.begin(), stack.size(), MADV_NOHUGEPAGE); }
  bool is_overflow(const void* address) const {
    return Extent{stack.begin() - page_bytes(), page_bytes()}.holds(address, 1);
  }

  Pages stack{kThreadStackBytes + (64 << 10)};
  Context context;
};

class Core : public __hip::Block {
 public:
  Core() {
    shared = dynamic_shared_.begin();
    barrier = [](Block* block, unsigned thread, bool predicate, bool whole_grid) {
      return static_cast<Core*>(block)->wait_at_barrier(thread, predicate, whole_grid);
    };
    meet = [](Block* block, unsigned thread, Lanes mask, unsigned long long value, const Position* position,
              unsigned line) {
      return static_cast<Core*>(block)->wait_for_lanes(thread, {nullptr, mask, value, position, line});
    };
    trap = [](Block* block, __hip::Trap why) {
      FaultTrap& trap = static_cast<Core*>(block)->trap_;
      if (why == __hip::Trap::assertion) trap.spring(hipErrorAssert, "failed an assertion");
      if (why == __hip::Trap::bad_index)
        trap.spring(hipErrorIllegalAddress, "used an index beyond the bounds of an array");
      trap.spring(hipErrorLaunchFailure, "aborted");
    };
    check = [](Block* block, const void* address, size_t bytes, bool writes) {
      static_cast<Core*>(block)->check_access(address, bytes, writes);
    };
  }

  Fault run(const Grid& job, uint64_t first, uint64_t end, GridBarrier* grid_barrier) {
    job_ = &job;
    grid = job.blocks;
    size = job.threads;
    cooperative = grid_barrier;
    warp_size_ = job.kernel->warp_size;
    checker_ = Checker(*job.bounds, dynamic_shared_.begin());
    trap_.fault = {};
    try {
      if (sigsetjmp(trap_.landing, 0) == 0) run_range(first, end, grid_barrier);
    } catch (const std::bad_alloc&) {
      trap_.fault.status = hipErrorLaunchOutOfResources;
    }
    trap_.armed = false;
    if (trap_.fault.status != hipSuccess) forget_abandoned_frames();
    Fault& fault = trap_.fault;
    fault.block = index;
    fault.thread = thread;
    if (fault.has_address && !fault.bytes && running_->is_overflow(fault.address)) {
      fault.action = "overflowed its stack";
      fault.has_address = false;
    }
    return fault;
  }

  static thread_local Core* current;

 private:
  // In a sanitized build, the frames that a fault has jumped out of would leave their parts of the stacks poisoned.
  __attribute__((no_sanitize("address"))) void forget_abandoned_frames() {
#ifdef __SANITIZE_ADDRESS__
    constexpr size_t kSchedulerStackBytes = 16 << 10;
    char* frame = static_cast<char*>(__builtin_frame_address(0));
    __asan_unpoison_memory_region(frame - kSchedulerStackBytes, kSchedulerStackBytes);
    for (const auto& fiber : fibers_) __asan_unpoison_memory_region(fiber->stack.begin(), fiber->stack.size());
#endif
  }

  void check_access(const void* address, size_t bytes, bool writes) {
    const Extent stack{running_->stack.begin(), running_->stack.size()}, own_state{this, sizeof *this};
    if (stack.holds(address, bytes) || own_state.holds(address, bytes)) return;
    if (!checker_.allows(address, bytes, trap_.fault)) trap_.spring(hipErrorIllegalAddress, writes ? "wrote" : "read");
  }

  void run_range(uint64_t first, uint64_t end, GridBarrier* grid_barrier) {
    trap_.armed = true;
    for (uint64_t block = first; block < end; ++block) {
      uint64_t row = block / grid.x;
      index = {unsigned(block % grid.x), unsigned(row % grid.y), unsigned(row / grid.y)};
      run_block(grid_barrier);
    }
  }

  void run_block(GridBarrier* grid_barrier) {
    const unsigned count = size.x * size.y * size.z, warps = (count + warp_size_ - 1) / warp_size_;
    std::fill_n(warps_, warps, Warp{});
    arrivals_ = {};
    for (unsigned fiber = next_ = 0; next_ < count; ++fiber) {
      start(fiber);
      if (suspended_ == kNoThread) break;
      next_ = suspended_ + 1;
    }
    for (;;) {
      for (unsigned warp = 0; warp < warps; ++warp) hold_meetings(warp);
      if (!arrivals_.any) return;
      if (arrivals_.want_grid) grid_barrier->wait();
      outcome_ = arrivals_.votes;
      arrivals_ = {};
      for (unsigned warp = 0; warp < warps; ++warp) {
        Lanes waiting = warps_[warp].at_barrier;
        warps_[warp].at_barrier = 0;
        resume(warp, waiting);
      }
    }
  }

  void start(unsigned number) {
    if (number == fibers_.size()) fibers_.push_back(std::make_unique<Fiber>());
    Fiber& fiber = *fibers_[number];
    // Stacks that all began at the same offset in a page would fight for the same cache sets.
    fiber.context.prepare(fiber.stack.begin(), fiber.stack.size() - number % 61 * 320, enter);
    suspended_ = kNoThread;
    switch_to(fiber);
  }

  static void enter() {
    Core& core = *current;
    core.job_->kernel->run(core.job_->arguments, &core, core.next_);
    core.running_->context.switch_to(core.scheduler_);
  }

  void switch_to(Fiber& fiber) {
    running_ = &fiber;
    scheduler_.switch_to(fiber.context);
  }

  void suspend(unsigned number) {
    suspended_ = number;
    threads_[number].fiber = running_;
    running_->context.switch_to(scheduler_);
    thread = number;
  }

  void resume(unsigned warp, Lanes lanes) {
    each_lane(lanes, [&](unsigned lane) { switch_to(*threads_[warp * warp_size_ + lane].fiber); });
  }

  unsigned wait_at_barrier(unsigned thread, bool predicate, bool whole_grid) {
    warps_[thread / warp_size_].at_barrier |= bit(thread % warp_size_);
    arrivals_ = {true, arrivals_.want_grid || whole_grid, arrivals_.votes + predicate};
    suspend(thread);
    return outcome_;
  }

  const __hip::Meeting* wait_for_lanes(unsigned thread, const Thread& state) {
    Lanes lane = bit(thread % warp_size_);
    threads_[thread] = state;
    if (!(state.mask & lane)) threads_[thread].mask = 0;
    warps_[thread / warp_size_].at_meeting |= lane;
    suspend(thread);
    return &meeting_;
  }

  void hold_meetings(unsigned warp) {
    const Thread* lanes = threads_ + warp * warp_size_;
    while (Lanes waiting = warps_[warp].at_meeting) {
      meeting_.lanes = next_meeting(lanes, waiting);
      meeting_.nonzero = 0;
      each_lane(meeting_.lanes, [&](unsigned lane) {
        if ((meeting_.values[lane] = lanes[lane].value)) meeting_.nonzero |= bit(lane);
      });
      warps_[warp].at_meeting &= ~meeting_.lanes;
      resume(warp, meeting_.lanes);
    }
  }

  // Lanes that named each other go first, once all of them that still can have come. Else the lanes that are furthest
  // behind go on, so that the warp comes together again after a branch as a GPU's does.
  static Lanes next_meeting(const Thread* lanes, Lanes waiting) {
    const Thread* last = nullptr;
    Lanes last_group = 0;
    for (Lanes left = waiting; left;) {
      const Thread& leader = lanes[__builtin_ctzll(left)];
      Lanes group = 0;
      each_lane(left, [&](unsigned lane) {
        if (lanes[lane].mask == leader.mask && (leader.mask || at_same_place(leader, lanes[lane]))) group |= bit(lane);
      });
      if (leader.mask && group == (leader.mask & waiting)) return group;
      if (!last || (!leader.mask && (last->mask || is_behind(leader, *last)))) {
        last = &leader;
        last_group = group;
      }
      left &= ~group;
    }
    return last_group;
  }

  FaultTrap trap_;
  Pages dynamic_shared_{kSharedBytes};
  std::vector<std::unique_ptr<Fiber>> fibers_;
  Checker checker_;
  Context scheduler_;
  Fiber* running_;
  const Grid* job_;
  unsigned warp_size_, next_, suspended_, outcome_;
  Arrivals arrivals_;
  Thread threads_[kMaxBlockThreads];
  Warp warps_[kMaxBlockThreads / 32];
  __hip::Meeting meeting_;
};

thread_local Core* Core::current;

}  // namespace

Fault run_blocks(const Grid& grid, uint64_t first, uint64_t end, unsigned unit, GridBarrier* barrier) {
  thread_local std::unique_ptr<Core> core;
  try {
    if (!core) Core::current = (core = std::make_unique<Core>()).get();
  } catch (const std::bad_alloc&) {
    return {hipErrorLaunchOutOfResources};
  }
  core->unit = unit;
  return core->run(grid, first, end, barrier);
}

}  // namespace cpu
