#include "images.h"
#include "parameters.h"

hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned int count, hipJitOption *options,
                               void **values) {
    REQUIRE(module && image);
    JitOptions theirs;
    TRY(theirs.read(count, options, values));
    TRY(enter());
    TRY(status(nv_cuModuleLoadDataEx((nv_CUmodule *)module, image, count, theirs.names.data(), values)));
    remember_parameters((nv_CUmodule)*module, ptx_of(image));
    return hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    return hipModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

hipError_t hipModuleLoadFatBinary(hipModule_t *module, const void *image) { return hipModuleLoadData(module, image); }

hipError_t hipModuleLoad(hipModule_t *module, const char *path) {
    return hipLibraryLoadFromFile((hipLibrary_t *)module, path, nullptr, nullptr, 0, nullptr, nullptr, 0);
}

hipError_t hipModuleUnload(hipModule_t module) {
    TRY(enter());
    // This comes before unloading, because another thread's next module may get the same address.
    forget_parameters((nv_CUmodule)module);
    return status(nv_cuModuleUnload((nv_CUmodule)module));
}

hipError_t hipLibraryLoadData(hipLibrary_t *library, const void *image, hipJitOption *options, void **values,
                              unsigned int count, hipLibraryOption *library_options, void **,
                              unsigned int library_count) {
    REQUIRE(library_options || !library_count);
    for (unsigned int i = 0; i < library_count; i++) {
        if (library_options[i] != hipLibraryBinaryIsPreserved) return refused(NO_COUNTERPART);
    }
    return hipModuleLoadDataEx((hipModule_t *)library, image, count, options, values);
}

hipError_t hipLibraryLoadFromFile(hipLibrary_t *library, const char *path, hipJitOption *options, void **values,
                                  unsigned int count, hipLibraryOption *library_options, void **library_values,
                                  unsigned int library_count) {
    std::string image;
    TRY(read_file(path, image));
    if (is_cut_short(image)) return noted(hipErrorInvalidImage);
    return hipLibraryLoadData(library, image.c_str(), options, values, count, library_options, library_values,
                              library_count);
}

hipError_t hipLibraryUnload(hipLibrary_t library) { return hipModuleUnload((hipModule_t)library); }

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *function) {
    REQUIRE(attributes);
    hipError_t result = hipSuccess;
    auto get = [&](auto &field, hipFunction_attribute attribute) {
        int value = 0;
        if (!result) result = hipFuncGetAttribute(&value, attribute, (hipFunction_t)function);
        field = value;
    };
    get(attributes->binaryVersion, HIP_FUNC_ATTRIBUTE_BINARY_VERSION);
    get(attributes->cacheModeCA, HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA);
    get(attributes->constSizeBytes, HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
    get(attributes->localSizeBytes, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    get(attributes->maxDynamicSharedSizeBytes, HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    get(attributes->maxThreadsPerBlock, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    get(attributes->numRegs, HIP_FUNC_ATTRIBUTE_NUM_REGS);
    get(attributes->preferredShmemCarveout, HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
    get(attributes->ptxVersion, HIP_FUNC_ATTRIBUTE_PTX_VERSION);
    get(attributes->sharedSizeBytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    return result;
}

const char *hipKernelNameRef(hipFunction_t function) {
    const char *name;
    return hipKernelGetName(&name, (hipKernel_t)function) ? nullptr : name;
}
