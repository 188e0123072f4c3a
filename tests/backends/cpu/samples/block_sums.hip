// block_sums.x86_64.co is this source as release 0.1.0 compiled it, with version 1 of the interface to the runtime.
__device__ int offset = 1000;

extern "C" __global__ void k(int *sums) {
    __shared__ int total;
    if (threadIdx.x == 0) total = offset;
    __syncthreads();
    int value = threadIdx.x + blockIdx.x;
    for (int step = warpSize / 2; step; step /= 2) value += __shfl_down(value, step);
    if (threadIdx.x % warpSize == 0) atomicAdd(&total, value);
    __syncthreads();
    if (threadIdx.x == 0) sums[blockIdx.x] = total;
}
