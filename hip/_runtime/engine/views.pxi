# From any object that can stand for memory to its address and size.

cdef struct Keep:
    # The objects that must outlive an address: until the call returns, or the field is assigned again.
    PyObject *objects  # a list, made at the first need
    bint for_call


cdef int hold(Keep *keep, value) except -1:
    if keep.objects == NULL:
        objects = []
        Py_INCREF(objects)
        keep.objects = <PyObject *>objects
    (<list>keep.objects).append(value)
    return 0


@cython.final
@cython.internal
cdef class Holder:
    """A Keep that lives as long as this object."""
    cdef Keep keep

    def __dealloc__(self):
        Py_XDECREF(self.keep.objects)

    cdef list taken(self):
        """What was held, in a form that the garbage collector sees through."""
        return <list>self.keep.objects if self.keep.objects else []


cdef enum:
    MAX_SCRATCH = 1 << 28  # bytes that we allocate for one argument or result


cdef void *scratch(Keep *keep, double size) except NULL:
    """Zeroed memory, with a NUL beyond its end."""
    if size > MAX_SCRATCH:
        raise ValueError(f"it would take {size:.0f} bytes, and the limit is {MAX_SCRATCH}")
    if size < 0:
        raise ValueError("its size is negative")
    memory = bytearray(<Py_ssize_t>size + 1)
    hold(keep, memory)
    return PyByteArray_AS_STRING(memory)


cdef struct ArrayHead:
    # The start of a NumPy array, which has been the same since NumPy 1.0.
    Py_ssize_t references
    void *kind
    void *data
    int rank
    Py_ssize_t *shape
    Py_ssize_t *strides
    PyObject *base
    PyObject *dtype
    int flags

cdef enum:
    ARRAY_CONTIGUOUS = 0x3  # in C's order or in Fortran's
    ARRAY_WRITEABLE = 0x400
    DTYPES = 16

cdef PyTypeObject *ndarray = NULL
cdef PyObject *seen_dtypes[DTYPES]
cdef Py_ssize_t seen_itemsizes[DTYPES]


cdef int learn_dtype(array, size_t place) except -1:
    dtype = array.dtype
    if dtype.hasobject:
        raise TypeError("an array of Python objects holds no data that C can use")
    cdef Py_ssize_t itemsize = dtype.itemsize
    cdef PyObject *replaced = seen_dtypes[place]
    Py_INCREF(dtype)
    seen_dtypes[place], seen_itemsizes[place] = <PyObject *>dtype, itemsize
    Py_XDECREF(replaced)
    return 0


cdef inline int array_view(array, View *view) except -1:
    cdef ArrayHead *head = <ArrayHead *><void *>array
    cdef size_t place = (<size_t>head.dtype >> 5) % DTYPES
    cdef int axis
    if seen_dtypes[place] != head.dtype:
        learn_dtype(array, place)
    if not head.flags & ARRAY_CONTIGUOUS:
        raise ValueError("the array is not contiguous")
    view.address = head.data
    view.size = view.itemsize = seen_itemsizes[place]
    for axis in range(head.rank):
        view.size *= head.shape[axis]
    view.read_only = not head.flags & ARRAY_WRITEABLE
    return 0


cdef int buffer_view(value, View *view, Keep *keep) except -1:
    exported = memoryview(value)  # while it lives, the buffer cannot be resized
    cdef Py_buffer *buffer = PyMemoryView_GET_BUFFER(exported)
    if not PyBuffer_IsContiguous(buffer, b"A"):
        raise ValueError("the buffer is not contiguous")
    if buffer.format != NULL and buffer.format[0] != b"B":
        # Field names stand between colons.
        if any([b"O" in part for part in (<bytes>buffer.format).split(b":")[::2]]):
            raise TypeError("a buffer of Python objects holds no data that C can use")
    view.address, view.size, view.itemsize, view.read_only = buffer.buf, buffer.len, buffer.itemsize, buffer.readonly
    return hold(keep, exported)


cdef struct CtypesHead:
    # The start of a ctypes object. It is no public layout, so each class is held against its buffer first.
    Py_ssize_t references
    void *kind
    void *data
    int owns_data
    PyObject *base
    Py_ssize_t size


cdef bint has_ctypes_head(value) except -1:
    cdef CtypesHead *head = <CtypesHead *><void *>value
    exported = memoryview(value)
    if type(value).__basicsize__ < sizeof(CtypesHead):
        return False
    return head.data == PyMemoryView_GET_BUFFER(exported).buf and head.size == exported.nbytes


cdef inline void ctypes_scalar_view(value, View *view) noexcept:
    # ctypes does not count its exports, so there is nothing to hold but the object.
    cdef CtypesHead *head = <CtypesHead *><void *>value
    view.address, view.size, view.itemsize = head.data, head.size, head.size


cdef int ctypes_pointer_view(value, View *view) except -1:
    ctypes = sys.modules["ctypes"]
    referred = getattr(value, "_obj", None)  # by `byref`
    kept = value._objects if isinstance(value, ctypes._Pointer) else None  # by `pointer` or `cast`
    if PyObject_CheckBuffer(value):
        view.address = ctypes_word(value)
    else:
        view.address = ctypes_word(ctypes.cast(value, ctypes.c_void_p))
    # An element of a larger object may stand for all that follows it.
    for target in list(kept.values()) if isinstance(kept, dict) else [referred]:
        if getattr(target, "_b_needsfree_", False):
            offset = <uintptr_t>view.address - ctypes.addressof(target)
            if 0 <= offset < ctypes.sizeof(target):
                view.size = ctypes.sizeof(target) - offset
            elif target is referred:
                view.size = 0
    view.read_only = isinstance(value, ctypes.c_char_p) and isinstance(value._objects, bytes)
    return 0


cdef void *ctypes_word(value) except? NULL:
    cdef Py_buffer buffer
    PyObject_GetBuffer(value, &buffer, PyBUF_FULL_RO)
    PyBuffer_Release(&buffer)
    return word_at(buffer.buf)


cdef enum Source:
    OTHER
    NUMBER_ADDRESS
    BUFFER
    CTYPES_SCALAR
    CTYPES_VOID_POINTER
    CTYPES_POINTER

cdef ClassCache sources = ClassCache()


cdef Source classify(value) except? OTHER:
    global ndarray
    kind = type(value)
    if kind.__name__ == "ndarray" and kind.__module__ == "numpy" and object.__basicsize__ == 2 * sizeof(void *):
        Py_INCREF(kind)
        ndarray = <PyTypeObject *>kind
    if isinstance(value, int):
        return OTHER if kind is bool or is_instance(value, "enum", "Enum") else NUMBER_ADDRESS
    if is_instance(value, "numpy", "integer"):
        return NUMBER_ADDRESS
    if is_instance(value, "ctypes", "c_void_p"):
        return CTYPES_VOID_POINTER
    for name in ("_Pointer", "_CFuncPtr", "c_char_p", "c_wchar_p"):
        if is_instance(value, "ctypes", name):
            return CTYPES_POINTER
    if kind.__name__ == "CArgObject":
        return CTYPES_POINTER
    if is_instance(value, "ctypes", "_SimpleCData") and not is_instance(value, "ctypes", "py_object"):
        return CTYPES_SCALAR if has_ctypes_head(value) else BUFFER
    return BUFFER if PyObject_CheckBuffer(value) and not hasattr(kind, "__cuda_array_interface__") else OTHER


cdef inline Source source_of(value) except? OTHER:
    cdef PyObject *known = sources.get(Py_TYPE(value))
    cdef int64_t source = OTHER
    if known == NULL:
        return <Source><int>sources.put(type(value), classify(value))
    small_int(<object>known, &source)
    return <Source>source


cdef int foreign_view(value, View *view, Keep *keep) except -1:
    cdef Source source = source_of(value)
    if source == CTYPES_SCALAR:
        ctypes_scalar_view(value, view)
        return 0
    if source == BUFFER:
        return array_view(value, view) if Py_TYPE(value) == ndarray else buffer_view(value, view, keep)
    if source == CTYPES_POINTER:
        return ctypes_pointer_view(value, view)
    if source == CTYPES_VOID_POINTER:
        view.address = ctypes_word(value)
    elif source == NUMBER_ADDRESS:
        view.address = <void *>integer_bits(value, &ADDRESS)
    elif (array := import_array(value)) is not None:
        (<Pointer>array)._view(view)
        hold(keep, array)
    elif (method := getattr(value, "as_c_void_p", None)) is not None:
        address = method() if callable(method) else method
        if source_of(address) != CTYPES_VOID_POINTER:
            raise TypeError(f"as_c_void_p of {type_name(value)} gave {type_name(address)}, not a ctypes.c_void_p")
        view.address = ctypes_word(address)
    else:
        raise TypeError(f"expected a buffer, a device array, a pointer, an address or None, got {type_name(value)}")
    return 0


cdef inline int view_of(value, View *view, Keep *keep) except -1:
    """The caller holds `value` itself; `keep` gets whatever else must stay alive."""
    view[0] = View(NULL, -1, 0, False, False)
    if type(value) is DeviceArray:
        return (<NDBuffer>value)._view(view)
    if Py_TYPE(value) == ndarray:
        return array_view(value, view)
    if PyLong_CheckExact(value):
        view.address = <void *>integer_bits(value, &ADDRESS)
    elif isinstance(value, Pointer):
        return (<Pointer>value)._view(view)
    elif value is not None:
        return foreign_view(value, view, keep)
    return 0


cdef int host_view_of(value, View *view, Keep *keep) except -1:
    view_of(value, view, keep)
    if view.on_device:
        raise ValueError("expected host memory, got device memory")
    return 0


cdef extern from *:
    """
    #include <errno.h>
    #include <sys/syscall.h>
    #include <unistd.h>

    /* Being mapped is not enough: NVIDIA's driver reserves addresses from 8 GiB up. The kernel reads the signal mask
       before it refuses the action, and so tells us without a fault. */
    static int hipb_is_readable(uintptr_t address) {
        return syscall(SYS_rt_sigprocmask, ~0, address & ~(uintptr_t)7, NULL, (size_t)8) == -1 && errno == EINVAL;
    }
    """
    bint is_readable "hipb_is_readable"(uintptr_t address)


cdef bint is_address(value, bint maybe_device) except -1:
    """Where an int may be a number or its address: an address is one at which there is memory.

    A device's memory need not be mapped, but it lies above 4 GiB."""
    if value < 65536 or value >= 1 << 57:
        return False
    cdef uintptr_t address = value
    if maybe_device and address >> 32:
        return True
    # Round numbers are what people write, and hardly ever where a single value lies.
    return address % 65536 != 0 and is_readable(address)
