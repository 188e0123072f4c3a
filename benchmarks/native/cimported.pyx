"""A loop of cimported calls, and the same loop through a C function pointer."""

from hip cimport chip

import ctypes

ctypedef int (*Synchronize)() noexcept nogil

cdef size_t address = ctypes.cast(ctypes.CDLL("libamdhip64.so").hipDeviceSynchronize, ctypes.c_void_p).value


def cimported(long count):
    with nogil:
        for _ in range(count):
            chip.hipDeviceSynchronize()


def through_pointer(long count):
    with nogil:
        for _ in range(count):
            (<Synchronize>address)()
