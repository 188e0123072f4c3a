// What every call goes through: one lock over the runtime's state, and failures that become its status.
#pragma once

#include <pthread.h>

#include <cstddef>

#include "reports.h"
#include "services.h"

namespace cpu {

[[noreturn]] void fail(hipError_t status);

inline void require(bool condition, hipError_t status = hipErrorInvalidValue) {
  if (!condition) fail(status);
}

template <class T>
T& at(T* pointer) {
  require(pointer);
  return *pointer;
}

template <class T, class Value>
void set_if_asked(T* result, Value value) {
  if (result) *result = value;
}

// Sizes come from callers, so overflow is an invalid value.
size_t sum(size_t a, size_t b);
size_t product(size_t a, size_t b);
size_t round_up(size_t size, size_t multiple);

hipError_t run_call(void (*invoke)(const void*), const void* body);

// Runs `body` under the lock. What it fails with is returned, and becomes the thread's last error.
template <class Body>
hipError_t api(const Body& body) {
  return run_call([](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
}

void lock();
void unlock();

// Foreign code may take the GIL or call back in, so it runs only at the next unlock.
void defer(void (*function)(void*), void* argument);

struct Unlocked {
  Unlocked() { unlock(); }
  ~Unlocked() { lock(); }
};

// Queued work may need the GIL, and a Cython caller may hold it while it waits. Made and destroyed under the lock.
class GilDropped {
 public:
  GilDropped();
  ~GilDropped() noexcept(false);  // Python may end a daemon thread by unwinding it

 private:
  void* thread_state_ = nullptr;
};

// For a `ready` that tells whether work has ended. hipErrorNotReady is an answer, so it is no last error.
template <class Ready>
hipError_t query(const Ready& ready) {
  bool answer = false;
  hipError_t status = api([&] {
    answer = ready();
    if (!answer) GilDropped so_that_polling_ends;
  });
  return status == hipSuccess && !answer ? hipErrorNotReady : status;
}

// A condition of the state under the lock.
class Condition {
 public:
  void wait();
  bool wait_for(int seconds);  // false if the time ran out
  void notify() { pthread_cond_broadcast(&condition_); }

 private:
  pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
};

void start_thread(void* (*function)(void*), void* argument);

// From then on a thread that takes the GIL dies, and buffers that queued work points at may be gone.
bool interpreter_is_ending();

// Workers outlive static destructors, so global state is never destroyed.
template <class T>
T& immortal() {
  return *new T();
}

}  // namespace cpu
