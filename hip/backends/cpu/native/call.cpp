#include "call.h"

#include <time.h>

#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include "python.h"

namespace cpu {
namespace {

struct Failure {
  hipError_t status;
};

struct Deferred {
  void (*function)(void*);
  void* argument;
};

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
auto& deferred = immortal<std::vector<Deferred>>();
thread_local hipError_t last_error = hipSuccess;

}  // namespace

void fail(hipError_t status) { throw Failure{status}; }

size_t sum(size_t a, size_t b) {
  require(!__builtin_add_overflow(a, b, &a));
  return a;
}

size_t product(size_t a, size_t b) {
  require(!__builtin_mul_overflow(a, b, &a));
  return a;
}

size_t round_up(size_t size, size_t multiple) { return sum(size, multiple - 1) / multiple * multiple; }

hipError_t run_call(void (*invoke)(const void*), const void* body) {
  hipError_t status = hipSuccess;
  lock();
  try {
    invoke(body);
  } catch (const Failure& failure) {
    status = failure.status;
  } catch (const std::bad_alloc&) {
    status = hipErrorOutOfMemory;
  } catch (const std::length_error&) {
    status = hipErrorOutOfMemory;
  }
  unlock();
  const hipError_t reported = report(status);
  if (status != hipSuccess) last_error = reported;
  return reported;
}

void lock() { pthread_mutex_lock(&mutex); }

void unlock() {
  std::vector<Deferred> due;
  due.swap(deferred);
  pthread_mutex_unlock(&mutex);
  for (const Deferred& each : due) {
    ReportsSetAside meanwhile;
    if (!interpreter_is_ending()) each.function(each.argument);
  }
}

void defer(void (*function)(void*), void* argument) {
  if (function) deferred.push_back({function, argument});
}

GilDropped::GilDropped() {
  if (python::holds_gil && !interpreter_is_ending() && python::holds_gil()) thread_state_ = python::drop_gil();
}

GilDropped::~GilDropped() noexcept(false) {
  if (!thread_state_) return;
  unlock();
  python::take_gil(thread_state_);
  lock();
}

void Condition::wait() { pthread_cond_wait(&condition_, &mutex); }

bool Condition::wait_for(int seconds) {
  timespec end;
  clock_gettime(CLOCK_REALTIME, &end);
  end.tv_sec += seconds;
  return pthread_cond_timedwait(&condition_, &mutex, &end) == 0;
}

void start_thread(void* (*function)(void*), void* argument) {
  pthread_t thread;
  require(pthread_create(&thread, nullptr, function, argument) == 0, hipErrorOutOfMemory);
  pthread_detach(thread);
}

bool interpreter_is_ending() { return python::is_finalizing && python::is_finalizing(); }

}  // namespace cpu

hipError_t hipGetLastError() { return std::exchange(cpu::last_error, hipSuccess); }
hipError_t hipExtGetLastError() { return hipGetLastError(); }
hipError_t hipPeekAtLastError() { return cpu::last_error; }
void hipCpuSetLastError(hipError_t status) { cpu::last_error = status; }
