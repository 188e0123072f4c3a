// As on ROCm, a context stands for its device and owns nothing.
#include <algorithm>
#include <vector>

#include "device.h"
#include "handles.h"

using namespace cpu;

namespace {

struct Context : Object {
  static constexpr hipError_t unknown = hipErrorInvalidContext;
  explicit Context(int ordinal) : ordinal(ordinal) {}

  int ordinal;
};

thread_local std::vector<hipCtx_t> stack;

void push(hipCtx_t context) {
  current_device = lookup<Context>(context).ordinal;
  stack.push_back(context);
}

void follow_top() {
  if (stack.empty()) return;
  if (auto* top = dynamic_cast<Context*>(find_object(stack.back()))) current_device = top->ordinal;
}

// hipSetDevice overrides a context of another device.
hipCtx_t current_context() {
  auto* top = stack.empty() ? nullptr : dynamic_cast<Context*>(find_object(stack.back()));
  return top && top->ordinal == current_device ? stack.back() : primary_context(current_device);
}

void check_flags(unsigned flags) {
  require(!(flags & ~(hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax)));
  require(__builtin_popcount(flags & hipDeviceScheduleMask) <= 1);
}

// Runs the call for the current device that does the same.
template <class... Arguments>
hipError_t deprecated(const char* name, hipError_t (*instead)(Arguments...), Arguments... arguments) {
  require_on_rocm(false, hipErrorNotSupported, (std::string("this call is deprecated; use ") + name).c_str());
  return instead(arguments...);
}

template <class Call>
hipError_t with_device_of(hipCtx_t context, Call call) {
  int ordinal = 0;
  hipError_t status = api([&] { ordinal = lookup<Context>(context).ordinal; });
  return status == hipSuccess ? call(ordinal) : status;
}

}  // namespace

hipCtx_t cpu::primary_context(int ordinal) {
  hipCtx_t& context = device_at(ordinal).primary_context;
  if (!context) context = publish(std::make_shared<Context>(ordinal));
  return context;
}

hipError_t hipCtxCreate(hipCtx_t* context, unsigned flags, hipDevice_t device) {
  return api([&] {
    require(context);
    check_flags(flags);
    push(*context = publish(std::make_shared<Context>(valid_device(device, hipErrorInvalidValue))));
  });
}

hipError_t hipCtxDestroy(hipCtx_t context) {
  return api([&] {
    require(context);
    Context& found = lookup<Context>(context);
    require(context != device_at(found.ordinal).primary_context, hipErrorInvalidContext);
    withdraw(found);
    stack.erase(std::remove(stack.begin(), stack.end(), context), stack.end());
    follow_top();
  });
}

hipError_t hipCtxPushCurrent(hipCtx_t context) {
  return api([&] { push(context); });
}

hipError_t hipCtxPopCurrent(hipCtx_t* context) {
  return api([&] {
    require(!stack.empty(), hipErrorInvalidContext);
    set_if_asked(context, stack.back());
    stack.pop_back();
    follow_top();
  });
}

hipError_t hipCtxSetCurrent(hipCtx_t context) {
  return api([&] {
    if (context) lookup<Context>(context);
    if (!stack.empty()) stack.pop_back();
    context ? push(context) : follow_top();
  });
}

hipError_t hipCtxGetCurrent(hipCtx_t* context) {
  return api([&] { at(context) = current_context(); });
}
hipError_t hipCtxGetDevice(hipDevice_t* device) { return hipGetDevice(device); }
hipError_t hipCtxGetFlags(unsigned* flags) { return deprecated("hipGetDeviceFlags", hipGetDeviceFlags, flags); }
hipError_t hipCtxSynchronize() { return deprecated("hipDeviceSynchronize", hipDeviceSynchronize); }
hipError_t hipCtxGetCacheConfig(hipFuncCache_t* config) {
  return deprecated("hipDeviceGetCacheConfig", hipDeviceGetCacheConfig, config);
}
hipError_t hipCtxSetCacheConfig(hipFuncCache_t config) {
  return deprecated("hipDeviceSetCacheConfig", hipDeviceSetCacheConfig, config);
}
hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig* config) { return hipDeviceGetSharedMemConfig(config); }
hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig config) {
  return deprecated("hipDeviceSetSharedMemConfig", hipDeviceSetSharedMemConfig, config);
}

hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned flags) {
  return with_device_of(peer, [&](int ordinal) { return hipDeviceEnablePeerAccess(ordinal, flags); });
}

hipError_t hipCtxDisablePeerAccess(hipCtx_t peer) { return with_device_of(peer, hipDeviceDisablePeerAccess); }

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t* context, hipDevice_t device) {
  return api([&] {
    at(context) = primary_context(device);
    ++device_at(device).primary_users;
  });
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) {
  return api([&] {
    unsigned& users = device_at(device).primary_users;
    users -= users > 0;
  });
}

hipError_t hipDevicePrimaryCtxReset(hipDevice_t device) {
  return api([&] { reset_device(device); });
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned* flags, int* active) {
  return api([&] {
    const Device& found = device_at(device);
    at(flags) = found.flags;
    at(active) = found.primary_users || found.used_bytes;
    if (found.primary_users && !found.used_bytes) rocm_would("call a retained context inactive until it is used");
  });
}

hipError_t hipSetDeviceFlags(unsigned flags) {
  return api([&] {
    check_flags(flags);
    device_at(current_device).flags = flags;
  });
}

hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned flags) {
  return api([&] {
    Device& found = device_at(device);
    require_on_rocm(false, hipErrorContextAlreadyInUse, "this call always fails; use hipSetDeviceFlags");
    check_flags(flags);
    found.flags = flags;
  });
}
