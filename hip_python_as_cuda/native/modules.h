// Modules and libraries. A library's kernels run on any device, which ROCm's own do not. So a library here is a copy of
// its image, which is loaded as a module on each device that uses it. A kernel's handle is its function on the first.
#pragma once

#include <sys/stat.h>

#include <fstream>

using Image = std::shared_ptr<const std::string>;

struct Module {
    Image image;
    int device;
    CUlibrary library;  // null for a module that the program loaded itself
};

struct Library {
    Image image;
    int first_device;
    std::map<int, hipModule_t> modules;  // by device
};

struct Function : Module {
    hipModule_t module;
    std::string name;
};

// HIP is never called under the lock, since a function's first call takes the GIL.
struct LoadedCode {
    std::mutex lock;
    std::map<hipModule_t, Module> modules;
    std::map<CUlibrary, Library> libraries;
    std::map<const void *, std::shared_ptr<const Function>> functions;
    std::atomic<size_t> last_library = 0;
};
static LoadedCode &loaded = *new LoadedCode;  // never destroyed: threads may outlive the library's statics

template <class Key, class Value> std::optional<Value> look_up(const std::map<Key, Value> &table, Key key) {
    std::lock_guard guard(loaded.lock);
    auto place = table.find(key);
    return place == table.end() ? std::nullopt : std::optional(place->second);
}

// Null unless the function came from this layer.
static std::shared_ptr<const Function> known_function(const void *function) {
    return look_up(loaded.functions, function).value_or(nullptr);
}

template <class Test> void forget_functions(Test is_gone) {
    for (auto place = loaded.functions.begin(); place != loaded.functions.end();) {
        place = is_gone(*place->second) ? loaded.functions.erase(place) : std::next(place);
    }
}

// `data` is copied only after HIP has loaded it, since only then can its tables be trusted for its size.
static hipError_t load_code(hipModule_t *module, const void *data, JitOptions &options, Module &made) {
    REQUIRE(module && data);
    TRY(hipGetDevice(&made.device));
    hipError_t status = hipModuleLoadDataEx(module, data, options.count(), options.names(), options.values());
    TRY(options.finish("loading the code", status));
    if (!made.image) made.image = std::make_shared<std::string>((const char *)data, ImageExtent(data, SIZE_MAX).end());
    std::lock_guard guard(loaded.lock);
    loaded.modules[*module] = made;
    return hipSuccess;
}

static hipError_t read_image(const char *path, Image &image) {
    struct stat facts;
    REQUIRE(path);
    // Other kinds of file may never end.
    if (stat(path, &facts) || !S_ISREG(facts.st_mode)) return hipErrorFileNotFound;
    std::ifstream file(path, std::ios::binary);
    if (!file) return hipErrorFileNotFound;
    image = std::make_shared<std::string>(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
    return ImageExtent(image->data(), image->size()).end() > image->size() ? hipErrorInvalidImage : hipSuccess;
}

static hipError_t load_module(CUmodule *module, const void *data, unsigned int count = 0, CUjit_option *names = nullptr,
                              void **values = nullptr) {
    JitOptions options;
    Module made{};
    TRY(options.read(count, names, values));
    return load_code((hipModule_t *)module, data, options, made);
}

static hipError_t load_module_file(CUmodule *module, const char *path) {
    JitOptions none;
    Module made{};
    TRY(read_image(path, made.image));
    return load_code((hipModule_t *)module, made.image->c_str(), none, made);
}

static hipError_t unload_code(hipModule_t module) {
    Image image;  // ROCm may read it until the module is gone
    {
        // First, since another thread may be given the same addresses as soon as the module is gone.
        std::lock_guard guard(loaded.lock);
        if (auto entry = loaded.modules.extract(module)) image = entry.mapped().image;
        forget_functions([&](const Function &function) { return function.module == module; });
    }
    return hipModuleUnload(module);
}

static hipError_t unload_module(CUmodule module) {
    auto known = look_up(loaded.modules, (hipModule_t)module);
    // A library's module goes with its library.
    return known && known->library ? hipErrorIllegalState : unload_code((hipModule_t)module);
}

static hipError_t module_function(CUfunction *function, CUmodule module, const char *name) {
    REQUIRE(function && name);
    TRY(hipModuleGetFunction((hipFunction_t *)function, (hipModule_t)module, name));
    auto known = look_up(loaded.modules, (hipModule_t)module);
    std::lock_guard guard(loaded.lock);
    loaded.functions.erase(*function);
    if (known) loaded.functions[*function] = std::make_shared<Function>(Function{*known, (hipModule_t)module, name});
    return hipSuccess;
}

// HIP lists the kernels only of a library, so one is made of the image for the purpose.
static hipError_t kernel_names(const Image &image, std::vector<std::string> &names) {
    hipLibrary_t library;
    TRY(hipLibraryLoadData(&library, image->c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    hipError_t status = [&] {
        unsigned int count;
        TRY(hipLibraryGetKernelCount(&count, library));
        std::vector<hipKernel_t> kernels(count);
        if (count) TRY(hipLibraryEnumerateKernels(kernels.data(), count, library));
        for (hipKernel_t kernel : kernels) {
            const char *name;
            TRY(hipKernelGetName(&name, kernel));
            names.push_back(name);
        }
        return hipSuccess;
    }();
    TRY(hipLibraryUnload(library));
    return status;
}

static hipError_t module_functions(CUfunction *functions, unsigned int room, CUmodule module) {
    std::vector<std::string> names;
    auto known = look_up(loaded.modules, (hipModule_t)module);
    REQUIRE(functions || !room);
    if (!known) return hipErrorInvalidHandle;
    TRY(kernel_names(known->image, names));
    for (size_t i = 0; i < room && i < names.size(); i++) TRY(module_function(functions + i, module, names[i].c_str()));
    return hipSuccess;
}

static hipError_t loading_mode(CUmoduleLoadingMode *mode) {
    REQUIRE(mode);
    *mode = CU_MODULE_EAGER_LOADING;
    return hipSuccess;
}

template <class Option, class LibraryOption>
hipError_t make_library(CUlibrary *library, const void *data, Image image, Option *names, void **values,
                        unsigned int count, LibraryOption *library_options, unsigned int library_count) {
    JitOptions options;
    hipModule_t module;
    REQUIRE(library && (library_options || !library_count));
    for (unsigned int i = 0; i < library_count; i++) {
        if ((int)library_options[i] != CU_LIBRARY_BINARY_IS_PRESERVED) return hipErrorNotSupported;
    }
    TRY(options.read(count, names, values));
    // The handle is odd, so it is no address of HIP's, and it is never used again, so a stale one is refused.
    Module made{image, 0, (CUlibrary)(++loaded.last_library << 4 | 3)};
    TRY(load_code(&module, data, options, made));
    std::lock_guard guard(loaded.lock);
    loaded.libraries[*library = made.library] = {made.image, made.device, {{made.device, module}}};
    return hipSuccess;
}

template <class Option, class LibraryOption>
hipError_t load_library(CUlibrary *library, const void *data, Option *names, void **values, unsigned int count,
                        LibraryOption *library_options, void **, unsigned int library_count) {
    return make_library(library, data, nullptr, names, values, count, library_options, library_count);
}

template <class Option, class LibraryOption>
hipError_t load_library_file(CUlibrary *library, const char *path, Option *names, void **values, unsigned int count,
                             LibraryOption *library_options, void **, unsigned int library_count) {
    Image image;
    TRY(read_image(path, image));
    return make_library(library, image->c_str(), image, names, values, count, library_options, library_count);
}

static hipError_t unload_library(CUlibrary handle) {
    Library library;
    {
        std::lock_guard guard(loaded.lock);
        auto entry = loaded.libraries.extract(handle);
        if (!entry) return hipErrorInvalidHandle;
        library = entry.mapped();
        forget_functions([&](const Function &function) { return function.library == handle; });
    }
    hipError_t status = hipSuccess;
    for (auto [device, module] : library.modules) {
        if (hipError_t failure = on_device(device, [module = module] { return unload_code(module); })) status = failure;
    }
    return status;
}

static constexpr int FIRST_DEVICE = INT32_MIN;

// The library's module on a device, which is loaded if need be.
static hipError_t module_on(int device, CUlibrary handle, CUmodule *module) {
    auto library = look_up(loaded.libraries, handle);
    REQUIRE(module);
    if (!library) return hipErrorInvalidHandle;
    if (device == FIRST_DEVICE) device = library->first_device;
    if ((*module = (CUmodule)library->modules[device])) return hipSuccess;

    JitOptions none;
    Module made{library->image, device, handle};
    hipModule_t fresh;
    TRY(on_device(device, [&] { return load_code(&fresh, made.image->c_str(), none, made); }));
    {
        // Another thread may have loaded it too, or have unloaded the library.
        std::lock_guard guard(loaded.lock);
        auto place = loaded.libraries.find(handle);
        if (place != loaded.libraries.end())
            *module = (CUmodule)place->second.modules.try_emplace(device, fresh).first->second;
    }
    if (*module != (CUmodule)fresh) TRY(unload_code(fresh));
    return *module ? hipSuccess : hipErrorInvalidHandle;
}

static hipError_t library_module(CUmodule *module, CUlibrary library) {
    int device;
    TRY(hipGetDevice(&device));
    return module_on(device, library, module);
}

static hipError_t kernel_on(int device, CUlibrary library, const char *name, CUfunction *function) {
    CUmodule module;
    TRY(module_on(device, library, &module));
    auto known = look_up(loaded.modules, (hipModule_t)module);
    if (!known) return hipErrorInvalidHandle;
    return on_device(known->device, [&] { return module_function(function, module, name); });
}

static hipError_t library_kernel(CUkernel *kernel, CUlibrary library, const char *name) {
    return kernel_on(FIRST_DEVICE, library, name, (CUfunction *)kernel);
}

static hipError_t library_kernel_count(unsigned int *count, CUlibrary library) {
    CUmodule module;
    TRY(module_on(FIRST_DEVICE, library, &module));
    return hipModuleGetFunctionCount(count, (hipModule_t)module);
}

static hipError_t library_kernels(CUkernel *kernels, unsigned int room, CUlibrary library) {
    CUmodule module;
    TRY(module_on(FIRST_DEVICE, library, &module));
    return module_functions((CUfunction *)kernels, room, module);
}

// ROCm needs both results, where CUDA needs one.
template <class Address> hipError_t module_global(Address *address, size_t *size, CUmodule module, const char *name) {
    void *found;
    size_t bytes;
    REQUIRE((address || size) && name);
    TRY(hipModuleGetGlobal(&found, &bytes, (hipModule_t)module, name));
    if (address) *address = (Address)found;
    if (size) *size = bytes;
    return hipSuccess;
}

template <class Address>
hipError_t library_global(Address *address, size_t *size, CUlibrary library, const char *name) {
    CUmodule module;
    TRY(library_module(&module, library));
    return module_global(address, size, module, name);
}

// A managed variable is one for all devices.
template <class Address>
hipError_t library_managed(Address *address, size_t *size, CUlibrary library, const char *name) {
    CUmodule module;
    TRY(module_on(FIRST_DEVICE, library, &module));
    return module_global(address, size, module, name);
}

// A reset ends a device's modules. Libraries outlive it, and are loaded again when they are next used.
static void forget_code_on(int device) {
    std::lock_guard guard(loaded.lock);
    for (auto &[handle, library] : loaded.libraries) library.modules.erase(device);
    for (auto &[handle, function] : loaded.functions) {
        if (function->device != device || !function->library) continue;
        Function stale = *function;
        stale.module = nullptr;
        function = std::make_shared<Function>(stale);
    }
}

static hipError_t reset_device() {
    int device;
    TRY(hipGetDevice(&device));
    forget_code_on(device);
    return hipDeviceReset();
}

static hipError_t reset_primary_context(CUdevice device) {
    forget_code_on(device);
    return hipDevicePrimaryCtxReset(device);
}
