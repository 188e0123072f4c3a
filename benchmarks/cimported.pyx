"""A loop of cimported calls, and the same loop through a C function pointer."""

from hip cimport chip

ctypedef int (*Synchronize)() noexcept nogil


def cimported(long count):
    with nogil:
        for _ in range(count):
            chip.hipDeviceSynchronize()


def through_pointer(long count, size_t address):
    with nogil:
        for _ in range(count):
            (<Synchronize>address)()
