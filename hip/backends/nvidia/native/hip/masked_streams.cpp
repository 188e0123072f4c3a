// Streams that are restricted to some of a device's multiprocessors, each in a green context of its own.
//
// The driver shares multiprocessors out in groups, of 8 on an H100. A stream gets each group of which its mask names
// a member, counting from the first group. A green context's streams ignore the null stream, and HIP's masked ones do
// not, so `NullStreamOrder` orders them with events.
#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "../hip.h"

namespace {

using Mask = std::vector<uint32_t>;

struct Masked {
    int device;
    Mask mask;
    nv_CUgreenCtx context = nullptr;
    nv_cudaEvent_t event = nullptr;
};

struct Streams {
    std::mutex lock;
    std::map<hipStream_t, Masked> masked;
};
Streams &streams = *new Streams;  // never destroyed: threads may outlive the library's statics

bool has(const Mask &mask, unsigned int unit) { return mask[unit / 32] >> unit % 32 & 1; }

hipError_t all_units(int device, nv_CUdevResource &whole, Mask &mask) {
    TRY(status(nv_cuDeviceGetDevResource(device, &whole, nv_CU_DEV_RESOURCE_TYPE_SM)));
    mask.assign((whole.sm.smCount + 31) / 32, 0);
    for (unsigned int unit = 0; unit < whole.sm.smCount; unit++) mask[unit / 32] |= 1u << unit % 32;
    return hipSuccess;
}

hipError_t make_context(const nv_CUdevResource &whole, Masked &made) {
    unsigned int count = whole.sm.smCount;
    std::vector<nv_CUdevResource> groups(count), chosen;
    TRY(status(nv_cuDevSmResourceSplitByCount(groups.data(), &count, &whole, nullptr, 0, 1)));
    if (!count) return refused(NO_COUNTERPART);
    for (unsigned int unit = 0, next_group = 0; unit < whole.sm.smCount; unit++) {
        unsigned int group = std::min(unit / groups[0].sm.smCount, count - 1);
        if (group < next_group || !has(made.mask, unit)) continue;
        chosen.push_back(groups[group]);
        next_group = group + 1;
    }
    nv_CUdevResourceDesc description;
    TRY(status(nv_cuDevResourceGenerateDesc(&description, chosen.data(), chosen.size())));
    return status(nv_cuGreenCtxCreate(&made.context, description, made.device, nv_CU_GREEN_CTX_DEFAULT_STREAM));
}

hipError_t make_stream(Masked &made, hipStream_t *stream) {
    TRY(status(nv_cudaEventCreateWithFlags(&made.event, nv_cudaEventDisableTiming)));
    return status(nv_cuGreenCtxStreamCreate((nv_CUstream *)stream, made.context, nv_CU_STREAM_NON_BLOCKING, 0));
}

hipError_t release(const Masked &masked) {
    if (masked.event) nv_cudaEventDestroy(masked.event);
    return status(nv_cuGreenCtxDestroy(masked.context));
}

}  // namespace

std::atomic<bool> has_masked_streams;

void order_masked_streams(bool null_stream_first) {
    int device;
    if (nv_cudaGetDevice(&device)) return;
    std::lock_guard guard(streams.lock);
    for (const auto &[stream, masked] : streams.masked) {
        nv_cudaStream_t first = (nv_cudaStream_t)stream, second = nullptr;
        nv_cudaStreamCaptureStatus capturing;
        if (masked.device != device || nv_cudaStreamIsCapturing(first, &capturing) || capturing) continue;
        if (null_stream_first) std::swap(first, second);
        if (!nv_cudaEventRecord(masked.event, first)) nv_cudaStreamWaitEvent(second, masked.event, 0);
    }
}

hipError_t hipExtStreamCreateWithCUMask(hipStream_t *stream, uint32_t words, const uint32_t *mask) {
    REQUIRE(stream && words && mask);
    int device;
    nv_CUdevResource whole;
    Mask all;
    TRY(hipCtxGetDevice(&device));
    TRY(all_units(device, whole, all));
    Masked made{device, all};
    for (size_t i = 0; i < all.size(); i++) made.mask[i] &= i < words ? mask[i] : 0;
    // As in ROCm, a mask that names none of the device's units means all of them.
    if (made.mask == all || made.mask == Mask(all.size())) return hipStreamCreate(stream);
    TRY(make_context(whole, made));
    if (hipError_t failure = make_stream(made, stream)) {
        release(made);
        return failure;
    }
    {
        std::lock_guard guard(streams.lock);
        streams.masked[*stream] = made;
        has_masked_streams = true;
    }
    order_masked_streams(true);
    return hipSuccess;
}

hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t *mask) {
    int device;
    nv_CUdevResource whole;
    Mask units;
    TRY(hipStreamGetDevice(stream, &device));
    TRY(all_units(device, whole, units));
    REQUIRE(mask && words >= units.size());
    std::lock_guard guard(streams.lock);
    if (auto found = streams.masked.find(stream); found != streams.masked.end()) units = found->second.mask;
    std::fill(std::copy(units.begin(), units.end(), mask), mask + words, 0);
    return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    std::unique_lock guard(streams.lock);
    auto masked = streams.masked.extract(stream);
    has_masked_streams = !streams.masked.empty();
    guard.unlock();
    if (masked) nv_cudaStreamSynchronize((nv_cudaStream_t)stream);  // its work must not outlive its context
    TRY(status(nv_cudaStreamDestroy((nv_cudaStream_t)stream)));
    return masked ? release(masked.mapped()) : hipSuccess;
}

void destroy_masked_streams(int device) {
    std::vector<hipStream_t> found;
    std::unique_lock guard(streams.lock);
    for (const auto &[stream, masked] : streams.masked) {
        if (masked.device == device) found.push_back(stream);
    }
    guard.unlock();
    for (hipStream_t stream : found) hipStreamDestroy(stream);
}
