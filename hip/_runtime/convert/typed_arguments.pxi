# Kernel arguments in the form `(values, types)`, where the types are ctypes classes.

cdef inline bint has_types(tuple given) noexcept:
    return len(given) == 2 and isinstance(<object>PyTuple_GET_ITEM(given, 0), (tuple, list))


cdef tuple values_and_types(tuple pair):
    values, types = frozen(pair[0]), pair[1]
    if isinstance(types, list):
        types = frozen(types)  # the lengths are compared on copies, since another thread may change a list
    if not isinstance(types, tuple) or len(types) != len(values):
        raise TypeError(f"the {len(values)} values must be followed by a tuple of as many types")
    return values, frozen(types)


cdef ClassCache declared_types


cdef Facts number_declared(declared) except *:
    """The kind and the size of a parameter of the ctypes type `declared`."""
    cdef Facts facts
    if isinstance(declared, type):
        facts = cached_facts(&declared_types, <PyTypeObject *>declared)
        if facts.category != NOT_CACHED:
            return facts
    ctypes = sys.modules.get("ctypes")
    if not (ctypes and isinstance(declared, type) and issubclass(declared, ctypes._SimpleCData)):
        raise TypeError(f"expected a simple ctypes type or None as its type, got {declared!r}")
    kind = SIGNED if declared._type_ == "u" else kind_of_code(declared._type_)
    if kind == ANY_VALUE:
        raise TypeError(f"no kernel takes a {declared.__name__}")
    return cache_facts(&declared_types, declared, Facts(BY_VALUE, kind, ctypes.sizeof(declared)))


cdef inline bint is_plainly_typed(PyObject *value, PyObject *declared, Place *place) noexcept:
    """Whether the declared type changes nothing, so that the value may be packed as if it had none."""
    if declared == <PyObject *>None:
        return True
    if not isinstance(<object>declared, type):
        return False
    cdef Facts facts = cached_facts(&declared_types, <PyTypeObject *>declared)
    if facts.category == NOT_CACHED or facts.size != place.size:
        return False
    return type(<object>value) is float if facts.kind == FLOAT else PyLong_CheckExact(<object>value)


cdef int put_typed(Packing *packing, value, declared, Keep *keep) except -1:
    """An integer fills the kernel's parameter whatever its declared width, which programs often get wrong."""
    cdef uint64_t bits = 0
    if declared is None:
        return put_argument(packing, by_int_protocol(value) if hasattr(value, "getPtr") else value, keep)
    cdef Facts place = number_declared(declared)
    if packing.place != NULL and packing.place.kind not in (RECORD, ANY_VALUE):
        if (packing.place.kind == FLOAT) != (place.kind == FLOAT):
            refuse_kind(packing.place, declared())
    if type(value) is declared and place.kind != POINTER:
        value = value.value
    if place.kind == FLOAT:
        store_float(value, &bits, place.size)
        if packing.place != NULL and packing.place.size != place.size:
            value = declared()  # the refusal should name the declared type
        return put(packing, value, &bits, place.size, place.size)
    if place.kind == POINTER and not PyLong_CheckExact(value):
        # In this form, an object with `getPtr` is passed as the address of its own storage.
        return put_memory(packing, value.getPtr() if hasattr(value, "getPtr") else value, keep)
    cdef Number number = number_of(EITHER_SIGN, place.size)
    if isinstance(value, (bytes, str)):
        value = ord(value)
    bits = integer_bits(int(value) if isinstance(value, Pointer) else value, &number)
    if packing.place != NULL and number_at(packing.place).size:
        place.size = packing.place.size
    return put(packing, value, &bits, place.size, place.size)
