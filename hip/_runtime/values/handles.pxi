cdef class Handle(Pointer):
    """An object of a library, known only by its address. Handles of one kind compare and hash by value."""

    _stands_for = ()  # the names of other handle classes for which this one is accepted
    _is_address = False  # its value is the address of memory, so it is accepted for a pointer

    cdef int init_from_pyobj(self, object pyobj) except -1:
        cdef View view = unknown_view(handle_address(pyobj, type(self)))
        return adopt(self, &view, pyobj, [])

    @staticmethod
    def PROPERTIES():
        """PROPERTIES()\n--\n\nA handle has no fields."""
        return []


cdef void *handle_address(value, type kind) except? NULL:
    cdef View view
    if value is None:
        return NULL
    if PyLong_CheckExact(value) or protocol_of(value) == NUMPY_INTEGER:
        return <void *>integer_bits(value, &ADDRESS)
    if isinstance(value, Handle) and is_freed(value):
        raise ValueError(f"this {type_name(value)} has been destroyed")
    if type(value) is Pointer or isinstance(value, kind):
        return (<Pointer>value)._ptr
    if isinstance(value, Handle) and kind.__name__ in value._stands_for:
        return (<Pointer>value)._ptr
    if hasattr(kind, "__cuda_stream__") and hasattr(value, "__cuda_stream__"):
        return <void *><uintptr_t>stream_address(value)
    if not isinstance(value, Pointer):
        is_address = protocol_of(value) in (INTEGER, CTYPES_VOID_POINTER, CTYPES_POINTER)
        if is_address or hasattr(value, "as_c_void_p"):
            holder = Holder()
            view_of(value, &view, &(<Holder>holder).keep)
            return view.address
    raise TypeError(f"expected a handle of the kind {kind.__name__}, got {type_name(value)}")


cdef Handle handle_behind(value):
    """`value` if it is a handle, or the handle whose `createRef()` gave `value`; otherwise None."""
    if type(value) is Pointer and isinstance((<Pointer>value)._owner, Handle):
        if (<Pointer>value)._ptr == &(<Pointer>(<Pointer>value)._owner)._ptr:
            return (<Pointer>value)._owner
    return value if isinstance(value, Handle) else None


cdef object stream_address(value):
    protocol = getattr(value, "__cuda_stream__", None)
    if protocol is None:
        if isinstance(value, Handle):
            raise TypeError(f"expected a stream, got {type_name(value)}")
        return <uintptr_t>handle_address(value, Handle)
    answer = protocol() if callable(protocol) else protocol
    if not (isinstance(answer, (tuple, list)) and len(answer) == 2 and answer[0] == 0):
        raise TypeError(f"__cuda_stream__ of {type_name(value)} gave {answer!r}, not (0, address)")
    return integer_bits(answer[1], &ADDRESS)
