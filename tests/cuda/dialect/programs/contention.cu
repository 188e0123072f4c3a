// Every thread adds to the same 16-bit floats, which share their words with neighbours.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ __half halves[2];
__device__ __nv_half2 pair;
__device__ __nv_bfloat16 brain;

// Warp-synchronous code of the old kind, beside an atomic function.
__device__ int warp_total(volatile int *shared) {
    const int lane = threadIdx.x;
    for (int step = 16; step; step /= 2) shared[lane] += shared[lane + step];
    return shared[0];
}

extern "C" __global__ void k(int *out) {
    __shared__ int numbers[64];
    __shared__ __half shared_half;
    numbers[threadIdx.x] = threadIdx.x < 32 ? threadIdx.x : 0;
    if (threadIdx.x == 0) shared_half = 0;
    __syncthreads();
    atomicAdd(&halves[threadIdx.x % 2], __half(threadIdx.x % 2 + 1));
    atomicAdd(&pair, __floats2half2_rn(1, 3));
    atomicAdd(&brain, __float2bfloat16(2));
    atomicAdd(&shared_half, 0.5f);
    __syncthreads();
    if (threadIdx.x >= 32) return;
    const int total = warp_total(numbers);
    if (threadIdx.x) return;
    *out++ = halves[0], *out++ = halves[1], *out++ = pair.x, *out++ = pair.y, *out++ = brain, *out++ = shared_half;
    *out++ = total;
}
