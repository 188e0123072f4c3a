// HIP has these names built in, and CUDA leaves them to the program.
typedef unsigned long long ulong, uint64_t;
typedef long long int64_t;
typedef unsigned uint, uint32_t;
typedef short half2;
struct uchar { int value; };
enum { MASK1 = 3, MASK2 = 4 };
__device__ int texture = 5, lane_mask = 6;
struct Launch { int blockDim, threadIdx, warpSize; };

__device__ float half(float x) { return x / 2; }
__device__ int powi(int x, int n) { return n ? x * powi(x, n - 1) : 1; }
template <class T> __device__ T min(T a, T b) { return a.value < b.value ? a : b; }
template <class T> __device__ T __ldg(const T *pair) { return {__ldg(&pair->value) + 1}; }
__device__ uchar __shfl_sync(unsigned mask, uchar x, int lane) { return {__shfl_sync(mask, x.value, lane)}; }

__device__ float atomicMax(float *address, float value) {
    return __int_as_float(atomicMax((int *)address, __float_as_int(value)));
}
__device__ long long atomicAdd(long long *address, long long value) { return atomicAdd((ulong *)address, ulong(value)); }
__device__ float largest;
__device__ long long total;
__device__ uchar stored = {8};

extern "C" __global__ void k(int *out) {
    atomicMax(&largest, threadIdx.x);
    atomicAdd(&total, -1);
    const int shuffled = __shfl_sync(~0u, uchar{int(threadIdx.x)}, 9).value;
    __syncthreads();
    if (threadIdx.x) return;
    *out++ = half(14) + powi(2, 5) + MASK1 + MASK2 + texture + lane_mask + Launch{1, 2, 3}.blockDim;
    *out++ = min(uchar{4}, uchar{2}).value + min(7, 9);
    *out++ = __ldg(&stored).value;
    *out++ = shuffled, *out++ = largest, *out++ = total;
}
