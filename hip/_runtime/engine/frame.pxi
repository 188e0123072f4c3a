# The state of one call, on the stack.

cdef enum:
    MAX_PARAMS = 48
    KERNEL_CELLS = 64
    RESULT_ROOMS = 2

cdef extern from *:
    """
    typedef struct __attribute__((aligned(16))) { uint64_t low, high; } hipb_cell;
    """
    ctypedef struct Cell "hipb_cell":
        uint64_t low
        uint64_t high

cdef struct Frame:
    # Each array has an element for each C parameter.
    Slot slots[MAX_PARAMS]
    PyObject *given[MAX_PARAMS]  # NULL where the argument was left out
    Py_ssize_t sizes[MAX_PARAMS]  # of the memory behind a pointer; -1 if it is not to be checked
    Cell cells[MAX_PARAMS]  # a small value that a pointer points to
    Cell kernel_room[2][KERNEL_CELLS]
    Cell result_room[RESULT_ROOMS][16]  # for the first parameters' larger results
    Keep keep
    PyObject *blamed  # the Param that an error is about
    bint counting  # in the first of two calls, which asks how long the lists are


@cython.final
@cython.internal
cdef class Symbol:
    """A C function that is looked up when it is first needed."""
    cdef void *known
    cdef object resolve
    cdef str name

    def __init__(self, resolve, name):
        self.resolve, self.name = resolve, name

    cdef inline void *address(self) except NULL:
        if self.known == NULL:
            self.known = <void *><uintptr_t>self.resolve(self.name)
        return self.known
