// A handle is a number that is never used twice, so a stale or foreign one is refused rather than followed.
#pragma once

#include <memory>

#include "call.h"

namespace cpu {

struct Object : std::enable_shared_from_this<Object> {
  virtual ~Object() = default;

  void* handle = nullptr;
  int device = -1;  // whose reset withdraws it
};

template <class T>
std::shared_ptr<T> share(T& object) {
  return {object.shared_from_this(), &object};
}

// Converts to any handle type.
struct Handle {
  void* value;

  template <class T>
  operator T*() const {
    return static_cast<T*>(value);
  }
};

inline Handle handle_of(const Object& object) { return {object.handle}; }

// Gives the object a handle, which owns it until it is withdrawn.
Handle publish(std::shared_ptr<Object> object);
void withdraw(const Object& object);
void withdraw_all(int device);
Object* find_object(const void* handle);

template <class T>
T& lookup(const void* handle, hipError_t status = T::unknown) {
  T* found = dynamic_cast<T*>(find_object(handle));
  require(found, status);
  return *found;
}

}  // namespace cpu
