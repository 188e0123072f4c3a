// roctx on NVTX, which reports neither depths nor identifiers unless a profiler is attached.
#include <mutex>
#include <unordered_map>

#include "nvidia/roctx.h"

namespace {

thread_local int depth;

struct OpenRanges {
    std::mutex lock;
    roctx_range_id_t last = 0;
    std::unordered_map<roctx_range_id_t, nv_nvtxRangeId_t> in_nvtx;
};
OpenRanges &ranges = *new OpenRanges;  // never destroyed: threads may outlive the library's statics

}  // namespace

uint32_t roctx_version_major() { return ROCTX_VERSION_MAJOR; }

uint32_t roctx_version_minor() { return ROCTX_VERSION_MINOR; }

int roctxRangePushA(const char *message) {
    nv_nvtxRangePush(message);
    return depth++;
}

int roctxRangePop() {
    if (!depth) return -1;
    nv_nvtxRangePop();
    return --depth;
}

roctx_range_id_t roctxRangeStartA(const char *message) {
    nv_nvtxRangeId_t theirs = nv_nvtxRangeStart(message);
    std::lock_guard guard(ranges.lock);
    ranges.in_nvtx[++ranges.last] = theirs;
    return ranges.last;
}

void roctxRangeStop(roctx_range_id_t id) {
    std::lock_guard guard(ranges.lock);
    if (auto range = ranges.in_nvtx.extract(id)) nv_nvtxRangeEnd(range.mapped());
}
