# Choosing the protocol by which an object gives its address and size.

cdef enum Protocol:
    OTHER = 1
    INTEGER
    NUMPY_INTEGER
    BUFFER
    CTYPES_SCALAR
    CTYPES_VOID_POINTER
    CTYPES_POINTER

cdef ClassCache protocols  # for a ctypes scalar, the kind and the size are those of its number


cdef tuple element_of(value):
    """The kind and the size of the numbers in a buffer."""
    if Py_TYPE(value) == ndarray:
        return element_of_code(value.dtype.char, value.itemsize)
    exported = memoryview(value)
    return element_of_code(exported.format.lstrip("@=<>!"), exported.itemsize)


cdef Protocol classify(value) except? OTHER:
    kind = type(value)
    notice_ndarray(kind)
    if isinstance(value, int):
        return OTHER if kind is bool or is_instance(value, "enum", "Enum") else INTEGER
    if is_instance(value, "numpy", "integer"):
        return NUMPY_INTEGER
    if is_instance(value, "ctypes", "c_void_p"):
        return CTYPES_VOID_POINTER
    if is_ctypes_pointer(value):
        return CTYPES_POINTER
    if is_instance(value, "ctypes", "_SimpleCData") and not is_instance(value, "ctypes", "py_object"):
        return CTYPES_SCALAR if has_cdata_layout(value) else BUFFER
    return BUFFER if PyObject_CheckBuffer(value) and not hasattr(kind, "__cuda_array_interface__") else OTHER


cdef Facts cache_protocol(value) except *:
    cdef Facts facts = Facts(classify(value), ANY_VALUE, 0)
    if facts.category == CTYPES_SCALAR:
        facts.kind, facts.size = element_of(value)
    return cache_facts(&protocols, type(value), facts)


cdef inline int protocol_of(value) except NOT_CACHED:
    return cached_facts(&protocols, Py_TYPE(value)).category or cache_protocol(value).category


cdef inline bint is_plain_buffer(value) except -1:
    """Whether `value` is a buffer and none of our own classes, some of which are buffers too."""
    return protocol_of(value) == BUFFER and not isinstance(value, Pointer)


cdef NDBuffer import_array(value):
    """Another library's array, with no ordering of streams; None if `value` is no such array."""
    interface = getattr(value, "__cuda_array_interface__", None)
    if interface is not None:
        return import_interface(value, interface)
    return import_tensor(value, None) if hasattr(value, "__dlpack__") else None


cdef int foreign_view(value, View *view, Keep *keep) except -1:
    cdef int protocol = protocol_of(value)
    if protocol == CTYPES_SCALAR:
        ctypes_scalar_view(<PyObject *>value, view)
    elif protocol == BUFFER:
        return ndarray_view(value, view) if Py_TYPE(value) == ndarray else buffer_view(value, view, keep)
    elif protocol == CTYPES_POINTER:
        ctypes_pointer_view(value, view)
    elif protocol == CTYPES_VOID_POINTER:
        view.address = ctypes_word(value)
    elif protocol == NUMPY_INTEGER and value < 0:
        buffer_view(value, view, keep)  # it cannot be an address, so it is the data
    elif protocol in (INTEGER, NUMPY_INTEGER):
        view.address = <void *>integer_bits(value, &ADDRESS)
    elif exchange_view(value, view):
        return 0
    elif (array := import_array(value)) is not None:
        (<Pointer>array)._view(view)
        hold(keep, array)
    elif (method := getattr(value, "as_c_void_p", None)) is not None:
        address = method() if callable(method) else method
        if protocol_of(address) != CTYPES_VOID_POINTER:
            raise TypeError(f"as_c_void_p of {type_name(value)} gave {type_name(address)}, not a ctypes.c_void_p")
        view.address = ctypes_word(address)
    else:
        raise TypeError(f"expected a buffer, a device array, a pointer, an address or None, got {type_name(value)}")
    return 0


cdef inline View unknown_view(void *address) noexcept:
    return View(address, UNKNOWN_SIZE, 0, False, False)


cdef inline int view_of(value, View *view, Keep *keep) except -1:
    """The caller keeps `value` itself alive. Whatever else must stay alive is added to `keep`."""
    view[0] = unknown_view(NULL)
    if type(value) is DeviceArray:
        return (<NDBuffer>value)._view(view)
    if Py_TYPE(value) == ndarray:
        return ndarray_view(value, view)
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


cdef inline bint is_freed(Pointer pointer) noexcept:
    """Whether the array that `pointer` came from has been freed, or the handle destroyed."""
    return pointer._freed if pointer._origin is None else pointer._origin._freed


cdef bint is_opaque_handle(value) except -1:
    """Whether `value` is a library's handle, which points to no memory that the caller may use."""
    return isinstance(value, Handle) and (<Handle>value)._ptr != NULL and not value._is_address


cdef int require_memory(value) except -1:
    if is_opaque_handle(value):
        raise TypeError(f"expected memory, got a handle of the kind {type_name(value)}")
    if isinstance(value, Pointer) and is_freed(value):
        raise ValueError(FREED)
    return 0


cdef int require_readable(value, View *view) except -1:
    """For host memory that is about to be read: a bare address must at least be mapped."""
    require_memory(value)
    if view.size < 0 and view.address != NULL and not is_host_data(<uintptr_t>view.address, False):
        raise ValueError(f"there is no host memory at the address {<uintptr_t>view.address:#x}")
    return 0
