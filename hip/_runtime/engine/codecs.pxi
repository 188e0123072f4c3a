# A codec carries the values of one C type to and from memory: an argument, a result, a field or a list's element.

@cython.internal
cdef class Codec:
    cdef Py_ssize_t size

    cdef int store(self, value, void *target, Keep *keep) except -1:
        raise NotImplementedError

    cdef object load(self, const void *source, Struct parent):
        """`parent` is the struct that holds `source`; without one, the memory is about to go."""
        raise NotImplementedError


@cython.final
@cython.internal
cdef class NumberCodec(Codec):
    cdef Number number
    cdef object kind  # a subclass of int to load it as, if any
    cdef object last  # of that class, which is slow to make

    def __init__(self, dict plan):
        self.number, self.kind = number_in(plan), find_type(plan) if "name" in plan else None
        self.size = self.number.size

    cdef int store(self, value, void *target, Keep *keep) except -1:
        return store_number(value, target, &self.number)

    cdef object load(self, const void *source, Struct parent):
        number = load_number(source, &self.number)
        if self.kind is None:
            return number
        if self.last != number:
            self.last = (<object>int).__new__(self.kind, number)
        return self.last


cdef inline bint is_just_a_number(value) except -1:
    """Whether `int()` is all that makes an address of it, as of a float or of another package's handle."""
    if PyLong_CheckExact(value) or isinstance(value, Pointer) or value is None or source_of(value) != OTHER:
        return False
    protocols = ("__cuda_array_interface__", "__dlpack__", "__cuda_stream__", "as_c_void_p")
    return hasattr(value, "__int__") and not any([hasattr(value, each) for each in protocols])


cdef object find_type(dict plan):
    __import__(plan["module"])
    return getattr(sys.modules[plan["module"]], plan["name"])


@cython.final
@cython.internal
cdef class EnumCodec(Codec):
    cdef Number number
    cdef object kind
    cdef dict members
    cdef object relatives  # other enums whose members it takes
    cdef bint closed

    def __init__(self, dict plan):
        self.number, self.kind = number_named(plan["code"]), find_type(plan)
        self.size, self.members = self.number.size, {int(each): each for each in self.kind}
        self.relatives = self.kind.__base__ if plan.get("plain") else ()
        self.closed = plan.get("closed", False)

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
    cdef bint plain  # a null one loads as a handle too

    def __init__(self, dict plan):
        self.size, self.kind, self.plain = sizeof(void *), find_type(plan), plan.get("plain", False)

    cdef int store(self, value, void *target, Keep *keep) except -1:
        cdef void *address = handle_address(int(value) if self.plain and is_just_a_number(value) else value, self.kind)
        memcpy(target, &address, sizeof(void *))
        return 0

    cdef object load(self, const void *source, Struct parent):
        cdef void *address = word_at(source)
        return wrap(self.kind, address, False) if address or self.plain else None


cdef inline void *word_at(const void *source) noexcept:
    return <void *>read_bits(source, UNSIGNED, sizeof(void *))


@cython.final
@cython.internal
cdef class StructCodec(Codec):
    cdef type kind
    cdef Layout layout

    def __init__(self, dict plan):
        self.kind = find_type(plan)
        self.layout = layout_of(self.kind)
        self.size = self.layout.size

    cdef object from_values(self, value):
        """The struct that a tuple or a number stands for; any other value stays as it is."""
        if isinstance(value, (tuple, list)):
            return self.kind(*value)
        if (self.layout.is_complex or self.layout.defaults) and (number := plain_number(value)) is not None:
            if not self.layout.is_complex:
                # As dim3(n), unless it is the address of one.
                is_far = isinstance(number, int) and number >> 32 and is_address(number, False)
                return value if is_far else self.kind(number)
            if not (isinstance(number, int) and is_address(number, True)):
                return self.kind(number.real, number.imag)
        return value

    cdef void *address(self, value, Keep *keep) except NULL:
        cdef View view
        if type(value) is not self.kind:
            value = self.from_values(value)
            hold(keep, value)
            if isinstance(value, int) and not is_address(value, True):
                raise TypeError(f"expected a {self.kind.__name__}, got the number {value}")
        struct_view(value, self.kind, &view, keep)
        if view.address == NULL:
            raise TypeError(f"expected a {self.kind.__name__}, got {'None' if value is None else 'a NULL pointer'}")
        if 0 <= view.size < self.size:
            raise ValueError(f"a {self.kind.__name__} takes {self.size} bytes, and the buffer has {view.size}")
        if <uintptr_t>view.address % self.layout.align:
            value = new_struct(self.kind, view.address)
            hold(keep, value)
            return (<Struct>value)._ptr
        return view.address

    cdef int store(self, value, void *target, Keep *keep) except -1:
        memmove(target, self.address(value, keep), self.size)
        return 0

    cdef object load(self, const void *source, Struct parent):
        if parent is None:
            return copy_struct(self.kind, self.layout, source)
        return part_of(parent, self.kind, <void *>source, self.size)


@cython.final
@cython.internal
cdef class StringCodec(Codec):
    cdef bint plain  # it loads as bytes

    def __init__(self, dict plan):
        self.size, self.plain = sizeof(void *), plan.get("plain", False)

    cdef int store(self, value, void *target, Keep *keep) except -1:
        cdef View view
        string_view(value, &view, keep)
        memcpy(target, &view.address, sizeof(void *))
        return 0

    cdef object load(self, const void *source, Struct parent):
        cdef const char *text = <const char *>word_at(source)
        if text == NULL:
            return None
        if self.plain and parent is None:
            return <bytes>text
        # A result is copied, since the library may free it. A union's other members may leave any address here.
        if parent is None:
            return CStr(<bytes>text)
        cdef CStr loaded = CStr.fromPtr(<void *>text)
        loaded._owner = kept_within(parent)
        return loaded


@cython.final
@cython.internal
cdef class PointerCodec(Codec):
    cdef Codec item  # None for void
    cdef bint on_host  # the CPU reads it, so a list will do and a device's memory will not
    cdef bint plain  # it loads as an int, or as the list of structs that it was given,
    cdef type kind  # or as this class if there is one

    def __init__(self, dict plan):
        self.size, self.on_host = sizeof(void *), plan.get("host", False)
        self.item = make_codec(plan["item"]) if "item" in plan else None
        self.plain, self.kind = plan.get("plain", False), find_type(plan) if "name" in plan else None

    cdef inline int view(self, value, View *view, Keep *keep) except -1:
        if self.plain and is_just_a_number(value):
            value = int(value)
        return self.host_view(value, view, keep) if self.on_host else view_of(value, view, keep)

    cdef int host_view(self, value, View *view, Keep *keep) except -1:
        if self.item is not None and isinstance(value, (list, tuple)):
            return list_view(value, self.item, view, keep)
        if isinstance(self.item, StructCodec):
            return struct_view(value, (<StructCodec>self.item).kind, view, keep)
        host_view_of(value, view, keep)
        if self.item is not None and view.itemsize > 1 and view.itemsize != self.item.size:
            raise TypeError(f"expected elements of {self.item.size} bytes, got elements of {view.itemsize}")
        return 0

    cdef int store(self, value, void *target, Keep *keep) except -1:
        cdef View view
        self.view(value, &view, keep)
        memcpy(target, &view.address, sizeof(void *))
        return 0

    cdef object load(self, const void *source, Struct parent):
        cdef void *address = word_at(source)
        cdef Kept kept = kept_at(parent, <void *>source) if parent is not None else None
        if kept is not None and isinstance(kept.value, PendingArguments):
            return (<PendingArguments>kept.value).values
        if self.plain and not isinstance(self.item, StructCodec):
            return <uintptr_t>address if self.kind is None else wrap(self.kind, address, False)
        if address == NULL and (parent is None or isinstance(self.item, StructCodec)):
            return [] if self.plain else None
        cdef Pointer loaded = wrap(
            (<StructCodec>self.item).kind if isinstance(self.item, StructCodec) else Pointer, address, False
        )
        if kept is not None:
            loaded._size, loaded._read_only, loaded._owner = kept.view.size, kept.view.read_only, kept
            if isinstance(kept.value, Struct) and isinstance(loaded, Struct):
                loaded._owner = root_of(kept.value)  # which keeps what is assigned through this view
            if self.plain and isinstance(kept.value, (list, tuple)):
                return load_list(address, self.item, kept.view.size // self.item.size, loaded)
        return loaded


@cython.final
@cython.internal
cdef class CharsCodec(Codec):
    """A char array: text that ends at its NUL, or bytes of which every one counts."""
    cdef bint text

    def __init__(self, dict plan):
        self.size, self.text = plan["length"], plan.get("text", False)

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


@cython.final
@cython.internal
cdef class ArrayCodec(Codec):
    cdef Codec item
    cdef Py_ssize_t length

    def __init__(self, dict plan):
        self.item, self.length = make_codec(plan["item"]), plan["length"]
        self.size = self.item.size * self.length

    cdef int store(self, value, void *target, Keep *keep) except -1:
        cdef View view
        if len(value) != self.length:
            raise ValueError(f"it holds {self.length} elements, got {len(value)}")
        list_view(value, self.item, &view, keep)
        memcpy(target, view.address, self.size)
        return 0

    cdef object load(self, const void *source, Struct parent):
        return load_list(source, self.item, self.length, parent)


cdef dict CODECS = {
    "number": NumberCodec,
    "enum": EnumCodec,
    "handle": HandleCodec,
    "struct": StructCodec,
    "string": StringCodec,
    "pointer": PointerCodec,
    "callback": PointerCodec,
    "chars": CharsCodec,
    "array": ArrayCodec,
}


cdef Codec make_codec(dict plan):
    return CODECS[plan["kind"]](plan)


def load_value(dict plan, const unsigned char[::1] data):
    """The Python value of the C value in `data`."""
    cdef Codec codec = make_codec(plan)
    if len(data) < codec.size:
        raise ValueError(f"the value takes {codec.size} bytes, got {len(data)}")
    return codec.load(&data[0], None)
