# Checking the element type of a host array. A float64 array passes a bounds check for `float *`, and is still wrong.

cdef inline bint is_same_number(Codec wanted, int kind, Py_ssize_t size) noexcept:
    return size == wanted.number_size and (kind == FLOAT) == wanted.is_float


cdef inline bint is_ctypes_scalar_of(PyObject *value, Codec wanted) noexcept:
    """It returns False for a class that is not in the cache yet."""
    cdef Facts facts = cached_facts(&protocols, Py_TYPE(<object>value))
    return facts.category == CTYPES_SCALAR and is_same_number(wanted, facts.kind, facts.size)


cdef int check_element_type(value, Codec wanted) except -1:
    """Bytes and records are raw memory, which may hold anything."""
    cdef Facts facts
    if wanted is None or wanted.number_size <= 1:
        return 0
    if Py_TYPE(value) == ndarray:
        facts = cached_dtype(<PyObject *>value)
        if is_same_number(wanted, facts.kind, facts.size // 2 if facts.category == COMPLEX_DTYPE else facts.size):
            return 0
    elif protocol_of(value) not in (BUFFER, CTYPES_SCALAR) or is_ctypes_scalar_of(<PyObject *>value, wanted):
        return 0
    kind, size = element_of(value)
    if size == 1 or kind == ANY_VALUE:
        return 0
    if size != wanted.number_size:
        raise TypeError(f"expected a number of {wanted.number_size} bytes, got one of {size}")
    # Programs commonly store half-precision numbers as 16-bit integers.
    if size == 2 or is_same_number(wanted, kind, size):
        return 0
    if wanted.is_float:
        raise TypeError("expected a floating-point number, got memory that holds an integer")
    raise TypeError("expected an integer, got memory that holds a floating-point number")
