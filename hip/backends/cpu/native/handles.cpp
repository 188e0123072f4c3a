#include "handles.h"

#include <unordered_map>
#include <vector>

namespace cpu {
namespace {

auto& objects = immortal<std::unordered_map<const void*, std::shared_ptr<Object>>>();
uintptr_t last_handle = uintptr_t{1} << 44;

}  // namespace

Handle publish(std::shared_ptr<Object> object) {
  void* handle = object->handle = reinterpret_cast<void*>(last_handle += 16);
  objects.emplace(handle, std::move(object));
  return {handle};
}

// The destructor may withdraw others, so it runs only once the entry is out of the table.
void withdraw(const Object& object) { auto entry = objects.extract(object.handle); }

void withdraw_all(int device) {
  std::vector<std::shared_ptr<Object>> doomed;
  for (const auto& [handle, object] : objects) {
    if (object->device == device) doomed.push_back(object);
  }
  for (const auto& object : doomed) withdraw(*object);
}

Object* find_object(const void* handle) {
  auto found = objects.find(handle);
  return found == objects.end() ? nullptr : found->second.get();
}

}  // namespace cpu
