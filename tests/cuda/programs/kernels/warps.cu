// Each of 128 threads leaves a row of 14 numbers.
static_assert(sizeof(__activemask()) == 4 && sizeof(__ballot_sync(0, 0)) == 4, "masks have 32 bits");

extern "C" __global__ void k(unsigned *out) {
    const unsigned all = 0xffffffff, thread = threadIdx.x, lane = thread % warpSize;
    out += 14 * thread;
    out[0] = warpSize;
    out[1] = __shfl_sync(all, thread, 3);
    out[2] = __shfl_up_sync(all, thread, 2);
    out[3] = __shfl_down_sync(all, (double)thread, 5);
    out[4] = __shfl_xor_sync(all, thread, 16);
    out[5] = __shfl_sync(all, thread, 1, 8);
    out[6] = __ballot_sync(all, thread % 3 == 0);
    out[7] = __any_sync(all, thread == 40) + 2 * __all_sync(all, thread != 70);
    out[8] = __match_any_sync(all, thread % 5);
    out[9] = __reduce_add_sync(all, thread);
    out[10] = __activemask();
    if (lane < 4) out[11] = __reduce_max_sync(0xf, thread);
    __syncwarp();
    // Warps that take different paths do not wait for each other.
    if (thread / 32 % 2) out[12] = __shfl_sync(all, thread, 31);
    int same;
    out[13] = __match_all_sync(all, thread / 48, &same);
}
