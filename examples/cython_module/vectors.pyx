"""HIP's and hipBLAS's C functions, called from Cython with no ROCm header and no linker flag."""

from hip cimport chip, chipblas


cdef int check(int status, str function) except -1:
    if status:
        raise RuntimeError(f"{function} returned {status}")
    return 0


def norm(const double[::1] values) -> float:
    """The Euclidean norm, computed on the device."""
    cdef int count = len(values)
    cdef size_t size = count * sizeof(double)
    cdef void* on_device = NULL
    cdef chipblas.hipblasHandle_t handle = NULL
    cdef chipblas.hipblasStatus_t status
    cdef double result = 0
    if not count:
        return result

    check(chipblas.hipblasCreate(&handle), "hipblasCreate")
    try:
        check(chip.hipMalloc(&on_device, size), "hipMalloc")
        check(chip.hipMemcpy(on_device, &values[0], size, chip.hipMemcpyHostToDevice), "hipMemcpy")
        with nogil:
            status = chipblas.hipblasDnrm2(handle, count, <double*>on_device, 1, &result)
        check(status, "hipblasDnrm2")
    finally:
        chip.hipFree(on_device)
        chipblas.hipblasDestroy(handle)
    return result
