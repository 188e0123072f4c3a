// Groups of the lanes that took a branch end at 32 lanes, also where a wavefront has 64.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__device__ int rank_in(cg::thread_group group) { return group.sync(), group.thread_rank(); }
__device__ int total_of(cg::thread_block_tile<4> tile, int value) { return cg::reduce(tile, value, cg::plus<int>()); }

extern "C" __global__ void k(int *out) {
    const auto block = cg::this_thread_block();
    const int thread = rank_in(block), of_four = total_of(cg::tiled_partition<4>(block), thread);
    if (thread % 8 == 1) {
        const auto active = cg::coalesced_threads();
        const int total = cg::reduce(active, thread, cg::plus<int>()), rank = rank_in(active);
        if (thread == 49) out[0] = active.size(), out[1] = total, out[2] = rank, out[3] = of_four;
    }
}
