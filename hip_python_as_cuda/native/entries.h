// What the extension module and the generated functions see of each other.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// A function of the driver or of the runtime, with CUDA's ABI; NULL for an unknown name.
void *hipc_find_function(const char *name);

// If the layer loaded `function`, this calls `take` with the function's name and its module's image.
void hipc_read_code(const void *function, void (*take)(void *taker, const char *name, const char *image, size_t size),
                    void *taker);

// What the functions ask of Python. The extension module fills it in before any of them is called.
typedef struct {
    // The others take the GIL, so they may be called only if this is true.
    int (*python_is_running)(void);
    // The address of a function in one of HIP's C layers, or NULL.
    void *(*resolve)(const char *module, const char *name);
    // Whether the back end has this name.
    int (*backend_is)(const char *name);
    // 1 if a kernel has that parameter, 0 if it has fewer, and -1 if its signature is unknown.
    int (*parameter)(const void *function, size_t index, size_t *offset, size_t *size);
} hipc_Services;
extern hipc_Services hipc_services;

#ifdef __cplusplus
}
#endif
