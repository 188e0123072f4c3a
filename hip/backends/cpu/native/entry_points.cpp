// Looking up the runtime's own functions by name.
#include <dlfcn.h>

#include <string>

#include "call.h"

using namespace cpu;

namespace {

constexpr int kCurrentLayoutSince = 600;  // the HIP version from which the names ending in R0600 are meant

void* find_function(const std::string& name, bool per_thread) {
  static void* const self = [] {
    Dl_info info;
    dladdr(reinterpret_cast<void*>(&find_function), &info);
    return dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  }();
  if (name.compare(0, 3, "hip") != 0) return nullptr;
  for (const char* suffix : {per_thread ? "_spt" : "R0600", "R0600", ""}) {
    if (void* found = dlsym(self, (name + suffix).c_str())) return found;
  }
  return nullptr;
}

}  // namespace

hipError_t hipGetProcAddress(const char* name, void** function, int version, uint64_t flags,
                             hipDriverProcAddressQueryResult* result) {
  void* found = name ? find_function(name, flags == hipEnablePerThreadDefaultStream) : nullptr;
  return api([&] {
    require(name && flags <= hipEnablePerThreadDefaultStream);
    require(version >= kCurrentLayoutSince, hipErrorNotSupported);
    at(function) = found;
    set_if_asked(result, found ? HIP_GET_PROC_ADDRESS_SUCCESS : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    require(found);
  });
}

hipError_t hipGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                  hipDriverEntryPointQueryResult* result) {
  hipError_t status = hipGetProcAddress(name, function, kCurrentLayoutSince, flags, nullptr);
  set_if_asked(result, status == hipSuccess ? hipDriverEntryPointSuccess : hipDriverEntryPointSymbolNotFound);
  return status;
}
