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

template <class Status> inline Status reported(hipError_t ours) { return ours ? failed<Status>(ours) : Status(); }

template <class Status> Status not_supported() { return failed<Status>(hipErrorNotSupported); }

static hipError_t hip_status(CUresult theirs) {
    hipError_t ours;
    return convert(theirs, ours) ? hipErrorUnknown : ours;
}

static cudaError_t take_last_error() {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    // A framework in this process would take the failure for its own.
    if (error) hipGetLastError();
    return error;
}

// HIP's words where it has the same status, and otherwise the name.
template <class Status> const char *text_of(Status theirs) {
    hipError_t ours;
    Status same;
    const char *text;
    bool shared = !convert(theirs, ours) && !convert(ours, same) && same == theirs;
    return shared && !hipDrvGetErrorString(ours, &text) ? text : name_of(theirs);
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
