# A kernel's signature: the offset, size and kind of each of its parameters.

cdef enum:
    MAX_KERNEL_BYTES = 32768

cdef dict KINDS = {
    "pointer": POINTER,
    "signed": SIGNED,
    "unsigned": UNSIGNED,
    "integer": EITHER_SIGN,
    "float": FLOAT,
    "record": RECORD,
    "record of one pointer": RECORD,
    "value": ANY_VALUE,
}

cdef struct Place:
    # It is small, so that a launch reads few cache lines.
    uint16_t offset
    uint16_t size
    uint8_t kind
    uint8_t is_one_pointer  # a record that ROCm's signatures call a pointer
    uint8_t int_bits  # a positive int of at most this many bits is stored as it is; 0 if none is


cdef Number number_at(Place *place) noexcept:
    """How a Python number is stored in a place. The size is 0 if none can be."""
    if place.size not in (1, 2, 4, 8):
        return Number(0, 0, 0, 0, False)
    if place.kind in (RECORD, ANY_VALUE):
        return number_of(EITHER_SIGN, place.size)
    return number_of(UNSIGNED if place.kind == POINTER else place.kind, place.size)


@cython.final
@cython.internal
cdef class Signature:
    cdef Place *places
    cdef Py_ssize_t count  # -1 for a kernel whose signature is not known
    cdef Py_ssize_t size
    cdef bint has_padding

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
            place.is_one_pointer = kind == "record of one pointer"
            if size in (4, 8) and place.kind != FLOAT:
                place.int_bits = min(int(number_at(place).high).bit_length(), 63)
            self.has_padding |= offset != self.size
            self.size = max(self.size, offset + size)

    def __dealloc__(self):
        c_free(self.places)


# Equal signatures are one object, which is never freed. A launch can therefore borrow it without a lock.
cdef dict interned_signatures = {}
cdef dict known_params = None  # `signatures.known`, once that module is loaded
cdef dict known_signatures = {}  # by a kernel's address: its entry in `known_params`, and the Signature made from that


cdef Signature interned_signature(params):
    key = None if params is None else tuple([tuple(each) for each in params])
    return interned_signatures.get(key) or interned_signatures.setdefault(key, immortal(Signature(key)))


cdef Signature signature_at(address):
    global known_params
    cdef tuple cached = known_signatures.get(address)
    # The cache is valid while the entry is the same object. Unloading a module removes its entries.
    if cached is not None and known_params.get(address) is cached[0]:
        return cached[1]
    signatures = import_late("hip._services.signatures")
    params, known_params = signatures.lookup(address) if address else None, signatures.known
    signature = interned_signature(params)
    if params is not None and known_params.get(address) is params:
        if len(known_signatures) >= len(known_params):
            known_signatures.clear()  # some are of modules that have been unloaded
        known_signatures[address] = params, signature
    return signature


cdef Signature signature_of(function, void *address):
    """`function` is the Python argument. If it is a handle, it caches the signature."""
    if PyLong_CheckExact(function):
        return signature_at(function)
    if not isinstance(function, Handle):
        return signature_at(<uintptr_t>address)
    if (<Handle>function)._signature is None:
        (<Handle>function)._signature = signature_at(<uintptr_t>address)
    return <Signature>(<Handle>function)._signature
