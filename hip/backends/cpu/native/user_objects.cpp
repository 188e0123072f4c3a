// Counted references to something of the user's, which graphs can hold.
#include <climits>

#include "graph.h"

using namespace cpu;

struct cpu::UserObject : Object {
  static constexpr hipError_t unknown = hipErrorInvalidValue;

  hipHostFn_t destroy;
  void* data;
  uint64_t users = 0;   // references that the program holds
  uint64_t graphs = 0;  // and those that graphs hold
};

namespace {

unsigned valid_count(unsigned count) {
  require(count > 0 && count <= INT_MAX);
  return count;
}

void destroy_if_unused(UserObject& object) {
  if (object.users || object.graphs) return;
  defer(object.destroy, object.data);
  withdraw(object);
}

}  // namespace

void cpu::add_references(UserObject& object, unsigned count) { object.graphs += count; }

void cpu::drop_references(UserObject& object, unsigned count) {
  object.graphs -= count;
  destroy_if_unused(object);
}

hipError_t hipUserObjectCreate(hipUserObject_t* object, void* data, hipHostFn_t destroy, unsigned count,
                               unsigned flags) {
  return api([&] {
    require(object && destroy && flags == hipUserObjectNoDestructorSync);
    auto made = std::make_shared<UserObject>();
    made->destroy = destroy;
    made->data = data;
    made->users = valid_count(count);
    *object = publish(made);
  });
}

hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned count) {
  return api([&] { lookup<UserObject>(object).users += valid_count(count); });
}

hipError_t hipUserObjectRelease(hipUserObject_t handle, unsigned count) {
  return api([&] {
    UserObject& object = lookup<UserObject>(handle);
    require(valid_count(count) <= object.users);
    object.users -= count;
    destroy_if_unused(object);
  });
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t handle, unsigned count, unsigned flags) {
  return api([&] {
    UserObject& object = lookup<UserObject>(handle);
    require(valid_count(count) && (flags == 0 || (flags == hipGraphUserObjectMove && count <= object.users)));
    lookup<Graph>(graph).references[share(object)] += count;
    add_references(object, count);
    if (flags) object.users -= count;
  });
}

hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t handle, unsigned count) {
  return api([&] {
    auto object = share(lookup<UserObject>(handle));
    auto& references = lookup<Graph>(graph).references;
    require(references.count(object) && valid_count(count) <= references[object]);
    if ((references[object] -= count) == 0) references.erase(object);
    drop_references(*object, count);
  });
}
