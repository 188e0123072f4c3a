// Modules and libraries, which are one thing here, and what their functions say about themselves.
#include "module.h"

#include <algorithm>
#include <cstdio>

#include "device.h"
#include "stream.h"

using namespace cpu;

namespace {

struct Module : Object {
  static constexpr hipError_t unknown = hipErrorInvalidHandle;

  ~Module() override {
    for (const auto& [name, function] : functions) withdraw(*function);
    for (const auto& [name, memory] : variables) release(memory);
  }

  std::map<std::string, std::shared_ptr<Function>> functions;
  std::map<std::string, Memory> variables;
};

// A module belongs to a device and ends with its reset; a library does not.
Handle load(const void* data, size_t size, int device) {
  auto image = std::make_shared<Image>(&at(static_cast<const char*>(data)), size);
  for (const Image::Kernel& kernel : image->kernels) {
    require(kernel.code->abi_version <= __hip::kAbiVersion, hipErrorNoBinaryForGpu);
    require(kernel.code->warp_size == unsigned(settings.warp_size), hipErrorNoBinaryForGpu);
  }
  auto module = std::make_shared<Module>();
  module->device = device;
  publish(module);
  for (const Image::Kernel& kernel : image->kernels) {
    auto function = module->functions[kernel.name] = std::make_shared<Function>();
    function->image = image;
    function->kernel = &kernel;
    function->module = module->handle;
    function->loaded_on = device;
    publish(function);
  }
  for (const Image::Variable& variable : image->variables) {
    auto memory = std::make_shared<Allocation>(Origin::variable, current_device, variable.address, variable.size);
    memory->owner = image;
    memory->writable = variable.writable;
    list(module->variables[variable.name] = memory);
  }
  return handle_of(*module);
}

Handle load_file(const char* path, int device) {
  std::unique_ptr<FILE, int (*)(FILE*)> file(fopen(&at(path), "rbe"), fclose);
  require(file.get(), hipErrorFileNotFound);
  require(fseek(file.get(), 0, SEEK_END) == 0 && ftell(file.get()) < INT32_MAX, hipErrorInvalidImage);
  std::string data(ftell(file.get()), '\0');
  rewind(file.get());
  return load(data.data(), fread(data.data(), 1, data.size(), file.get()), device);
}

template <class Item>
const Item& named(const std::map<std::string, Item>& items, const char* name) {
  auto found = items.find(&at(name));
  require(found != items.end(), hipErrorNotFound);
  return found->second;
}

Handle library_kernel(Function& function) {
  if (function.loaded_on < 0) function.loaded_on = current_device;
  return handle_of(function);
}

void check_jit_options(unsigned count) {
  require_on_rocm(!count, hipErrorInvalidValue, "it takes no JIT options for a library");
}

Function& function_at(const void* function) { return lookup<Function>(function, hipErrorInvalidDeviceFunction); }

hipFuncAttributes attributes_of(const Function& function) {
  hipFuncAttributes attributes{};
  attributes.binaryVersion = attributes.ptxVersion = 90;
  attributes.maxThreadsPerBlock = function.code().max_threads;
  attributes.sharedSizeBytes = function.kernel->shared_bytes;
  attributes.maxDynamicSharedSizeBytes = function.dynamic_shared_room();
  attributes.preferredShmemCarveout = function.carveout;
  return attributes;
}

}  // namespace

size_t Function::dynamic_shared_room() const {
  return kSharedBytes - std::min<size_t>(kernel->shared_bytes, kSharedBytes);
}

int hipCpuKernelParameters(hipFunction_t handle, const void** parameters) {
  int count = -1;
  api([&] {
    auto* function = dynamic_cast<Function*>(find_object(handle));
    if (!function) return;
    *parameters = function->code().parameters;
    count = function->code().parameter_count;
  });
  return count;
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return api([&] {
    require(module);
    *module = load(image, SIZE_MAX, current_device);
  });
}

hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned, hipJitOption*, void**) {
  return hipModuleLoadData(module, image);
}
hipError_t hipModuleLoadFatBinary(hipModule_t* module, const void* image) { return hipModuleLoadData(module, image); }

hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  return api([&] {
    require(module);
    *module = load_file(path, current_device);
  });
}

hipError_t hipModuleUnload(hipModule_t module) {
  return api([&] {
    Module& found = lookup<Module>(module);
    if (found.device >= 0) unsafe_in_capture_on_rocm();
    withdraw(found);
  });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return api([&] { at(function) = handle_of(*named(lookup<Module>(module).functions, name)); });
}

hipError_t hipModuleGetFunctionCount(unsigned* count, hipModule_t module) {
  return api([&] { at(count) = lookup<Module>(module).functions.size(); });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module, const char* name) {
  return api([&] {
    const Memory& memory = named(lookup<Module>(module).variables, name);
    set_if_asked(address, memory->begin);
    set_if_asked(bytes, memory->size);
  });
}

hipError_t hipLibraryLoadData(hipLibrary_t* library, const void* code, hipJitOption*, void**, unsigned jit_options,
                              hipLibraryOption*, void**, unsigned) {
  return api([&] {
    require(library);
    check_jit_options(jit_options);
    *library = load(code, SIZE_MAX, -1);
  });
}

hipError_t hipLibraryLoadFromFile(hipLibrary_t* library, const char* path, hipJitOption*, void**, unsigned jit_options,
                                  hipLibraryOption*, void**, unsigned) {
  return api([&] {
    require(library);
    check_jit_options(jit_options);
    *library = load_file(path, -1);
  });
}

hipError_t hipLibraryUnload(hipLibrary_t library) { return hipModuleUnload(Handle{library}); }

hipError_t hipLibraryGetKernel(hipKernel_t* kernel, hipLibrary_t library, const char* name) {
  return api([&] { at(kernel) = library_kernel(*named(lookup<Module>(library).functions, name)); });
}

hipError_t hipLibraryGetKernelCount(unsigned* count, hipLibrary_t library) {
  return api([&] { at(count) = lookup<Module>(library, hipErrorInvalidValue).functions.size(); });
}

hipError_t hipLibraryEnumerateKernels(hipKernel_t* kernels, unsigned room, hipLibrary_t library) {
  return api([&] {
    require(kernels);
    unsigned count = 0;
    for (const auto& [name, function] : lookup<Module>(library).functions) {
      if (count < room) kernels[count++] = library_kernel(*function);
    }
  });
}

hipError_t hipKernelGetLibrary(hipLibrary_t* library, hipKernel_t kernel) {
  return api([&] { at(library) = Handle{lookup<Function>(kernel).module}; });
}

hipError_t hipKernelGetName(const char** name, hipKernel_t kernel) {
  return api([&] { at(name) = lookup<Function>(kernel).kernel->name.c_str(); });
}

const char* hipKernelNameRef(const hipFunction_t function) {
  const char* name = nullptr;
  hipKernelGetName(&name, Handle{function});
  return name;
}

hipError_t hipGetFuncBySymbol(hipFunction_t* function, const void* symbol) {
  needs_host_symbol(hipErrorInvalidDeviceFunction, "use hipModuleGetFunction");
  return api([&] { at(function) = handle_of(function_at(symbol)); });
}

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* function) {
  needs_host_symbol(hipErrorInvalidSymbol, "use hipFuncGetAttribute");
  return api([&] { at(attributes) = attributes_of(function_at(function)); });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function) {
  return api([&] {
    hipFuncAttributes a = attributes_of(lookup<Function>(function));
    const int by_attribute[HIP_FUNC_ATTRIBUTE_MAX] = {a.maxThreadsPerBlock,
                                                      int(a.sharedSizeBytes),
                                                      int(a.constSizeBytes),
                                                      int(a.localSizeBytes),
                                                      a.numRegs,
                                                      a.ptxVersion,
                                                      a.binaryVersion,
                                                      a.cacheModeCA,
                                                      a.maxDynamicSharedSizeBytes,
                                                      a.preferredShmemCarveout};
    require(attribute < HIP_FUNC_ATTRIBUTE_MAX);
    at(value) = by_attribute[attribute];
  });
}

hipError_t hipFuncSetAttribute(const void* handle, hipFuncAttribute attribute, int value) {
  return api([&] {
    Function& function = function_at(handle);
    if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize)
      return require(size_t(value) <= function.dynamic_shared_room());
    require(attribute == hipFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100);
    function.carveout = value;
  });
}

hipError_t hipFuncSetCacheConfig(const void* function, hipFuncCache_t config) {
  return api([&] {
    function_at(function);
    require(config <= hipFuncCachePreferEqual);
  });
}

hipError_t hipFuncSetSharedMemConfig(const void* function, hipSharedMemConfig config) {
  return api([&] {
    function_at(function);
    require(config <= hipSharedMemBankSizeEightByte);
  });
}
