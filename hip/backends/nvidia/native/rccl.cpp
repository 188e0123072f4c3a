// The collectives that RCCL has and NCCL lacks are built from grouped sends and receives.
#include "nvidia/rccl.h"

namespace {

size_t size_of(ncclDataType_t type) {
    switch (type) {
    case ncclInt64: case ncclUint64: case ncclFloat64: return 8;
    case ncclInt32: case ncclUint32: case ncclFloat32: return 4;
    case ncclFloat16: case ncclBfloat16: return 2;
    default: return 1;
    }
}

struct Part {
    size_t start, count;
};

// `sent(peer)` and `received(peer)` give parts of the buffers, in elements.
template <class Sent, class Received>
ncclResult_t exchange(const void *source, Sent sent, void *target, Received received, ncclDataType_t type,
                      ncclComm_t comm, hipStream_t stream) {
    int ranks = 0;
    TRY(ncclCommCount(comm, &ranks));
    TRY(ncclGroupStart());
    ncclResult_t result = ncclSuccess;
    for (int peer = 0; peer < ranks && !result; peer++) {
        Part out = sent(peer), in = received(peer);
        result = ncclSend((const char *)source + out.start * size_of(type), out.count, type, peer, comm, stream);
        if (!result) result = ncclRecv((char *)target + in.start * size_of(type), in.count, type, peer, comm, stream);
    }
    ncclResult_t ended = ncclGroupEnd();
    return result ? result : ended;
}

}  // namespace

const char *ncclGetErrorString(ncclResult_t result) {
    nv_ncclResult_t theirs;
    return nv_ncclGetErrorString(convert(result, theirs) ? nv_ncclNumResults : theirs);
}

ncclResult_t ncclAllToAll(const void *source, void *target, size_t count, ncclDataType_t type, ncclComm_t comm,
                          hipStream_t stream) {
    auto part = [=](int peer) { return Part{peer * count, count}; };
    return exchange(source, part, target, part, type, comm, stream);
}

ncclResult_t ncclAllToAllv(const void *source, const size_t *sent_counts, const size_t *sent_starts, void *target,
                           const size_t *received_counts, const size_t *received_starts, ncclDataType_t type,
                           ncclComm_t comm, hipStream_t stream) {
    if (!sent_counts || !sent_starts || !received_counts || !received_starts) return ncclInvalidArgument;
    auto sent = [=](int peer) { return Part{sent_starts[peer], sent_counts[peer]}; };
    auto received = [=](int peer) { return Part{received_starts[peer], received_counts[peer]}; };
    return exchange(source, sent, target, received, type, comm, stream);
}
