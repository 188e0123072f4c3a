# cython: binding=False, boundscheck=False, wraparound=False
"""The least that a launch of axpy from Python can do: read the arguments, drop the GIL and call. Nothing is checked."""

ctypedef int (*Launch)(
    void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **
) noexcept nogil

cdef Launch vendors_launch = NULL


cdef class Handle:
    cdef void *address

    def __init__(self, size_t address):
        self.address = <void *>address


def use(size_t address):
    """Sets the C function that `launch` calls."""
    global vendors_launch
    vendors_launch = <Launch>address


def launch(
    Handle kernel, int gx, int gy, int gz, int bx, int by, int bz, int shared, Handle stream, tuple arguments, extra
):
    cdef void *x = (<Handle>arguments[0]).address
    cdef void *y = (<Handle>arguments[1]).address
    cdef float scale = arguments[2]
    cdef int length = arguments[3], status
    cdef void *pointers[4]
    pointers[:] = [&x, &y, <void *>&scale, <void *>&length]
    with nogil:
        status = vendors_launch(kernel.address, gx, gy, gz, bx, by, bz, shared, stream.address, pointers, NULL)
    return (status,)
