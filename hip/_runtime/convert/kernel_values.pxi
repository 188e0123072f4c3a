# Packing one Python value as a kernel's argument.

cdef enum Passing:
    NOT_BY_VALUE = 1
    BY_VALUE  # a NumPy scalar, or a ctypes struct or pointer
    SCALAR_BY_VALUE  # a ctypes scalar, whose bytes can be read directly
    ARRAY_BY_VALUE  # a ctypes array; a pointer parameter gets its address instead of its bytes

cdef ClassCache argument_classes  # the size is the alignment, or 0 if that differs between instances


cdef Facts classify_argument(value) except *:
    if is_instance(value, "numpy", "flexible"):
        return Facts(BY_VALUE, ANY_VALUE, 0)
    if is_instance(value, "numpy", "generic"):
        return Facts(BY_VALUE, kind_of_code(value.dtype.char), value.dtype.alignment)
    cdef Facts found = Facts(SCALAR_BY_VALUE if protocol_of(value) == CTYPES_SCALAR else BY_VALUE, ANY_VALUE, 0)
    if is_instance(value, "ctypes", "_SimpleCData") and not is_instance(value, "ctypes", "py_object"):
        found.kind = kind_of_code(value._type_)
    elif is_instance(value, "ctypes", "_Pointer"):
        found.kind = POINTER
    elif is_instance(value, "ctypes", "Array"):
        found.category = ARRAY_BY_VALUE
    elif not is_instance(value, "ctypes", "Structure") and not is_instance(value, "ctypes", "Union"):
        return Facts(NOT_BY_VALUE, ANY_VALUE, 0)
    found.size = sys.modules["ctypes"].alignment(value)
    return found


cdef inline Facts passing_of(value) except *:
    cdef Facts facts = cached_facts(&argument_classes, Py_TYPE(value))
    if facts.category == NOT_CACHED:
        return cache_facts(&argument_classes, type(value), classify_argument(value))
    return facts


cdef struct Packing:
    char *bytes
    Py_ssize_t capacity
    Py_ssize_t end
    Place *place  # NULL where there is no signature
    Py_ssize_t offset  # of the current argument
    bint as_extra
    PyObject *call_name


cdef inline int put(Packing *packing, value, const void *source, Py_ssize_t size, Py_ssize_t align) except -1:
    cdef Py_ssize_t padding
    if packing.place == NULL:
        packing.offset = (packing.end + align - 1) & -align
        padding, packing.end = packing.offset - packing.end, packing.offset + size
        if packing.end > packing.capacity:
            return 0  # the caller packs again with more room
        if padding:
            memset(packing.bytes + packing.offset - padding, 0, padding)
    elif size != packing.place.size:
        raise TypeError(f"the kernel takes {packing.place.size} bytes, and a {type_name(value)} has {size}")
    if size == 4 or size == 8:
        write_bits(packing.bytes + packing.offset, read_bits(source, UNSIGNED, size), size)
    else:
        memcpy(packing.bytes + packing.offset, source, size)
    return 0


cdef int refuse_kind(Place *place, value) except -1:
    wanted = {POINTER: "a pointer", FLOAT: "a floating-point number"}.get(place.kind, "an integer")
    raise TypeError(f"the kernel takes {wanted}, got {type_name(value)}")


cdef int put_unknown_number(Packing *packing, value) except -1:
    """Packs a Python number for a kernel whose signature is not known."""
    if not isinstance(value, int) or isinstance(value, bool) or packing.as_extra and is_narrow_int(value):
        raise TypeError(f"the kernel's signature is not known, so a {type_name(value)} has no width: use ctypes")
    cdef Number number = number_of(EITHER_SIGN, 8)
    cdef uint64_t bits = integer_bits(value, &number)
    return put(packing, value, &bits, 8, 8)


cdef inline bint is_narrow_int(value) except -1:
    """Whether `value` is an int that a 32-bit parameter could take just as well as a 64-bit one."""
    return isinstance(value, int) and not isinstance(value, bool) and -(1LL << 31) <= value < (1LL << 32)


cdef int warn_of_rocm(Packing *packing, str outcome) except -1:
    warn = getattr(import_late("hip._loader.selection").backend(), "warn_of_rocm", None)
    if warn is not None:
        warn(f"{<str>packing.call_name if packing.call_name else 'A kernel node'}: ROCm would {outcome}")
    return 0


cdef int warn_of_conversion(Packing *packing, value) except -1:
    """ROCm's signatures do not tell integers from floats, so there the Python type decides how a number is packed."""
    wanted, advice = ("a float", float(value)) if packing.place.kind == FLOAT else ("an integer", int(value))
    return warn_of_rocm(
        packing, f"pass the bits of the {type_name(value)} {value!r} where the kernel takes {wanted}; write {advice!r}"
    )


cdef int warn_if_taken_for_a_pointer(Packing *packing, value) except -1:
    if packing.place == NULL or not packing.place.is_one_pointer:
        return 0
    return warn_of_rocm(
        packing, f"pass the address of the {type_name(value)} for a struct of one pointer; use a ctypes.Structure"
    )


cdef int put_number(Packing *packing, value) except -1:
    cdef Place *place = packing.place
    if place == NULL:
        return put_unknown_number(packing, value)
    cdef char *target = packing.bytes + place.offset
    cdef bint untyped = place.kind in (RECORD, ANY_VALUE)
    cdef Number number = number_at(place)
    if isinstance(value, complex) and untyped and place.size in (8, 16):
        store_float(value.real, target, place.size // 2)
        return store_float(value.imag, target + place.size // 2, place.size // 2)
    if number.size == 0 or place.size == 1 and untyped and isinstance(value, float):
        raise TypeError(f"the kernel takes {place.size} bytes, which a Python {type_name(value)} cannot fill")
    if place.kind in (SIGNED, UNSIGNED, EITHER_SIGN, FLOAT):
        store_number(value, target, &number)
        if value and isinstance(value, float) != (place.kind == FLOAT):
            warn_of_conversion(packing, value)
        return 0
    if isinstance(value, int):
        return store_number(value, target, &number)
    if place.kind == POINTER:
        refuse_kind(place, value)
    # A record of 2 or 4 bytes is commonly a wrapper of one number, as __half is. One of 8 is commonly a float2.
    if place.kind == RECORD and place.size == 8:
        raise TypeError("the kernel takes a struct or vector of 8 bytes, which a Python float cannot fill")
    return store_float(value, target, place.size)


cdef inline bint suits(Facts how, Place *place) noexcept:
    if place.kind in (RECORD, ANY_VALUE) or how.kind == ANY_VALUE:
        return True
    return (place.kind == FLOAT) == (how.kind == FLOAT)


cdef int put_object(Packing *packing, value, Facts how) except -1:
    cdef Py_buffer buffer
    if packing.place != NULL and not suits(how, packing.place):
        refuse_kind(packing.place, value)
    PyObject_GetBuffer(value, &buffer, PyBUF_FULL_RO)
    PyBuffer_Release(&buffer)  # the memory of a ctypes object or a NumPy scalar stays where it is
    return put(packing, value, buffer.buf, buffer.len, how.size or value.dtype.alignment)


cdef bint is_record_of_one_pointer(value, View *view) except -1:
    """ROCm's signatures call a struct of one pointer a pointer, so a record for one must be recognized by itself.

    No kernel can use the address of pageable memory, so such a record is meant to be passed by value."""
    if view.size != sizeof(void *) or view.itemsize != view.size or element_of(value)[0] != ANY_VALUE:
        return False
    return not import_late("hip._services.devices").is_allocated(<uintptr_t>view.address)


cdef int put_memory(Packing *packing, value, Keep *keep) except -1:
    cdef View view
    cdef int wanted = packing.place.kind if packing.place else POINTER
    if isinstance(value, Pointer) and not isinstance(value, Handle):
        require_memory(value)
    view_of(value, &view, keep)
    if view.size >= 0 and is_plain_buffer(value):
        if wanted == RECORD and packing.place.is_one_pointer and not is_record_of_one_pointer(value, &view):
            warn_if_taken_for_a_pointer(packing, value)
        if wanted in (RECORD, ANY_VALUE) or packing.place != NULL and is_record_of_one_pointer(value, &view):
            return put(packing, value, view.address, view.size, 1)
    if wanted == FLOAT:
        refuse_kind(packing.place, value)
    return put(packing, value, &view.address, 8, 8)


cdef inline int put_argument(Packing *packing, value, Keep *keep) except -1:
    cdef bint takes_pointer = packing.place != NULL and packing.place.kind == POINTER
    cdef Layout layout
    if isinstance(value, NDBuffer):
        return put_memory(packing, value, keep)
    cdef Facts how = passing_of(value)
    if how.category == ARRAY_BY_VALUE and not takes_pointer:
        warn_if_taken_for_a_pointer(packing, value)
        return put_object(packing, value, how)
    if how.category in (BY_VALUE, SCALAR_BY_VALUE):
        return put_object(packing, value, how)
    if isinstance(value, Struct) and not takes_pointer:
        layout = layout_of(type(value))
        require_live_fields(value)
        return put(packing, value, storage_of(value), layout.size, layout.align)
    if isinstance(value, (int, float, complex)):
        return put_number(packing, value)
    return put_memory(packing, value, keep)


cdef inline void write_word(char *target, uint64_t bits, int size) noexcept:
    """`size` is 4 or 8."""
    write_bits(target, bits, 4 if size == 4 else 8)


cdef inline bint put_usual_object(PyObject *value, Place *place, char *target) noexcept:
    """A ctypes scalar, a tensor, or a handle such as the CUDA layer's device pointer."""
    cdef Facts how = cached_facts(&argument_classes, Py_TYPE(<object>value))
    cdef View view
    if how.category == SCALAR_BY_VALUE:
        ctypes_scalar_view(value, &view)
        if view.size != place.size or view.size not in (4, 8) or not suits(how, place):
            return False
        write_word(target, read_bits(view.address, UNSIGNED, 4 if view.size == 4 else 8), view.size)
        return True
    if place.size != sizeof(void *) or place.kind == FLOAT:
        return False
    if not cached_tensor_address(value, &view.address):
        if not isinstance(<object>value, Handle):
            return False
        view.address = (<Handle>value)._ptr
    write_bits(target, <uintptr_t>view.address, sizeof(void *))
    return True


cdef inline bint put_usual(PyObject *value, Place *place, char *target) noexcept:
    """The fast path, for the arguments of nearly every launch. It returns False for anything unusual or wrong."""
    cdef int64_t whole = 0
    cdef double real
    cdef float narrow
    if Py_TYPE(<object>value) == <PyTypeObject *>DeviceArray:
        if place.size != 8 or place.kind == FLOAT or (<NDBuffer>value)._strided or is_freed(<Pointer>value):
            return False
        write_bits(target, <uintptr_t>(<NDBuffer>value)._ptr, 8)
        return True
    if isinstance(<object>value, int):
        if place.int_bits == 0 or not signed_int(<object>value, &whole):
            return False
        write_word(target, whole, place.size)
        return whole >> place.int_bits == 0
    if type(<object>value) is not float:
        return put_usual_object(value, place, target)
    if place.kind not in (FLOAT, ANY_VALUE):
        return False
    real = PyFloat_AS_DOUBLE(<object>value)
    if place.size == 8:
        memcpy(target, &real, 8)
    elif place.size == 4 and fabs(real) <= FLT_MAX:
        narrow = <float>real
        memcpy(target, &narrow, 4)
    else:
        return False
    return True
