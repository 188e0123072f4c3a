// roctx with no profiler attached: it counts ranges, as ROCm's does.
#include "hip_abi/roctx.h"

#include <atomic>

namespace {

thread_local int depth = 0;
std::atomic<roctx_range_id_t> last_range{0};

}  // namespace

uint32_t roctx_version_major() { return ROCTX_VERSION_MAJOR; }
uint32_t roctx_version_minor() { return ROCTX_VERSION_MINOR; }
void roctxMarkA(const char*) {}
int roctxRangePushA(const char*) { return depth++; }
int roctxRangePop() { return depth ? --depth : -1; }
roctx_range_id_t roctxRangeStartA(const char*) { return ++last_range; }
void roctxRangeStop(roctx_range_id_t) {}
