# Keeping objects alive while C may use their memory.

cdef struct Keep:
    # The objects that must outlive an address: until the call returns, or until the field is assigned again.
    PyObject *objects  # a list, or NULL until the first object is added
    bint for_call
    PyObject *call_name  # borrowed, for warnings; NULL if the objects are kept for a struct


cdef int hold(Keep *keep, value) except -1:
    if keep.objects == NULL:
        objects = []
        Py_INCREF(objects)
        keep.objects = <PyObject *>objects
    (<list>keep.objects).append(value)
    return 0


cdef list held_objects(Keep *keep):
    return <list>keep.objects if keep.objects else []


@cython.final
@cython.internal
cdef class Holder:
    """A Keep that lives as long as this object does."""
    cdef Keep keep

    def __dealloc__(self):
        Py_XDECREF(self.keep.objects)

    cdef list taken(self):
        """The held objects as a list. Store that instead of the Holder, which the garbage collector cannot traverse."""
        return held_objects(&self.keep)


cdef enum:
    MAX_SCRATCH = 1 << 28  # the most bytes that we allocate for one argument or result


cdef void *scratch(Keep *keep, double size) except NULL:
    """Allocates zeroed memory that lives as long as `keep`. One more zero byte follows it, to end a string."""
    if size > MAX_SCRATCH:
        raise ValueError(f"it would take {size:.0f} bytes, and the limit is {MAX_SCRATCH}")
    if size < 0:
        raise ValueError("its size is negative")
    memory = bytearray(<Py_ssize_t>size + 1)
    hold(keep, memory)
    return PyByteArray_AS_STRING(memory)
