// Each of 64 threads leaves a row of 6 numbers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

extern "C" __global__ void k(int *out) {
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(block);
    int thread = block.thread_rank();
    out += 6 * thread;
    out[0] = cg::reduce(warp, thread, cg::plus<int>());
    out[1] = cg::reduce(eight, (float)thread, cg::greater<float>());
    out[2] = cg::inclusive_scan(eight, thread);
    out[3] = cg::exclusive_scan(eight, thread);
    out[4] = warp.meta_group_rank();
    cg::sync(block);
    out[5] = warp.shfl_down(thread, 1);
}
