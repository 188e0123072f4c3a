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

cdef dict INTEGER_KINDS = {POINTER: UNSIGNED, RECORD: EITHER_SIGN, ANY_VALUE: EITHER_SIGN}

cdef struct Place:
    Py_ssize_t offset
    Py_ssize_t size
    int kind
    bint is_one_pointer  # a record that ROCm's signatures call a pointer
    Number number  # how a Python int is stored; its size is 0 if none can be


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
            place.is_one_pointer = kind == "record of one pointer"
            if size in (1, 2, 4, 8):
                place.number = number_of(INTEGER_KINDS.get(place.kind, place.kind), size)
            self.size = max(self.size, offset + size)

    def __dealloc__(self):
        c_free(self.places)


cdef dict known_params = None  # `signatures.known`, once that module is loaded
cdef dict known_signatures = {}  # by a kernel's address: its entry in `known_params`, and the Signature made from that


cdef Signature signature_at(uintptr_t address):
    global known_params
    cdef tuple cached = known_signatures.get(address)
    # The cache is valid while the entry is the same object. Unloading a module removes its entries.
    if cached is not None and known_params.get(address) is cached[0]:
        return cached[1]
    signatures = import_late("hip._services.signatures")
    params, known_params = signatures.lookup(address) if address else None, signatures.known
    signature = Signature(params)
    if params is not None and known_params.get(address) is params:
        if len(known_signatures) >= len(known_params):
            known_signatures.clear()  # some are of modules that have been unloaded
        known_signatures[address] = params, signature
    return signature


cdef inline Signature signature_of(function, void *address):
    """`function` is the Python argument. If it is a handle, it caches the signature."""
    if not isinstance(function, Handle):
        return signature_at(<uintptr_t>address)
    if (<Handle>function)._signature is None:
        (<Handle>function)._signature = signature_at(<uintptr_t>address)
    return <Signature>(<Handle>function)._signature
