// What the generated functions and their helpers stand on. All these headers are parts of one generated file, which
// declares both APIs' types, `convert` for their pairs, and HIP's functions. Inside it, every status is HIP's.
#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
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

hipc_Services hipc_services;

// No lock guards the answer: the question takes the GIL, and a thread that holds the GIL could be waiting for the lock.
static bool on_rocm() {
    static std::atomic<int> answer = -1;
    if (answer < 0 && hipc_services.python_is_running()) answer = hipc_services.backend_is("rocm");
    return answer > 0;
}

// The CPU back end warns of the calls that ROCm would refuse, so those are avoided there too.
static bool like_rocm() {
    static std::atomic<int> on_cpu = -1;
    if (on_cpu < 0 && hipc_services.python_is_running()) on_cpu = hipc_services.backend_is("cpu");
    return on_cpu > 0 || on_rocm();
}

// What a HIP function returns if the loaded library lacks it.
template <class Result> constexpr Result ABSENT{};
template <> constexpr hipError_t ABSENT<hipError_t> = hipErrorNotSupported;
template <> constexpr hiprtcResult ABSENT<hiprtcResult> = HIPRTC_ERROR_INTERNAL_ERROR;

#define HIP_FUNCTION(module, symbol, Status, name, params, arguments) \
    static inline Status name params { \
        static void *slot; \
        void *address = __atomic_load_n(&slot, __ATOMIC_ACQUIRE); \
        if (__builtin_expect(!address, 0)) address = first_call(&slot, module, symbol); \
        return address ? ((Status (*) params)address) arguments : ABSENT<Status>; \
    }

[[gnu::cold, gnu::noinline]] static void *first_call(void **slot, const char *module, const char *name) {
    void *address = name && hipc_services.python_is_running() ? hipc_services.resolve(module, name) : nullptr;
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

// The longest list that is copied or converted. A longer one is an invalid value.
static constexpr size_t MOST_ITEMS = 1 << 20;

template <class From, class To> hipError_t convert_all(const From *from, size_t count, std::vector<To> &to) {
    REQUIRE(count <= MOST_ITEMS);
    for (size_t i = 0; from && i < count; i++) TRY(hip_status(convert(from[i], to.emplace_back())));
    return hipSuccess;
}
