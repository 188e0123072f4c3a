# ctypes pointers.

cdef void *ctypes_word(value) except? NULL:
    """The address that a ctypes pointer holds."""
    cdef Py_buffer buffer
    PyObject_GetBuffer(value, &buffer, PyBUF_FULL_RO)
    PyBuffer_Release(&buffer)
    return word_at(buffer.buf)


cdef bint is_ctypes_pointer(value) except -1:
    for name in ("_Pointer", "_CFuncPtr", "c_char_p", "c_wchar_p"):
        if is_instance(value, "ctypes", name):
            return True
    return is_ctypes_reference(value)


cdef int ctypes_pointer_view(value, View *view) except -1:
    """The size is known where the pointer was made from an object that owns its memory."""
    ctypes = sys.modules["ctypes"]
    is_reference = is_ctypes_reference(value)
    view.address = ctypes_word(ctypes.cast(value, ctypes.c_void_p) if is_reference else value)
    for target in ctypes_targets(value):
        offset = <uintptr_t>view.address - ctypes.addressof(target)
        if 0 <= offset < ctypes.sizeof(target):
            view.size = ctypes.sizeof(target) - offset
        elif is_reference:
            view.size = 0
    view.read_only = points_into_bytes(value)
    return 0
