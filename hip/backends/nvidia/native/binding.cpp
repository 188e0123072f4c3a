#include "binding.h"

#include <dlfcn.h>
#include <string.h>

int absent_function() { return ABSENT; }

// Threads that race here store the same addresses.
EXPORTED void hip_nvidia_bind(const char *library, void *handle) {
    for (const Slot *slot = slots; slot->library; slot++) {
        if (strcmp(slot->library, library)) continue;
        if (void *address = dlsym(handle, slot->symbol)) __atomic_store_n(slot->address, address, __ATOMIC_RELEASE);
    }
}
