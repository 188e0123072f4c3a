// Versions and addresses are HIP's, since that is the ABI which a caller goes on to use.
#include <dlfcn.h>

#include <string>

#include "../hip.h"

hipError_t hipRuntimeGetVersion(int *version) {
    REQUIRE(version);
    *version = HIP_VERSION;
    return hipSuccess;
}

hipError_t hipDriverGetVersion(int *version) { return hipRuntimeGetVersion(version); }

static void *own_function(const std::string &name, bool per_thread) {
    Dl_info own;
    dladdr((void *)own_function, &own);
    void *library = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD), *found = nullptr;
    for (const char *suffix : {per_thread ? "_spt" : "", "R0600", ""}) {
        if (library && !found && !name.rfind("hip", 0)) found = dlsym(library, (name + suffix).c_str());
    }
    if (library) dlclose(library);
    return found;
}

hipError_t hipGetProcAddress(const char *symbol, void **function, int, uint64_t flags,
                             hipDriverProcAddressQueryResult *result) {
    REQUIRE(symbol && function);
    *function = own_function(symbol, flags == hipEnablePerThreadDefaultStream);
    if (result) *result = *function ? HIP_GET_PROC_ADDRESS_SUCCESS : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    REQUIRE(*function);
    return hipSuccess;
}

hipError_t hipGetDriverEntryPoint(const char *symbol, void **function, unsigned long long flags,
                                  hipDriverEntryPointQueryResult *result) {
    hipError_t error = hipGetProcAddress(symbol, function, HIP_VERSION, flags, nullptr);
    if (result) *result = error ? hipDriverEntryPointSymbolNotFound : hipDriverEntryPointSuccess;
    return error;
}
