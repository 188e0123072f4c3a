"""What a user of the C layer writes."""

from libc.string cimport memset

from hip cimport chip, chipblas, chiprtc, croctx


def round_trip(const unsigned char[::1] data):
    cdef void *device = NULL
    cdef size_t size = data.shape[0]
    cdef unsigned char[::1] back = bytearray(size)
    cdef chip.hipError_t status
    with nogil:
        status = chip.hipMalloc(&device, size)
        if status == chip.hipSuccess:
            chip.hipMemcpy(device, &data[0], size, chip.hipMemcpyHostToDevice)
            chip.hipMemcpy(&back[0], device, size, chip.hipMemcpyDeviceToHost)
            status = chip.hipFree(device)
    return status, bytes(back)


def declarations():
    cdef chip.hipDeviceProp_t properties
    cdef chip.hipGraphNodeParams node
    memset(&properties, 0, sizeof(properties))
    properties.arch.hasDoubles = 1
    node.kernel.gridDim.y = 3
    return {
        "size": sizeof(properties),
        "bits": (<unsigned int *>&properties.arch)[0],
        "anonymous": (<chip.hipKernelNodeParams *>&node.reserved1[0]).gridDim.y,
        "stream": <size_t>chip.hipStreamPerThread,
        "flag": chip.hipEventReleaseToSystem,
        "extent": chip.make_hipExtent(1, 2, 3).depth,
        "others": [chipblas.HIPBLAS_OP_T, chiprtc.HIPRTC_ERROR_COMPILATION],
    }


def status_call():
    with nogil:
        chip.hipDeviceSynchronize()


def void_call():
    with nogil:
        croctx.roctxMark("here")


def pointer_call():
    with nogil:
        chip.hipGetErrorName(chip.hipSuccess)


def record_call():
    with nogil:
        chip.hipCreateChannelDesc(8, 0, 0, 0, chip.hipChannelFormatKindSigned)
