// What the generated functions and their helpers stand on. All these headers are parts of one generated file, which
// declares both APIs' types, `convert` for their pairs, and HIP's functions. Inside it, every status is HIP's.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "entries.h"

#define TRY(call) do { if (hipError_t failure = call) return failure; } while (0)
#define REQUIRE(condition) do { if (!(condition)) return hipErrorInvalidValue; } while (0)
#define CONVERT(from, to) do { TRY(hip_status(convert(from, to))); mend(from, to); } while (0)

struct Entry {
    const char *name;
    void *address;
};
extern const Entry ENTRIES[];  // it ends in an empty one

void *hipc_find_function(const char *name) {
    const Entry *entry = ENTRIES;
    while (entry->name && strcmp(entry->name, name)) entry++;
    return entry->address;
}

void *(*hipc_resolve)(const char *module, const char *name);

static inline hipError_t absent(hipError_t) { return hipErrorNotSupported; }
static inline hiprtcResult absent(hiprtcResult) { return HIPRTC_ERROR_INTERNAL_ERROR; }

#define HIP_FUNCTION(module, symbol, Status, name, params, arguments) \
    static inline Status name params { \
        static void *slot; \
        void *address = __atomic_load_n(&slot, __ATOMIC_ACQUIRE); \
        if (__builtin_expect(!address, 0)) address = first_call(&slot, module, symbol); \
        return address ? ((Status (*) params)address) arguments : absent(Status()); \
    }

[[gnu::cold, gnu::noinline]] static void *first_call(void **slot, const char *module, const char *name) {
    void *address = name ? hipc_resolve(module, name) : nullptr;
    __atomic_store_n(slot, address, __ATOMIC_RELEASE);
    return address;
}

static inline hipError_t hip_status(hipError_t status) { return status; }

static inline hipError_t hip_status(conversion_result result) {
    return !result ? hipSuccess : result == NO_COUNTERPART ? hipErrorNotSupported : hipErrorInvalidValue;
}

// Of hiprtc, only the linker is called from here.
static inline hipError_t hip_status(hiprtcResult result) {
    return !result ? hipSuccess : result == HIPRTC_ERROR_LINKING ? hipErrorInvalidImage : hipErrorInvalidValue;
}

// Runs after each conversion, for what a copy of the fields leaves undone. The helpers' overloads do it.
template <class From, class To> void mend(const From &, To &) {}

template <class From, class To> hipError_t convert_all(const From *from, size_t count, std::vector<To> &to) {
    constexpr size_t MOST = 1 << 20;
    REQUIRE(count <= MOST);
    for (size_t i = 0; from && i < count; i++) TRY(hip_status(convert(from[i], to.emplace_back())));
    return hipSuccess;
}
