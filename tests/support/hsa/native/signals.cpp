// Signals, the waits for them, and the thread that runs their handlers.
#include <hsa/amd_hsa_signal.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "runtime.h"

namespace {

// A program may also write a signal's memory directly, which notifies nobody, so each wait polls as well.
constexpr std::chrono::milliseconds polling_interval{20};
constexpr std::chrono::seconds longest_wait_at_exit{2};

struct Handler {
  hsa_signal_t signal;
  hsa_signal_condition_t condition;
  hsa_signal_value_t operand;
  hsa_amd_signal_handler function;
  void* argument;
};

struct Waiter {
  const std::function<bool()>& ready;
  std::condition_variable wake_up;
};

struct Signals {
  std::mutex mutex;
  std::list<Waiter*> waiters;
  std::list<Handler> handlers;
  int unfinished_handlers = 0;
};

amd_signal_t& fields(hsa_signal_t signal) { return *reinterpret_cast<amd_signal_t*>(signal.handle); }

void wake_ready_waiters() {
  auto& all = immortal<Signals>();
  std::lock_guard lock(all.mutex);
  for (Waiter* waiter : all.waiters) {
    if (waiter->ready()) waiter->wake_up.notify_one();
  }
}

bool is_due(const Handler& handler) {
  return satisfies(hsa_signal_load_relaxed(handler.signal), handler.condition, handler.operand);
}

// As in the real runtime, one thread runs every handler, so a handler that blocks holds up the others.
void run_handlers() {
  auto& all = immortal<Signals>();
  while (true) {
    std::list<Handler> due;
    wait_until([&] {
      auto first = std::find_if(all.handlers.begin(), all.handlers.end(), is_due);
      if (due.empty() && first != all.handlers.end()) due.splice(due.end(), all.handlers, first);
      return !due.empty();
    });
    Handler& handler = due.front();
    bool stays = handler.function(hsa_signal_load_relaxed(handler.signal), handler.argument);
    {
      std::lock_guard lock(all.mutex);
      if (stays) all.handlers.push_back(handler);
      else all.unfinished_handlers--;
    }
    wake_ready_waiters();
  }
}

// When a thread ends, HIP flushes its per-thread stream and deletes it without waiting for the signal's handler, which
// then uses the deleted stream. So an ending thread waits for the handlers whenever it rings a doorbell.
thread_local bool thread_is_ending = false;

struct EndOfThread {
  ~EndOfThread() { thread_is_ending = true; }
};

// A host function may block for good, so the wait has a limit.
void finish_handlers() {
  auto& all = immortal<Signals>();
  wait_until([&] { return all.unfinished_handlers == 0; }, std::chrono::nanoseconds(longest_wait_at_exit).count());
}

}  // namespace

uint64_t nanoseconds() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

bool satisfies(int64_t value, hsa_signal_condition_t condition, int64_t operand) {
  switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ: return value == operand;
    case HSA_SIGNAL_CONDITION_NE: return value != operand;
    case HSA_SIGNAL_CONDITION_LT: return value < operand;
    default: return value >= operand;
  }
}

// `ready` runs under the lock, in any thread. It is not asked again once it has said yes, since HIP reuses signals.
bool wait_until(const std::function<bool()>& ready, uint64_t timeout) {
  auto& all = immortal<Signals>();
  bool was_ready = false;
  std::function<bool()> latched = [&] { return was_ready = was_ready || ready(); };
  Waiter waiter{latched, {}};
  std::unique_lock lock(all.mutex);
  auto entry = all.waiters.insert(all.waiters.end(), &waiter);
  for (uint64_t start = nanoseconds(), waited = 0; !latched() && waited < timeout; waited = nanoseconds() - start) {
    uint64_t pause = std::min<uint64_t>(timeout - waited, std::chrono::nanoseconds(polling_interval).count());
    waiter.wake_up.wait_for(lock, std::chrono::nanoseconds(pause));
  }
  all.waiters.erase(entry);
  return was_ready;
}

void wait_for_completion(hsa_signal_t signal) {
  if (signal.handle) wait_until([=] { return hsa_signal_load_relaxed(signal) == 0; });
}

void complete(hsa_signal_t signal, uint64_t started) {
  if (!signal.handle) return;
  fields(signal).start_ts = started;
  fields(signal).end_ts = nanoseconds();
  hsa_signal_subtract_relaxed(signal, 1);
}

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t, const hsa_agent_t*, hsa_signal_t* signal) {
  auto* created = new amd_signal_t{};
  created->kind = AMD_SIGNAL_KIND_USER;
  created->value = value;
  return answer(signal, created);
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t, const hsa_agent_t*, uint64_t,
                                   hsa_signal_t* signal) {
  return hsa_signal_create(value, 0, nullptr, signal);
}

// The real runtime counts a handler as a reference to its signal, so HIP may destroy a signal that one still names.
hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  auto& all = immortal<Signals>();
  std::lock_guard lock(all.mutex);
  auto names_it = [=](const Handler& handler) { return handler.signal.handle == signal.handle; };
  if (std::none_of(all.handlers.begin(), all.handlers.end(), names_it)) delete &fields(signal);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal, volatile hsa_signal_value_t** address) {
  return answer(address, &fields(signal).value);
}

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal) {
  return __atomic_load_n(&fields(signal).value, __ATOMIC_SEQ_CST);
}

void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  __atomic_store_n(&fields(signal).value, value, __ATOMIC_SEQ_CST);
}

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  hsa_signal_silent_store_relaxed(signal, value);
  wake_ready_waiters();
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  // This is constructed after HIP's thread-local state, so it is destroyed before it.
  thread_local EndOfThread end_of_thread;
  hsa_signal_store_relaxed(signal, value);
  if (thread_is_ending) finish_handlers();
}

void hsa_signal_add_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  __atomic_add_fetch(&fields(signal).value, value, __ATOMIC_SEQ_CST);
  wake_ready_waiters();
}

void hsa_signal_subtract_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  hsa_signal_add_relaxed(signal, -value);
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t operand, uint64_t timeout, hsa_wait_state_t) {
  hsa_signal_value_t seen;
  wait_until([&] { return satisfies(seen = hsa_signal_load_relaxed(signal), condition, operand); }, timeout);
  return seen;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t operand, hsa_amd_signal_handler function, void* argument) {
  static std::once_flag started;
  std::call_once(started, [] { std::thread(run_handlers).detach(); });
  auto& all = immortal<Signals>();
  {
    std::lock_guard lock(all.mutex);
    all.handlers.push_back({signal, condition, operand, function, argument});
    all.unfinished_handlers++;
  }
  wake_ready_waiters();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* time) {
  *time = {fields(signal).start_ts, fields(signal).end_ts};
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal, hsa_amd_profiling_async_copy_time_t* time) {
  *time = {fields(signal).start_ts, fields(signal).end_ts};
  return HSA_STATUS_SUCCESS;
}
