# Packing a tuple of values into `kernelParams` or `extra`.

cdef enum:
    HIP_LAUNCH_PARAM_BUFFER_POINTER = 1
    HIP_LAUNCH_PARAM_BUFFER_SIZE = 2
    HIP_LAUNCH_PARAM_END = 3


cdef bint has_narrow_int(tuple values) except -1:
    for value in values:
        if is_narrow_int(value):
            return True
    return False


cdef int check_argument_array(value, View *view, Signature signature, bint as_extra) except -1:
    """Checks a `kernelParams` or `extra` array that the program has built itself."""
    cdef Py_ssize_t index = 0, word_count = view.size // <Py_ssize_t>sizeof(void *)
    require_readable(value, view)
    if not as_extra:
        if view.size >= 0 and word_count < signature.count:
            raise TypeError(f"the kernel takes {signature.count} arguments, got {word_count} pointers")
        return 0
    # `extra` is pairs of a key and a value, up to any other word.
    cdef char *words = <char *>view.address
    cdef uintptr_t key, size_address
    while view.size < 0 or index < word_count:
        key = <uintptr_t>word_at(words + index * sizeof(void *))
        if key not in (HIP_LAUNCH_PARAM_BUFFER_POINTER, HIP_LAUNCH_PARAM_BUFFER_SIZE):
            return 0
        if key == HIP_LAUNCH_PARAM_BUFFER_SIZE and (view.size < 0 or index + 1 < word_count):
            size_address = <uintptr_t>word_at(words + (index + 1) * sizeof(void *))
            if not is_host_data(size_address, False):
                raise ValueError("its HIP_LAUNCH_PARAM_BUFFER_SIZE must be followed by the address of the size")
            # Only the low half is read, since programs also pass the address of an int.
            size = read_bits(<void *>size_address, UNSIGNED, 4)
            # The back ends report a short buffer by their status, and ROCm would read past its end.
            if size < signature.size and (view.size >= 0 or import_late("hip._loader.selection").backend() is None):
                raise ValueError(f"the kernel takes {signature.size} bytes of arguments, got {size}")
        index += 2
    raise ValueError(f"its {view.size} bytes do not reach to an end marker")


cdef int put_any(Packing *packing, tuple values, tuple types, Py_ssize_t index, Keep *keep) except -1:
    try:
        if types is None:
            return put_argument(packing, values[index], keep)
        return put_typed(packing, values[index], types[index], keep)
    except REFUSALS as error:
        raise locate(error, f"kernel argument {index}")


cdef inline Py_ssize_t head_size(bint as_extra, Py_ssize_t count) noexcept:
    """The bytes of the array of words, which the arguments' own bytes follow."""
    return ((6 if as_extra else count + 1) * sizeof(void *) + 15) & -16


cdef inline void write_extra(void **words, char *packed, Py_ssize_t size) noexcept:
    # The size is passed by pointer, so it is stored after the end marker.
    words[0], words[1] = <void *>HIP_LAUNCH_PARAM_BUFFER_POINTER, packed
    words[2], words[3] = <void *>HIP_LAUNCH_PARAM_BUFFER_SIZE, &words[5]
    words[4], words[5] = <void *>HIP_LAUNCH_PARAM_END, <void *>size


cdef bint pack_usual(PyObject *given, Signature signature, bint as_extra, char *room, size_t capacity) noexcept:
    """The fast path of `pack_arguments`. It returns False for anything unusual or wrong."""
    cdef PyObject *values = given
    cdef PyObject *types = NULL
    if has_types(<tuple>given):
        values, types = PyTuple_GET_ITEM(<object>given, 0), PyTuple_GET_ITEM(<object>given, 1)
        if type(<object>values) is not tuple or type(<object>types) is not tuple:
            return False
    cdef Py_ssize_t index, count = signature.count
    cdef size_t head = head_size(as_extra, count)
    cdef Place *places = signature.places
    cdef void **words = <void **>room
    cdef char *packed = room + head
    cdef PyObject *value
    if PyTuple_GET_SIZE(<object>values) != count or types and PyTuple_GET_SIZE(<object>types) != count:
        return False
    if head + signature.size > capacity:
        return False
    if signature.has_padding:
        memset(packed, 0, signature.size)
    for index in range(count):
        value = PyTuple_GET_ITEM(<object>values, index)
        if types and not is_plainly_typed(value, PyTuple_GET_ITEM(<object>types, index), &places[index]):
            return False
        if not likely(put_usual(value, &places[index], packed + places[index].offset)):
            return False
    if as_extra:
        write_extra(words, packed, signature.size)
        return True
    for index in range(count):
        words[index] = packed + places[index].offset
    words[count] = NULL
    return True


cdef void **pack_arguments(
    tuple given, Signature signature, bint as_extra, char *room, Py_ssize_t capacity, Keep *keep
) except NULL:
    """Builds the `kernelParams` or the `extra` array, in `room` if it fits there. `room` is aligned to 16 bytes."""
    cdef tuple values = given, types = None
    if has_types(given):
        values, types = values_and_types(given)
        hold(keep, values)
    cdef Py_ssize_t index = 0, count = len(values)
    if signature.count >= 0 and count != signature.count:
        raise TypeError(f"the kernel takes {signature.count} arguments, got {count}")
    cdef Py_ssize_t head = head_size(as_extra, count)
    cdef void **words = <void **>room
    cdef Packing packing = Packing(room + head, capacity - head, signature.size, NULL, 0, as_extra, keep.call_name)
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
        write_extra(words, packing.bytes, packing.end)
    else:
        words[count] = NULL
    return words


@cython.final
@cython.internal
cdef class PendingArguments(Deferred):
    """Kernel arguments in a struct. They are packed when it is passed, since its kernel may be set after them."""
    cdef Py_ssize_t to_function  # the offset from the arguments' field to the kernel's field
    cdef bint as_extra

    def __init__(self, values, to_function, as_extra):
        self.values, self.to_function, self.as_extra = frozen(values), to_function, as_extra

    cdef int convert(self, Struct record, char *field, Keep *keep) except -1:
        with cython.critical_section(kept_table(record)):
            if kept_at(record, field) is None:
                return 0
        cdef Holder holder = Holder()
        cdef Kept kept = Kept()
        cdef Signature signature = signature_of(None, word_at(field + self.to_function))
        cdef void **packed = pack_arguments(self.values, signature, self.as_extra, NULL, 0, &holder.keep)
        kept.value, kept.objects, kept.view = self, holder.taken(), unknown_view(packed)
        cdef Kept current
        hold(keep, kept)
        with cython.critical_section(kept_table(record)):
            current = kept_at(record, field)
            if current is None or current.value is not self:
                raise ValueError("another thread assigned its kernel's arguments while they were being packed")
            # Another thread may be passing the same struct, so its arguments are replaced only if they have changed.
            if self.bytes_in(current) == self.bytes_in(kept):
                return hold(keep, current)
            memcpy(field, &packed, sizeof(void *))
            return set_kept(record, field, kept)

    cdef object bytes_in(self, Kept kept):
        """The packed arguments without the pointers to them; None before they have been packed."""
        count = len(self.values[0] if has_types(self.values) else self.values)
        for each in kept.objects:
            if type(each) is bytearray and <void *>PyByteArray_AS_STRING(each) == kept.view.address:
                return each[head_size(self.as_extra, count):]
        return None
