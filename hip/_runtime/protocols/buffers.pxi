# The buffer protocol.

cdef int buffer_view(value, View *view, Keep *keep) except -1:
    exported = memoryview(value)  # while it lives, the buffer cannot be resized
    cdef Py_buffer *buffer = PyMemoryView_GET_BUFFER(exported)
    if not PyBuffer_IsContiguous(buffer, b"A"):
        raise ValueError("the buffer is not contiguous")
    if buffer.format != NULL and buffer.format[0] != b"B":
        # In a struct's format, field names stand between colons and may contain any letter.
        if any([b"O" in part for part in (<bytes>buffer.format).split(b":")[::2]]):
            raise TypeError("a buffer of Python objects holds no data that C can use")
    view.address, view.size, view.itemsize, view.read_only = buffer.buf, buffer.len, buffer.itemsize, buffer.readonly
    return hold(keep, exported)


cdef int kind_of_code(str code) except -1:
    """The kind of number for a type character, which the buffer protocol, ctypes and NumPy share."""
    for letters, kind in (("bhilq", SIGNED), ("BHILQ?c", UNSIGNED), ("efd", FLOAT), ("PzZ", POINTER)):
        if code in letters:
            return kind
    return ANY_VALUE


cdef tuple COMPLEX_CODES = ("F", "D", "Zf", "Zd")


cdef tuple element_of_code(str code, Py_ssize_t itemsize):
    """The kind and the size of the numbers in an item. A complex number counts as two floats."""
    if code in COMPLEX_CODES:
        return FLOAT, itemsize // 2
    return kind_of_code(code) if len(code) == 1 else ANY_VALUE, itemsize
