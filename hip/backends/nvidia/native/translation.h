// Helpers for every translated function. A library's generated header includes it, and adds `convert` for each pair
// of enums and records, `status` for CUDA's statuses, `refused` for failed conversions, and `status_name`.
#pragma once

#include <type_traits>

#include "binding.h"

// Success is zero in every library.
#define TRY(call) do { if (auto failure = call) return failure; } while (0)
#define CONVERT(from, to) do { if (conversion_result failure = convert(from, to)) return refused(failure); } while (0)

// Every failure passes through here. Only HIP's runtime records it as the last error.
template <class Status> Status noted(Status failure) { return failure; }
#ifdef HIP_VERSION
hipError_t noted(hipError_t failure);
#endif

#define DEFINE_REFUSED(Status, not_supported, invalid) \
    [[gnu::cold, maybe_unused]] static Status refused(conversion_result why) { \
        return noted(why == NO_COUNTERPART ? not_supported : invalid); \
    }

#define DEFINE_STATUS(Status, CudaStatus, unknown) \
    [[gnu::cold, gnu::noinline]] static Status failed(CudaStatus theirs) { \
        if ((int)theirs == ABSENT) return refused(NO_COUNTERPART); \
        Status ours; \
        return noted(convert(theirs, ours) ? unknown : ours); \
    } \
    static inline Status status(CudaStatus theirs) { return theirs ? failed(theirs) : Status(); }

template <class T> constexpr bool is_number = std::is_arithmetic_v<T> || std::is_pointer_v<T>;

// Numbers and handles of different widths.
template <class From, class To, class = std::enable_if_t<is_number<From> && is_number<To>>>
conversion_result convert(From from, To &to) {
    if constexpr (std::is_floating_point_v<From>) {
        to = from;
        return CONVERTED;
    } else {
        to = (To)(intptr_t)from;
        return (intptr_t)to == (intptr_t)from ? CONVERTED : NOT_A_VALUE;
    }
}
