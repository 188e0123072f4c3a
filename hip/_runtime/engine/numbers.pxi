# Python numbers to C numbers and back, with nothing lost on the way.

cdef extern from *:
    """
    /* Whether an int has one digit, as nearly all arguments have; then its value needs no call. */
    static inline int hipb_small_int(PyObject *number, int64_t *value) {
    #if PY_VERSION_HEX >= 0x030C0000
        if (!PyUnstable_Long_IsCompact((PyLongObject *)number)) return 0;
        *value = PyUnstable_Long_CompactValue((PyLongObject *)number);
    #else
        Py_ssize_t sign = Py_SIZE(number);
        if (sign < -1 || sign > 1) return 0;
        *value = sign ? sign * (int64_t)((PyLongObject *)number)->ob_digit[0] : 0;
    #endif
        return 1;
    }
    """
    bint small_int "hipb_small_int"(object number, int64_t *value)
    bint PyLong_CheckExact(object value)
    bint PyIndex_Check(object value)
    object PyNumber_Index(object value)
    int64_t PyLong_AsLongLongAndOverflow(object value, int *overflow) except? -1
    uint64_t PyLong_AsUnsignedLongLongMask(object value) except? -1

cdef enum:
    SIGNED = 105  # the first letters of a code such as "i4"
    UNSIGNED = 117
    FLOAT = 102
    BOOL = 98
    EITHER_SIGN = 101

cdef struct Number:
    int kind
    int size
    int64_t low
    uint64_t high
    bint truncates  # a fraction is dropped, not refused


cdef Number number_of(int kind, int size) noexcept:
    cdef uint64_t ones = (<uint64_t>-1) >> (64 - 8 * size)
    cdef int64_t low = -<int64_t>(ones >> 1) - 1 if kind in (SIGNED, EITHER_SIGN) else 0
    return Number(kind, size, low, 1 if kind == BOOL else ones >> 1 if kind == SIGNED else ones, False)


cdef Number number_named(str code) except *:
    return number_of(ord(code[0]), int(code[1:]))


cdef Number number_in(dict plan) except *:
    cdef Number number = number_named(plan["code"])
    number.truncates = plan.get("plain", False)
    return number


cdef Number ADDRESS = number_of(UNSIGNED, 8)


cdef str type_name(value):
    return type(value).__name__


cdef bint is_instance(value, str module, str name) except -1:
    """For the classes of modules that we never import: where they are not loaded, nothing is theirs."""
    found = sys.modules.get(module)
    return found is not None and isinstance(value, getattr(found, name))


cdef object plain_number(value):
    """`value` as a Python int, float or complex; None if it is no number."""
    if isinstance(value, (int, float, complex)):
        return value
    if is_instance(value, "ctypes", "_SimpleCData"):
        value = value.value
    elif is_instance(value, "numpy", "generic") or (is_instance(value, "numpy", "ndarray") and value.ndim == 0):
        value = value.item()
    elif isinstance(value, Pointer):
        return None
    elif PyIndex_Check(value):
        return PyNumber_Index(value)
    elif is_instance(value, "numbers", "Real"):
        return float(value)
    return value if isinstance(value, (int, float, complex)) else None


cdef uint64_t large_integer(value, const Number *number) except? 0:
    cdef int overflow = 0
    whole = value if PyLong_CheckExact(value) else plain_number(value)
    if isinstance(whole, float):
        if not whole.is_integer() and not number.truncates:
            raise ValueError(f"expected an integer, got {whole!r}")
        whole = int(whole)
    elif not isinstance(whole, int):
        raise TypeError(f"expected an integer, got {type_name(value)}")
    cdef int64_t signed = PyLong_AsLongLongAndOverflow(whole, &overflow)
    if overflow == 0 and signed >= number.low and (signed < 0 or <uint64_t>signed <= number.high):
        return <uint64_t>signed
    if overflow > 0 and whole <= number.high:
        return PyLong_AsUnsignedLongLongMask(whole)
    shown = int(whole) if whole.bit_length() < 200 else "the number"
    raise OverflowError(f"{shown} is not between {number.low} and {number.high}")


cdef inline uint64_t integer_bits(value, const Number *number) except? 0:
    cdef int64_t small = 0
    if isinstance(value, int) and small_int(value, &small):
        if small >= number.low and (small < 0 or <uint64_t>small <= number.high):
            return <uint64_t>small
    return large_integer(value, number)


cdef int store_float(value, void *target, int size) except -1:
    cdef double wide
    cdef float narrow
    if type(value) is float:
        wide = value
    else:
        real = plain_number(value)
        if real is None or isinstance(real, complex):
            raise TypeError(f"expected a real number, got {type_name(value)}")
        wide = real
    if size == 8:
        memcpy(target, &wide, 8)
    elif size == 4:
        narrow = <float>wide
        if isinf(narrow) and not isinf(wide):
            raise OverflowError(f"{wide!r} is too large for a 32-bit float")
        memcpy(target, &narrow, 4)
    else:
        import struct
        half = struct.pack("e", wide)
        memcpy(target, <const char *>half, 2)
    return 0


cdef inline void write_bits(void *target, uint64_t bits, int size) noexcept:
    # Constant sizes let the compiler drop the call. ROCm runs on little-endian hosts only.
    if size == 4:
        memcpy(target, &bits, 4)
    elif size == 8:
        memcpy(target, &bits, 8)
    else:
        memcpy(target, &bits, size)


cdef inline int64_t read_bits(const void *source, int kind, int size) noexcept:
    cdef uint64_t bits = 0
    cdef uint32_t word
    if size == 4:
        memcpy(&word, source, 4)
        bits = word
    elif size == 8:
        memcpy(&bits, source, 8)
    else:
        memcpy(&bits, source, size)
    return <int64_t>(bits << (64 - 8 * size)) >> (64 - 8 * size) if kind == SIGNED else <int64_t>bits


cdef inline int store_number(value, void *target, const Number *number) except -1:
    if number.kind == FLOAT:
        return store_float(value, target, number.size)
    write_bits(target, integer_bits(value, number), number.size)
    return 0


cdef object load_number(const void *source, const Number *number):
    cdef double wide
    cdef float narrow
    cdef int64_t bits = read_bits(source, number.kind, number.size)
    if number.kind == SIGNED:
        return bits
    if number.kind == UNSIGNED:
        return <uint64_t>bits
    if number.kind == BOOL:
        return bits != 0
    if number.size == 8:
        memcpy(&wide, source, 8)
        return wide
    if number.size == 4:
        memcpy(&narrow, source, 4)
        return narrow
    import struct
    return struct.unpack("e", (<const char *>source)[:2])[0]
