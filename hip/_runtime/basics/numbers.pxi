# Converting between Python and C numbers. A value that does not fit is refused, never wrapped around.

cdef enum:
    # The kinds of number. The first four are the first letter of a code such as "i4".
    SIGNED = 105
    UNSIGNED = 117
    FLOAT = 102
    BOOL = 98
    EITHER_SIGN = 1  # an integer whose signedness is not known
    # A kernel's parameter may also be one of these.
    POINTER = 2
    RECORD = 3  # a struct or a vector type
    ANY_VALUE = 4  # only its size is known

cdef struct Number:
    int kind
    int size
    int64_t low
    uint64_t high
    bint truncates  # a fraction is dropped instead of refused


cdef Number number_of(int kind, int size) noexcept:
    cdef Number number = Number(kind, size, 0, (<uint64_t>-1) >> (64 - 8 * size), False)
    if kind in (SIGNED, EITHER_SIGN):
        number.low = -<int64_t>(number.high >> 1) - 1
    if kind == SIGNED:
        number.high >>= 1
    elif kind == BOOL:
        number.high = 1
    return number


cdef Number number_named(str code) except *:
    return number_of(ord(code[0]), int(code[1:]))


cdef Number ADDRESS = number_of(UNSIGNED, 8)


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
        half = import_late("struct").pack("e", wide)
        memcpy(target, <const char *>half, 2)
    return 0


cdef inline void write_bits(void *target, uint64_t bits, int size) noexcept:
    # The compiler inlines a memcpy of constant size. ROCm runs on little-endian hosts only.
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


cdef inline void *word_at(const void *source) noexcept:
    return <void *>read_bits(source, UNSIGNED, sizeof(void *))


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
    return import_late("struct").unpack("e", (<const char *>source)[:2])[0]
