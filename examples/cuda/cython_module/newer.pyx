"""CUDA 13's cimports: fill device memory on a stream, without the GIL."""

from cuda.bindings cimport cydriver, cynvrtc, cyruntime


cdef int check(int status) except -1 nogil:
    if status != cyruntime.cudaError_t.cudaSuccess:
        raise RuntimeError(f"CUDA status {status}")
    return 0


def filled(unsigned int value):
    cdef unsigned int[4] words
    cdef cydriver.CUcontext context
    cdef cydriver.CUdeviceptr address
    cdef cydriver.CUstream stream
    with nogil:
        check(cydriver.cuInit(0))
        check(cydriver.cuCtxCreate(&context, NULL, 0, 0))
        check(cydriver.cuStreamCreate(&stream, cydriver.CU_STREAM_NON_BLOCKING))
        check(cydriver.cuMemAlloc(&address, sizeof(words)))
        check(cydriver.cuMemsetD32Async(address, value, 4, stream))
        check(cyruntime.cudaMemcpyAsync(words, <void *>address, sizeof(words), cyruntime.cudaMemcpyDefault, stream))
        check(cyruntime.cudaStreamSynchronize(stream))
        check(cydriver.cuMemFree(address))
        check(cydriver.cuStreamDestroy(stream))
        check(cydriver.cuCtxDestroy(context))
    return words


def compiler_version():
    cdef int major, minor
    check(cynvrtc.nvrtcVersion(&major, &minor))
    return major, minor
