# The codecs of structs, arrays and pointers.

cdef int list_view(values, Codec item, View *view, Keep *keep) except -1:
    """Converts a Python list to a C array."""
    cdef tuple items = frozen(values)  # a copy, since another thread may change the list during the call
    cdef Py_ssize_t index
    hold(keep, items)
    view[0] = View(scratch(keep, len(items) * item.size), len(items) * item.size, item.size, False, False)
    for index in range(len(items)):
        try:
            item.store(items[index], <char *>view.address + index * item.size, keep)
            if items[index] is None and isinstance(item, StringCodec):
                raise TypeError("expected str or bytes, got None")
        except REFUSALS as error:
            raise locate(error, f"element {index}")
    return 0


cdef list load_list(const void *source, Codec item, Py_ssize_t length, Struct parent):
    cdef Py_ssize_t index
    loaded = []
    for index in range(length):
        loaded.append(item.load(<const char *>source + index * item.size, parent))
    return loaded


@cython.final
@cython.internal
cdef class StructCodec(Codec):
    cdef type kind
    cdef Layout layout

    def __init__(self, plan):
        self.kind = class_in(plan)
        self.layout = layout_of(self.kind)
        self.size = self.layout.size
        if self.layout.is_complex:
            self.number_size, self.is_float = self.size // 2, True

    cdef object from_values(self, value):
        """Makes the struct from a tuple, or from a number as in `dim3(n)`. Any other value is returned unchanged."""
        if isinstance(value, (tuple, list)):
            return self.kind(*frozen(value))
        number = plain_number(value) if self.layout.is_complex or self.layout.defaults else None
        if number is None:
            return value
        if isinstance(number, int) and number >= LOWEST_DEVICE_ADDRESS and can_hold_value(number, 4):
            return value
        return self.kind(number.real, number.imag) if self.layout.is_complex else self.kind(number)

    cdef void *address(self, value, Keep *keep) except NULL:
        """The address of an aligned struct with this value."""
        cdef View view
        if type(value) is not self.kind:
            value = self.from_values(value)
            hold(keep, value)
            if isinstance(value, int) and not can_hold_value(value, 1):
                raise TypeError(f"expected a {self.kind.__name__}, got the number {value}")
        struct_view(value, self.kind, &view, keep)
        require_readable(value, &view)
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
        cdef void *source = self.address(value, keep)
        # Another thread may set a pointer field meanwhile. A snapshot keeps alive just what its own bytes point to.
        if isinstance(value, Struct) and not self.layout.portable:
            value = snapshot_of(value)
            source = self.address(value, keep)
        memmove(target, source, self.size)
        return 0

    cdef object load(self, const void *source, Struct parent):
        if parent is None:
            return copy_struct(self.kind, self.layout, source)
        return part_of(parent, self.kind, <void *>source, self.size)


@cython.final
@cython.internal
cdef class ArrayCodec(Codec):
    cdef Codec item
    cdef Py_ssize_t length

    def __init__(self, plan):
        self.item, self.length = make_codec(plan["item"]), plan["length"]
        self.size = self.item.size * self.length

    cdef int store(self, value, void *target, Keep *keep) except -1:
        cdef View view
        if len(value) != self.length:
            raise ValueError(f"it holds {self.length} elements, got {len(value)}")
        list_view(value, self.item, &view, keep)
        if view.size != self.size:
            raise ValueError(f"it holds {self.length} elements, and the list changed its length while it was read")
        memcpy(target, view.address, self.size)
        return 0

    cdef object load(self, const void *source, Struct parent):
        return load_list(source, self.item, self.length, parent)


@cython.final
@cython.internal
cdef class PointerCodec(Codec):
    cdef Codec item  # None for `void *`
    cdef bint on_host  # the CPU reads it, so a list is accepted and device memory is not
    cdef bint takes_int_protocol
    cdef bint loads_as_int
    cdef bint loads_as_list
    cdef type kind  # a class to load the address as, or None

    def __cinit__(self):
        self.size = sizeof(void *)

    def __init__(self, plan):
        self.item, self.on_host, self.kind = make_codec(plan["item"]), plan["host"], class_in(plan)
        self.takes_int_protocol = plan["takes_int_protocol"]
        self.loads_as_int, self.loads_as_list = plan["loads_as_int"], plan["loads_as_list"]

    cdef inline int view(self, value, View *view, Keep *keep) except -1:
        if self.takes_int_protocol:
            value = by_int_protocol(value)
        return self.host_view(value, view, keep) if self.on_host else view_of(value, view, keep)

    cdef int host_view(self, value, View *view, Keep *keep) except -1:
        if self.item is None:
            return host_view_of(value, view, keep)
        if isinstance(value, (list, tuple)):
            list_view(value, self.item, view, keep)
        elif isinstance(self.item, StructCodec):
            struct_view(value, (<StructCodec>self.item).kind, view, keep)
        else:
            host_view_of(value, view, keep)
            if view.itemsize > 1 and view.itemsize != self.item.size:
                raise TypeError(f"expected elements of {self.item.size} bytes, got elements of {view.itemsize}")
        # Several of ROCm's functions reject an empty array unless it is a null pointer.
        if view.size == 0 and not isinstance(value, Pointer):
            view.address = NULL
        return 0

    cdef int store(self, value, void *target, Keep *keep) except -1:
        cdef View view
        self.view(value, &view, keep)
        if view.size == 0:
            require_memory(value)
        memcpy(target, &view.address, sizeof(void *))
        return 0

    cdef object load(self, const void *source, Struct parent):
        cdef void *address = word_at(source)
        cdef Kept kept = kept_at(parent, <void *>source) if parent is not None else None
        cdef bint to_struct = isinstance(self.item, StructCodec)
        if kept is not None and isinstance(kept.value, Deferred):
            return (<Deferred>kept.value).values
        if self.kind is not None:
            return wrap(self.kind, address, False)
        if self.loads_as_int:
            return <uintptr_t>address
        if address == NULL and (parent is None or to_struct):
            return [] if self.loads_as_list else None
        cdef Pointer loaded = wrap((<StructCodec>self.item).kind if to_struct else Pointer, address, False)
        if kept is None:
            return loaded
        loaded._size, loaded._read_only, loaded._owner = kept.view.size, kept.view.read_only, kept
        if isinstance(kept.value, Pointer):
            loaded._origin = origin_of(kept.value)
        if isinstance(kept.value, Struct) and to_struct:
            loaded._owner = root_of(kept.value)  # that struct keeps alive what is assigned through this view
        if self.loads_as_list and isinstance(kept.value, (list, tuple)):
            return load_list(address, self.item, kept.view.size // self.item.size, loaded)
        return loaded


CODECS.update(struct=StructCodec, array=ArrayCodec, pointer=PointerCodec, callback=PointerCodec)
