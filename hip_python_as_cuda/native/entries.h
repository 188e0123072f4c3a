// What the extension module sees of the generated functions.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// A function of the driver or of the runtime, with CUDA's ABI; NULL for an unknown name.
void *hipc_find_function(const char *name);

// Gives the address of a function of one of HIP's C layers, or NULL. It is set before any function is called.
extern void *(*hipc_resolve)(const char *module, const char *name);

#ifdef __cplusplus
}
#endif
