// What NVRTC accepts beyond standard C++, and what it has built in.
#pragma nv_diag_suppress 2361, 2464, 2462
template <int A, int B> struct Bounds { static constexpr int threads = A * B; };
__managed__ int managed = 40;
__device__ __managed__ float managed_too[2];
__constant__ float4 table[] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
struct __builtin_align__(16) Aligned { char byte; };
struct Counted { int value; __device__ Counted(int value) : value(value) {} };

__device__ __noinline__ unsigned sum(uint3 v) { return v.x + v.y + v.z; }
__device__ __inline_hint__ unsigned volume(const dim3 &v) { return v.x * v.y * v.z; }
template <class T> __device__ T forwarded(T &&value) { return std::forward<T>(value); }
__global__ void __maxnreg__(64) unused(float2 *) {}

extern "C" __global__ void __launch_bounds__(Bounds<8, 8>::threads, 16, 1) k(int *out) {
    __shared__ float2 staged[64];
    staged[threadIdx.x] = {threadIdx.x, blockDim.x};
    __syncthreads();
    if (threadIdx.x != 3) return;
    const uint3 index = threadIdx, size = blockDim;
    const dim3 as_size = threadIdx;
    const auto &same = threadIdx;
    *out++ = sum(threadIdx) + sum(gridDim) + volume(blockDim) + index.x + size.x + as_size.x + same.x;
    double wide = staged[5].x + 0.75;
    int2 narrowed = {wide, threadIdx.x};
    int listed[] = {wide, 1};
    *out++ = narrowed.x + narrowed.y + listed[0];
    managed_too[1] = 2;
    *out++ = managed + managed_too[1];
    int total = 0;
    for (int each : {1, 2, 4}) total += forwarded(std::move(each));
    *out++ = total + table[1].z + alignof(Aligned) + (out != NULL);
    alignas(Counted) char room[sizeof(Counted)];
    *out++ = (new (room) Counted(11))->value;
    *out++ = min(threadIdx.x, 2) + max(1.5f, 2.5) * 2 + sizeof(rsqrt(4.f)) + sizeof(__popc(1) - 2L);
    union { float4 vector; float parts[4]; } both = {{1, 2, 3, 4}};
    *out++ = both.parts[2];
}
