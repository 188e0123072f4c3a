// One thread leaves 8 numbers.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <math_constants.h>

#if !defined(__CUDACC__) || !defined(__CUDACC_RTC__) || __CUDA_ARCH__ < 750
#error "this is not CUDA"
#endif

struct Settings { int warpSize; cudaTextureObject_t texture; cudaSurfaceObject_t surface; };
__global__ void with_constant(const __grid_constant__ Settings settings, int *out) { *out = settings.warpSize; }
__device__ unsigned counter = 2;

extern "C" __global__ void k(float *out) {
    assert(threadIdx.x == 0);
    if (blockIdx.x) __trap();
    out[0] = __half2float(__hadd(__float2half(1.5f), __float2half(2.0f)));
    __nv_bfloat16 narrow = __float2bfloat16(1.00390625f);
    out[1] = __bfloat162float(narrow);
    out[2] = cuCimagf(cuCmulf(make_cuComplex(1, 2), make_cuComplex(3, 4)));
    out[3] = CUDART_PI_F;
    out[4] = atomicInc_system(&counter, 2);
    out[5] = atomicDec_system(&counter, 7);
    out[6] = atomicAdd_block(&counter, 1u);
    __nanosleep(1);
    cudaError_t status = cudaSuccess;
    out[7] = status;
}
