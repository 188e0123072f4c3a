# Checking the element type of a host array. A float64 array passes a bounds check for `float *`, and is still wrong.

cdef tuple element_of(value):
    """The kind and the size of the numbers in a buffer. A complex number counts as two floats."""
    if Py_TYPE(value) == ndarray:
        code, size = value.dtype.char, value.itemsize
    else:
        exported = memoryview(value)
        code, size = exported.format.lstrip("@=<>!"), exported.itemsize
    if code in ("F", "D", "Zf", "Zd"):
        return FLOAT, size // 2
    return kind_of_code(code) if len(code) == 1 else ANY_VALUE, size


cdef Py_ssize_t number_size(Codec codec) noexcept:
    """The size of the numbers in a real or complex type; 0 for any other type."""
    if isinstance(codec, StructCodec) and (<StructCodec>codec).layout.is_complex:
        return codec.size // 2
    return codec.size if isinstance(codec, NumberCodec) else 0


cdef int check_element_type(value, Codec wanted) except -1:
    """Bytes and records are raw memory, which may hold anything."""
    cdef Py_ssize_t wanted_size = number_size(wanted)
    if wanted_size <= 1:
        return 0
    kind, size = element_of(value)
    if size == 1 or kind == ANY_VALUE:
        return 0
    if size != wanted_size:
        raise TypeError(f"expected a number of {wanted_size} bytes, got one of {size}")
    cdef bint wants_float = not isinstance(wanted, NumberCodec) or (<NumberCodec>wanted).number.kind == FLOAT
    # Programs commonly store half-precision numbers as 16-bit integers.
    if size == 2 or wants_float == (kind == FLOAT):
        return 0
    if wants_float:
        raise TypeError("expected a floating-point number, got memory that holds an integer")
    raise TypeError("expected an integer, got memory that holds a floating-point number")
