// HIP's statuses as CUDA's, and their names.
#pragma once

static constexpr const char *UNRECOGNIZED = "unrecognized error code";

// HIP's own last error would also hold the driver's failures, and lack our refusals.
static thread_local cudaError_t last_error;

template <class Status> [[gnu::cold, gnu::noinline]] Status failed(hipError_t ours) {
    Status theirs;
    // The statuses below 100 that only the runtime has are all kinds of invalid value.
    if (convert(ours, theirs)) theirs = (Status)(ours < 100 ? cudaErrorInvalidValue : cudaErrorUnknown);
    if constexpr (std::is_same_v<Status, cudaError_t>) {
        if (theirs != cudaErrorNotReady) last_error = theirs;
    }
    return theirs;
}

// A framework in this process, such as PyTorch, would take HIP's last error for a failure of its own.
[[gnu::cold, gnu::noinline]] static void forget_failure(hipError_t status) {
    if (status != hipErrorNotReady && hipPeekAtLastError() == status) hipGetLastError();
}

template <class Status> inline Status reported(hipError_t ours) {
    if (!ours) return Status();
    // The driver's failures never become the runtime's last error.
    if constexpr (std::is_same_v<Status, CUresult>) forget_failure(ours);
    return failed<Status>(ours);
}

template <class Status> Status not_supported() { return failed<Status>(hipErrorNotSupported); }

static hipError_t hip_status(CUresult theirs) {
    hipError_t ours;
    return convert(theirs, ours) ? hipErrorUnknown : ours;
}

static cudaError_t take_last_error() {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    if (error) hipGetLastError();
    return error;
}

// HIP's words where it has the same status, and otherwise the name.
template <class Status> const char *text_of(Status theirs) {
    hipError_t ours;
    Status same;
    const char *text = nullptr;
    bool shared = !convert(theirs, ours) && !convert(ours, same) && same == theirs;
    return shared && !hipDrvGetErrorString(ours, &text) && text ? text : name_of(theirs);
}

static hipError_t error_name(CUresult error, const char **name) {
    REQUIRE(name && (*name = name_of(error)));
    return hipSuccess;
}

static hipError_t error_text(CUresult error, const char **text) {
    TRY(error_name(error, text));
    *text = text_of(error);
    return hipSuccess;
}
