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
    "value": ANY_VALUE,
}

cdef dict INTEGER_KINDS = {POINTER: UNSIGNED, RECORD: EITHER_SIGN, ANY_VALUE: EITHER_SIGN}

cdef struct Place:
    Py_ssize_t offset
    Py_ssize_t size
    int kind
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
            if size in (1, 2, 4, 8):
                place.number = number_of(INTEGER_KINDS.get(place.kind, place.kind), size)
            self.size = max(self.size, offset + size)

    def __dealloc__(self):
        c_free(self.places)


cdef Signature signature_of(function, void *address):
    """`function` is the Python argument. If it is a handle, it caches the signature."""
    if isinstance(function, Handle) and (<Handle>function)._signature is not None:
        return (<Handle>function)._signature
    signatures = import_late("hip._services.signatures")
    signature = Signature(signatures.lookup(<uintptr_t>address) if address else None)
    if isinstance(function, Handle):
        (<Handle>function)._signature = signature
    return signature
