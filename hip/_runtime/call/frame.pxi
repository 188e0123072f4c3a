# The state of one call. It lives on the stack, and only the parts in use are initialized.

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
    # Each of these arrays has an element for each C parameter.
    Slot slots[MAX_PARAMS]  # what C receives
    PyObject **given  # the Python argument, or NULL if it was left out; it is the caller's own array, or `bound`
    PyObject *bound[MAX_PARAMS]
    Py_ssize_t sizes[MAX_PARAMS]  # the bytes behind a pointer, or UNKNOWN_SIZE
    Cell cells[MAX_PARAMS]  # storage for a small value that is passed by pointer
    PyObject *kept[MAX_PARAMS]  # the Kept of an argument that outlives the call

    Cell kernel_room[2][KERNEL_CELLS]  # storage for `kernelParams` and for `extra`
    Cell result_room[RESULT_ROOMS][16]  # storage for a struct result in one of the first parameters
    Keep keep
    PyObject *blamed  # the Param that a pending exception is about
    bint counting  # this is the first of two calls, which asks how long the lists are

    # These are used only while an expression is evaluated.
    Py_ssize_t index  # the list element that is being checked
    bint has_negative_stride
    bint measures_backwards


cdef enum Usual:
    # The argument that a parameter usually gets, and that needs no method call to convert.
    NOTHING_USUAL
    USUAL_LONG  # an int for a 64-bit parameter
    USUAL_HANDLE  # None, an address, or an instance of the class `item`
    USUAL_ENUM  # a member of the enum `item`
    USUAL_ARRAY  # a DeviceArray or an address
    USUAL_BYTES  # the same, or a NumPy array with elements of any type
    USUAL_SOURCE  # the same for memory that the call only reads, or a bytes object
    USUAL_SCALAR  # a ctypes scalar for the codec `item`
    USUAL_KERNEL_PARAMS  # a tuple of a kernel's usual arguments
    USUAL_EXTRA  # the same, to be packed as `extra`
    USUAL_RESULT  # no argument: the result needs only its cell

cdef struct Step:
    # What the fast path knows of one parameter. A function's steps are contiguous, so they touch few cache lines.
    PyObject *item
    uint32_t small_limit  # an int from 0 up to below this is stored as it is
    uint8_t slot
    uint8_t usual
    uint8_t function_slot  # for a kernel's arguments: the slot of the kernel,
    uint8_t other_slot  # and that of the other way to give them, or else this one's own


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
        return self.known if self.known != NULL else self.look_up()

    cdef void *look_up(self) except NULL:
        self.known = <void *><uintptr_t>self.resolve(self.name)  # threads that race here store the same address
        return self.known


cdef inline int point_at_cell(Frame *frame, int slot) noexcept:
    frame.cells[slot] = Cell(0, 0)
    frame.slots[slot].p, frame.sizes[slot] = &frame.cells[slot], UNKNOWN_SIZE
    return 0
