# A codec converts the values of one C type to and from memory. Arguments, results, fields and list elements use them.

@cython.internal
cdef class Codec:
    cdef Py_ssize_t size
    cdef Py_ssize_t number_size  # of the numbers in a real or complex type; 0 for any other type
    cdef bint is_float

    cdef int store(self, value, void *target, Keep *keep) except -1:
        raise NotImplementedError

    cdef object load(self, const void *source, Struct parent):
        """`parent` is the struct that contains `source`. If it is None, the memory is temporary and must be copied."""
        raise NotImplementedError


cdef dict CODECS = {}  # by the kind of value in a plan


cdef Codec make_codec(plan):
    """Codecs belong to functions and fields, which are never freed."""
    return None if plan is None else immortal(CODECS[plan["kind"]](plan))


def load_value(plan, bytes data):
    """The Python value of the C value in `data`."""
    cdef Codec codec = make_codec(plan)
    if len(data) < codec.size:
        raise ValueError(f"the value takes {codec.size} bytes, got {len(data)}")
    return codec.load(PyBytes_AS_STRING(data), None)


cdef object class_in(plan):
    """The class that a value's plan names; None if it names none."""
    return getattr(import_late(plan["module"]), plan["name"]) if plan["name"] else None


cdef inline object by_int_protocol(value):
    """`int(value)` if that is the only way to get an address from it, as for another package's handle.

    An object of the CUDA layer that lives in other memory gives its current value. Anything else is returned as it is.
    """
    if PyLong_CheckExact(value) or isinstance(value, Pointer) or value is None or protocol_of(value) != OTHER:
        return value
    if hasattr(value, "_current_value"):
        return value._current_value()
    others = ("__cuda_array_interface__", "__dlpack__", "__cuda_stream__", "as_c_void_p")
    if hasattr(value, "__int__") and not any([hasattr(value, each) for each in others]):
        return int(value)
    return value


@cython.final
@cython.internal
cdef class NumberCodec(Codec):
    cdef Number number
    cdef object kind  # a subclass of int to load values as, or None
    cdef object last  # the last instance of it, cached under the GIL because they are slow to make

    def __init__(self, plan):
        self.number, self.kind = number_named(plan["code"]), class_in(plan)
        self.size, self.number.truncates = self.number.size, plan["truncates"]
        self.number_size, self.is_float = self.size, self.number.kind == FLOAT

    cdef int store(self, value, void *target, Keep *keep) except -1:
        return store_number(value, target, &self.number)

    cdef object load(self, const void *source, Struct parent):
        number = load_number(source, &self.number)
        if self.kind is None:
            return number
        if self.last == number:
            return self.last
        made = (<object>int).__new__(self.kind, number)
        if HAS_GIL:
            self.last = made
        return made


@cython.final
@cython.internal
cdef class EnumCodec(Codec):
    cdef Number number
    cdef object kind
    cdef dict members
    cdef object relatives  # the base class of other enums whose members are accepted, or ()
    cdef bint closed

    def __init__(self, plan):
        self.number, self.kind, self.closed = number_named(plan["code"]), class_in(plan), plan["closed"]
        self.size, self.members = self.number.size, immortal({int(each): each for each in self.kind})
        self.relatives = self.kind.__base__ if plan["takes_other_enums"] else ()

    cdef int store(self, value, void *target, Keep *keep) except -1:
        if type(value) is not self.kind and not PyLong_CheckExact(value) and not isinstance(value, self.relatives):
            if is_instance(value, "hip._runtime.enums", "Enum") or plain_number(value) is None:
                raise TypeError(f"expected a {self.kind.__name__} or an int, got {type_name(value)}")
        if self.closed and value not in self.members:
            raise ValueError(f"{value} is no member of {self.kind.__name__}")
        return store_number(value, target, &self.number)

    cdef object load(self, const void *source, Struct parent):
        number = load_number(source, &self.number)
        member = self.members.get(number)
        return self.kind(number) if member is None else member


@cython.final
@cython.internal
cdef class HandleCodec(Codec):
    cdef type kind
    cdef bint takes_int_protocol
    cdef bint loads_null

    def __init__(self, plan):
        self.size, self.kind = sizeof(void *), class_in(plan)
        self.takes_int_protocol, self.loads_null = plan["takes_int_protocol"], plan["loads_null"]

    cdef int store(self, value, void *target, Keep *keep) except -1:
        if self.takes_int_protocol:
            value = by_int_protocol(value)
        cdef void *address = handle_address(value, self.kind)
        memcpy(target, &address, sizeof(void *))
        return 0

    cdef object load(self, const void *source, Struct parent):
        cdef void *address = word_at(source)
        return wrap(self.kind, address, False) if address or self.loads_null else None


@cython.final
@cython.internal
cdef class StringCodec(Codec):
    cdef bint loads_as_bytes

    def __init__(self, plan):
        self.size, self.loads_as_bytes = sizeof(void *), plan["loads_as_bytes"]

    cdef int store(self, value, void *target, Keep *keep) except -1:
        cdef View view
        string_view(value, &view, keep)
        memcpy(target, &view.address, sizeof(void *))
        return 0

    cdef object load(self, const void *source, Struct parent):
        # Listing the owners allocates, which can let another thread set the field. The address is read after that.
        owners = None if parent is None else kept_within(parent)
        cdef const char *text = <const char *>word_at(source)
        if text == NULL:
            return None
        # A result is copied, because the library may free it.
        if parent is None:
            return <bytes>text if self.loads_as_bytes else CStr(<bytes>text)
        # A field is not read yet, because another member of a union may have left any bits in it.
        cdef CStr loaded = CStr.fromPtr(<void *>text)
        loaded._owner = owners
        return loaded


@cython.final
@cython.internal
cdef class CharsCodec(Codec):
    """A char array. It holds either NUL-terminated text, or bytes of a fixed length."""
    cdef bint text

    def __init__(self, plan):
        self.size, self.text = plan["length"], plan["text"]

    cdef int store(self, value, void *target, Keep *keep) except -1:
        cdef bytes data = value.encode() if isinstance(value, str) else bytes(memoryview(value))
        if self.text:
            data = text_of(alias(CStr, data))
            if len(data) >= self.size:
                raise ValueError(f"it holds at most {self.size - 1} bytes, got {len(data)}")
        elif len(data) != self.size:
            raise ValueError(f"it holds {self.size} bytes, got {len(data)}")
        memcpy(memset(target, 0, self.size), <const char *>data, len(data))
        return 0

    cdef object load(self, const void *source, Struct parent):
        return (<const char *>source)[:strnlen(<const char *>source, self.size) if self.text else self.size]


CODECS.update(number=NumberCodec, enum=EnumCodec, handle=HandleCodec, string=StringCodec, chars=CharsCodec)
