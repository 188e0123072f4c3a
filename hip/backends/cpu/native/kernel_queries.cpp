// The queries of a library's kernels and variables that HIP 7.15 added. A hipKernel_t is a hipFunction_t here.
#include "device.h"
#include "module.h"

using namespace cpu;

namespace {

hipError_t check_device(hipDevice_t device) {
  hipDevice_t found;
  return hipDeviceGet(&found, device);
}

}  // namespace

hipError_t hipKernelGetParamInfo(hipKernel_t kernel, size_t index, size_t* offset, size_t* size) {
  return api([&] {
    require(kernel && offset);
    const __hip::Kernel& code = lookup<Function>(kernel, hipErrorInvalidDeviceFunction).code();
    require(index < size_t(code.parameter_count));
    *offset = code.parameters[index].offset;
    set_if_asked(size, code.parameters[index].size);
  });
}

hipError_t hipKernelGetFunction(hipFunction_t* function, hipKernel_t kernel) {
  return api([&] {
    require(kernel);
    at(function) = handle_of(lookup<Function>(kernel));
  });
}

hipError_t hipKernelGetAttribute(int* value, hipFunction_attribute attribute, hipKernel_t kernel, hipDevice_t device) {
  if (hipError_t failure = check_device(device)) return failure;
  return hipFuncGetAttribute(value, attribute, Handle{kernel});
}

hipError_t hipKernelSetAttribute(hipFunction_attribute attribute, int value, hipKernel_t kernel, hipDevice_t device) {
  if (hipError_t failure = check_device(device)) return failure;
  // The two enums give the attributes that can be set the same numbers.
  return hipFuncSetAttribute(kernel, hipFuncAttribute(attribute), value);
}

hipError_t hipLibraryGetGlobal(void** address, size_t* bytes, hipLibrary_t library, const char* name) {
  if (!address && !bytes) return api([] { fail(hipErrorInvalidValue); });
  return hipModuleGetGlobal(address, bytes, Handle{library}, name);
}
