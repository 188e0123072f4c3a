"""CUDA 12's cimports, whose cuCtxCreate has one parameter less and whose properties have a clock rate."""

cimport cuda.ccuda as ccuda
cimport cuda.ccudart as ccudart


def describe_device():
    cdef ccuda.CUcontext context
    cdef ccudart.cudaDeviceProp properties
    if ccuda.cuInit(0) != ccuda.CUDA_SUCCESS or ccuda.cuCtxCreate(&context, 0, 0) != ccuda.CUresult.CUDA_SUCCESS:
        raise RuntimeError("there is no device")
    cdef ccudart.cudaError_t status = ccudart.cudaGetDeviceProperties(&properties, 0)
    ccuda.cuCtxDestroy(context)
    if status != ccudart.cudaError_t.cudaSuccess:
        raise RuntimeError(ccudart.cudaGetErrorName(status).decode())
    return properties.name.decode(), properties.warpSize, properties.clockRate
