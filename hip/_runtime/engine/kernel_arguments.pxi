# A tuple of values to the bytes that a kernel expects.

cdef enum:
    MAX_KERNEL_BYTES = 32768
    POINTER_KIND = 112  # beside SIGNED, UNSIGNED and FLOAT
    VALUE_KIND = 118  # only the size is known

cdef dict KINDS = {
    "pointer": POINTER_KIND,
    "signed": SIGNED,
    "unsigned": UNSIGNED,
    "integer": EITHER_SIGN,
    "float": FLOAT,
    "value": VALUE_KIND,
}

cdef struct Place:
    Py_ssize_t offset
    Py_ssize_t size
    int kind
    Number number  # how a Python int is stored


@cython.final
@cython.internal
cdef class Signature:
    cdef Place *places
    cdef Py_ssize_t count  # -1 for a kernel whose signature is not known
    cdef Py_ssize_t size

    def __init__(self, params):
        cdef Place *place
        self.count = -1 if params is None else len(params)
        self.places = <Place *>calloc(self.count + 2, sizeof(Place))
        if self.places == NULL:
            raise MemoryError()
        for index, (offset, size, kind) in enumerate(params or ()):
            if not 0 <= offset <= offset + size <= MAX_KERNEL_BYTES:
                raise ValueError(f"the kernel's parameters take more than the limit of {MAX_KERNEL_BYTES} bytes")
            place = &self.places[<Py_ssize_t>index]
            place.offset, place.size, place.kind = offset, size, KINDS[kind]
            if size in (1, 2, 4, 8):
                place.number = number_of(
                    EITHER_SIGN if place.kind == VALUE_KIND else UNSIGNED if place.kind == POINTER_KIND else place.kind,
                    size,
                )
            self.size = max(self.size, offset + size)

    def __dealloc__(self):
        c_free(self.places)


cdef Signature signature_of(function, void *address):
    """`function` is what the user gave; a handle remembers the answer."""
    if isinstance(function, Handle) and (<Handle>function)._signature is not None:
        return (<Handle>function)._signature
    from hip._services import signatures
    signature = Signature(signatures.lookup(<uintptr_t>address) if address else None)
    if isinstance(function, Handle):
        (<Handle>function)._signature = signature
    return signature


@cython.final
@cython.internal
cdef class ByValue:
    """How the instances of a ctypes or NumPy class are passed."""
    cdef Py_ssize_t align
    cdef int kind
    cdef bint array  # it gives its address to a parameter that is a pointer
    cdef bint ctypes_scalar


cdef ClassCache by_value_classes = ClassCache()


cdef int kind_of_code(str code) except -1:
    """From the letter that ctypes, NumPy and the struct module share."""
    for letters, kind in (("bhilq", SIGNED), ("BHILQ?c", UNSIGNED), ("efd", FLOAT), ("PzZ", POINTER_KIND)):
        if code in letters:
            return kind
    return VALUE_KIND


cdef object classify_argument(value):
    cdef ByValue found = ByValue()
    found.kind, found.ctypes_scalar = VALUE_KIND, source_of(value) == CTYPES_SCALAR
    if is_instance(value, "numpy", "generic"):
        if not is_instance(value, "numpy", "flexible"):  # whose instances differ in alignment
            found.align, found.kind = value.dtype.alignment, kind_of_code(value.dtype.char)
        return found
    for name in ("_SimpleCData", "Structure", "Union", "Array", "_Pointer"):
        if is_instance(value, "ctypes", name) and not is_instance(value, "ctypes", "py_object"):
            found.align, found.array = sys.modules["ctypes"].alignment(value), name == "Array"
            if name in ("_SimpleCData", "_Pointer"):
                found.kind = POINTER_KIND if name == "_Pointer" else kind_of_code(value._type_)
            return found
    return False


cdef inline object by_value(value):
    cdef PyObject *known = by_value_classes.get(Py_TYPE(value))
    return <object>known if known else by_value_classes.put(type(value), classify_argument(value))


cdef struct Packing:
    char *bytes
    Py_ssize_t capacity
    Py_ssize_t end
    Place *place  # NULL where there is no signature
    Py_ssize_t offset  # of the last argument


cdef inline int put(Packing *packing, value, const void *source, Py_ssize_t size, Py_ssize_t align) except -1:
    cdef Py_ssize_t padding
    if packing.place == NULL:
        packing.offset = (packing.end + align - 1) & -align
        padding, packing.end = packing.offset - packing.end, packing.offset + size
        if packing.end > packing.capacity:
            return 0  # the caller comes again with more room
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
    wanted = {POINTER_KIND: "a pointer", FLOAT: "a floating-point number"}.get(place.kind, "an integer")
    raise TypeError(f"the kernel takes {wanted}, got {type_name(value)}")


cdef int put_number(Packing *packing, value) except -1:
    cdef Place *place = packing.place
    cdef uint64_t address
    if place == NULL:
        if not isinstance(value, int) or isinstance(value, bool):
            raise TypeError(f"the kernel's signature is not known, so a {type_name(value)} has no width: use ctypes")
        address = integer_bits(value, &ADDRESS)
        return put(packing, value, &address, 8, 8)
    cdef char *target = packing.bytes + place.offset
    if isinstance(value, complex) and place.kind == VALUE_KIND and place.size in (8, 16):
        store_float(value.real, target, place.size // 2)
        return store_float(value.imag, target + place.size // 2, place.size // 2)
    if place.number.size == 0 or place.size == 1 and place.kind == VALUE_KIND and isinstance(value, float):
        raise TypeError(f"the kernel takes {place.size} bytes, which a Python {type_name(value)} cannot fill")
    if isinstance(value, int) or place.kind in (SIGNED, UNSIGNED, EITHER_SIGN, FLOAT):
        return store_number(value, target, &place.number)
    return refuse_kind(place, value) if place.kind == POINTER_KIND else store_float(value, target, place.size)


cdef inline bint suits(ByValue how, Place *place) noexcept:
    return VALUE_KIND in (place.kind, how.kind) or (place.kind == FLOAT) == (how.kind == FLOAT)


cdef int put_object(Packing *packing, value, ByValue how) except -1:
    cdef Py_buffer buffer
    if packing.place != NULL and not suits(how, packing.place):
        refuse_kind(packing.place, value)
    PyObject_GetBuffer(value, &buffer, PyBUF_FULL_RO)
    PyBuffer_Release(&buffer)  # neither ctypes nor a NumPy scalar can move its bytes
    return put(packing, value, buffer.buf, buffer.len, how.align or value.dtype.alignment)


cdef int put_memory(Packing *packing, value, Keep *keep) except -1:
    cdef View view
    cdef int wanted = packing.place.kind if packing.place else POINTER_KIND
    if isinstance(value, NDBuffer):
        if is_freed(value):
            raise ValueError(FREED)
        (<NDBuffer>value)._view(&view)
    else:
        view_of(value, &view, keep)
        if wanted == VALUE_KIND and view.size >= 0 and source_of(value) == BUFFER and not isinstance(value, Pointer):
            return put(packing, value, view.address, view.size, 1)
    if wanted == FLOAT:
        refuse_kind(packing.place, value)
    return put(packing, value, &view.address, 8, 8)


cdef inline int put_argument(Packing *packing, value, Keep *keep) except -1:
    cdef bint takes_pointer = packing.place != NULL and packing.place.kind == POINTER_KIND
    cdef Layout layout
    if isinstance(value, NDBuffer):
        return put_memory(packing, value, keep)
    how = by_value(value)
    if how is not False and not ((<ByValue>how).array and takes_pointer):
        return put_object(packing, value, <ByValue>how)
    if isinstance(value, Struct) and not takes_pointer:
        layout = layout_of(type(value))
        return put(packing, value, storage_of(value), layout.size, layout.align)
    if isinstance(value, (int, float, complex)):
        return put_number(packing, value)
    return put_memory(packing, value, keep)


cdef bint put_usual_ctypes(PyObject *value, Place *place, char *target) noexcept:
    cdef PyObject *how = by_value_classes.get(Py_TYPE(<object>value))
    cdef View view
    if how == NULL or <object>how is False or not (<ByValue>how).ctypes_scalar or not suits(<ByValue>how, place):
        return False
    ctypes_scalar_view(<object>value, &view)
    if view.size != place.size or view.size not in (4, 8):
        return False
    write_bits(target, read_bits(view.address, UNSIGNED, view.size), view.size)
    return True


cdef inline bint put_usual(PyObject *value, Place *place, char *target) noexcept:
    """The arguments of nearly every launch, where they plainly fit. For any other, it declines."""
    cdef int64_t small = 0
    cdef double real
    cdef float narrow
    if Py_TYPE(<object>value) == <PyTypeObject *>DeviceArray:
        if place.size != 8 or place.kind == FLOAT or (<NDBuffer>value)._strided or is_freed(<NDBuffer>value):
            return False
        write_bits(target, <uintptr_t>(<NDBuffer>value)._ptr, 8)
        return True
    if PyLong_CheckExact(<object>value):
        if place.kind == FLOAT or not small_int(<object>value, &small) or not 0 <= small or place.number.size < 4:
            return False
        write_bits(target, small, place.number.size)
        return True
    if type(<object>value) is not float:
        return put_usual_ctypes(value, place, target)
    if place.kind not in (FLOAT, VALUE_KIND):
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


cdef int put_any(Packing *packing, tuple values, tuple types, Py_ssize_t index, Keep *keep) except -1:
    try:
        if types is None:
            return put_argument(packing, values[index], keep)
        return put_typed(packing, values[index], types[index], keep)
    except REFUSALS as error:
        raise located(error, f"kernel argument {index}") from None


cdef void **pack_arguments(
    tuple given, Signature signature, bint as_extra, char *room, Py_ssize_t capacity, Keep *keep
) except NULL:
    """`kernelParams`, or with `as_extra` the `extra` array. It is in `room`, aligned to 16, if that is enough."""
    cdef tuple values = given, types = None
    if len(given) == 2 and isinstance(<object>PyTuple_GET_ITEM(given, 0), (tuple, list)):
        values, types = values_and_types(given)
        hold(keep, values)
    cdef Py_ssize_t index = 0, count = len(values)
    if signature.count >= 0 and count != signature.count:
        raise TypeError(f"the kernel takes {signature.count} arguments, got {count}")
    cdef Py_ssize_t head = ((6 if as_extra else count + 1) * sizeof(void *) + 15) & -16
    cdef void **words = <void **>room
    cdef Packing packing = Packing(room + head, capacity - head, signature.size, NULL, 0)
    if packing.end <= packing.capacity:
        memset(packing.bytes, 0, packing.end)
        for index in range(count):
            if signature.count >= 0:
                packing.place = &signature.places[index]
                packing.offset = packing.place.offset
            if packing.place == NULL or types is not None or not put_usual(
                PyTuple_GET_ITEM(values, index), packing.place, packing.bytes + packing.offset
            ):
                put_any(&packing, values, types, index, keep)
            if not as_extra:
                words[index] = packing.bytes + packing.offset
    if packing.end > MAX_KERNEL_BYTES or count > MAX_KERNEL_BYTES:
        raise ValueError(f"the kernel's arguments take more than the limit of {MAX_KERNEL_BYTES} bytes")
    if packing.end > packing.capacity:
        capacity = head + packing.end
        return pack_arguments(given, signature, as_extra, <char *>scratch(keep, capacity), capacity, keep)
    if as_extra:
        # HIP_LAUNCH_PARAM_BUFFER_POINTER, _BUFFER_SIZE and _END; then the size itself.
        words[0], words[1], words[2], words[3] = <void *>1, packing.bytes, <void *>2, &words[5]
        words[4], words[5] = <void *>3, <void *>packing.end
    else:
        words[count] = NULL
    return words


@cython.final
@cython.internal
cdef class PendingArguments:
    """Kernel arguments in a struct. They are packed when it is passed, since its kernel may be set after them."""
    cdef tuple values
    cdef Py_ssize_t to_function  # from their field to the kernel's
    cdef bint as_extra

    def __init__(self, values, to_function, as_extra):
        self.values, self.to_function, self.as_extra = tuple(values), to_function, as_extra

    cdef int pack(self, Struct record, char *field, Keep *keep) except -1:
        if kept_at(record, field) is None:
            return 0
        cdef Holder holder = Holder()
        cdef Kept kept = Kept()
        cdef Signature signature = signature_of(None, word_at(field + self.to_function))
        cdef void **packed = pack_arguments(self.values, signature, self.as_extra, NULL, 0, &holder.keep)
        kept.value, kept.objects, kept.view = self, holder.taken(), View(packed, -1, 0, False, False)
        hold(keep, kept)
        memcpy(field, &packed, sizeof(void *))
        return set_kept(record, field, kept)
