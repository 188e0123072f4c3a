# Parameters that take a Python argument.

@cython.internal
cdef class Param:
    cdef str name
    cdef int slot
    cdef bint nullable
    cdef object default
    cdef Step step
    cdef bint is_immutable_result  # a number or an enum's member, which is in the low word of its cell

    def __init__(self, plan, Symbol function):
        self.name, self.slot = sys.intern(plan["name"]), plan["slot"]
        self.nullable, self.default = plan["null"], plan["default"]
        self.step.slot = self.slot

    cdef int take(self, value, Frame *frame) except -1:
        """Converts the argument into its slot."""
        raise NotImplementedError

    cdef int omit(self, Frame *frame) except -1:
        """Fills the slot of an argument that was left out."""
        return self.take(self.default, frame)

    cdef object result(self, Frame *frame):
        raise NotImplementedError

    cdef int discard(self, Frame *frame) except -1:
        """Clears what a failed call wrote, because ROCm may leave junk in its outputs."""
        return 0


@cython.final
@cython.internal
cdef class IntegerParam(Param):
    cdef Number number

    def __init__(self, plan, Symbol function):
        super().__init__(plan, function)
        self.number = (<NumberCodec>make_codec(plan["value"])).number
        self.step.small_limit = min(self.number.high, <uint64_t>INT32_MAX)
        if self.number.size == 8:
            self.step.usual = USUAL_LONG

    cdef int take(self, value, Frame *frame) except -1:
        frame.slots[self.slot].u8 = integer_bits(value, &self.number)
        return 0


@cython.final
@cython.internal
cdef class ValueParam(Param):
    """A float, an enum, a handle or a string."""
    cdef Codec codec

    def __init__(self, plan, Symbol function):
        super().__init__(plan, function)
        self.codec = make_codec(plan["value"])
        if isinstance(self.codec, HandleCodec) and self.nullable:
            self.step.usual, self.step.item = USUAL_HANDLE, <PyObject *>(<HandleCodec>self.codec).kind
        elif isinstance(self.codec, EnumCodec) and not (<EnumCodec>self.codec).closed and self.codec.size >= 4:
            self.step.usual, self.step.item = USUAL_ENUM, <PyObject *>(<EnumCodec>self.codec).kind

    cdef int take(self, value, Frame *frame) except -1:
        self.codec.store(value, &frame.slots[self.slot], &frame.keep)
        if not self.nullable and frame.slots[self.slot].p == NULL:
            refuse_null()
        return 0


@cython.final
@cython.internal
cdef class StructParam(Param):
    """A struct that is passed by value. Its codec is a number's if the struct only wraps that number."""
    cdef Codec codec

    def __init__(self, plan, Symbol function):
        super().__init__(plan, function)
        self.codec = make_codec(plan["value"])

    cdef int take(self, value, Frame *frame) except -1:
        frame.sizes[self.slot] = UNKNOWN_SIZE
        if isinstance(self.codec, StructCodec):
            frame.slots[self.slot].p = (<StructCodec>self.codec).address(value, &frame.keep)
            require_live_fields(value)
            return 0
        frame.slots[self.slot].p = &frame.cells[self.slot]
        return self.codec.store(value, &frame.cells[self.slot], &frame.keep)


cdef enum:
    # A function that only looks an address up gets this for a freed array, and reports its own error. The array's old
    # address may by now belong to another allocation.
    DANGLING = 16


@cython.internal
cdef class PointerParam(Param):
    cdef PointerCodec codec
    cdef bint written
    cdef bint frees
    cdef bint is_kept  # a handle keeps the memory alive after the call
    cdef bint is_sized  # it has a bounds check
    cdef bint is_memory  # the library reads or writes through it
    cdef bint is_address  # the library only looks the address up
    cdef list types  # the codecs that a `void *` may point to, if another argument chooses its type
    cdef Node *which  # the index of the chosen one

    def __init__(self, plan, Symbol function):
        super().__init__(plan, function)
        self.codec, self.written, self.frees = make_codec(plan["value"]), plan["written"], plan["frees"]
        self.is_kept, self.is_sized = plan["kept"], plan["sized"]
        self.is_memory, self.is_address = plan["use"] == "memory", plan["use"] == "address"
        self.types = [make_codec(each) for each in plan["types"]]
        self.which = compile_expression(plan["which"], function)
        if type(self) is PointerParam and not self.codec.on_host and not self.is_kept:
            self.step.usual = USUAL_ARRAY
            if self.codec.item is None and self.which == NULL:
                self.step.usual = USUAL_BYTES if self.written else USUAL_SOURCE

    cdef inline Codec known_item(self, Frame *frame):
        """The codec of what the pointer points to; None if that is not known."""
        if self.which == NULL:
            return self.codec.item
        cdef int index = <int>evaluate(self.which, frame)
        return self.types[index] if index >= 0 else None

    cdef Codec item(self, Frame *frame):
        item = self.known_item(frame)
        if item is None:
            raise TypeError("its C type is not known for these arguments, so it must be given as a buffer")
        return item

    cdef int take(self, value, Frame *frame) except -1:
        cdef View view
        if self.written and self.codec.on_host:
            value = self.output_storage(value, frame)
        if self.is_kept:
            self.keep_view(value, &view, frame)
        else:
            self.codec.view(value, &view, &frame.keep)
        if self.written and view.read_only:
            raise ValueError("it is read-only, and the call writes to it")
        if self.codec.on_host:
            self.check_host_argument(value)
        if view.size <= 0:
            self.check_bare_address(value, &view)
        elif view.itemsize > 1 and (self.codec.item is not None or self.which != NULL and not self.codec.on_host):
            check_element_type(value, self.known_item(frame))
        frame.slots[self.slot].p, frame.sizes[self.slot] = view.address, view.size
        return 0

    cdef int keep_view(self, value, View *view, Frame *frame) except -1:
        cdef Holder holder = Holder()
        cdef Kept kept = Kept()
        holder.keep.for_call = True
        self.codec.view(value, view, &holder.keep)
        kept.value, kept.objects, kept.view = value, holder.taken(), view[0]
        frame.kept[self.slot] = <PyObject *>kept
        return hold(&frame.keep, kept)

    cdef bint is_filled_in_place(self, value) except -1:
        """Whether `value` is a handle or a null pointer that was given where a pointer to one is wanted."""
        cdef Handle handle = handle_behind(value) if isinstance(self.codec.item, HandleCodec) else None
        if handle is not None:
            if not self.frees:
                detach(handle, False)  # it is about to get a new value
                handle._signature = None
            handle_address(handle, (<HandleCodec>self.codec.item).kind)
            if self.frees and handle._ptr == NULL:
                refuse_null()
            return handle is value
        if not isinstance(self.codec.item, (HandleCodec, PointerCodec, StringCodec)):
            return False
        if type(value) is Pointer:
            return (<Pointer>value)._ptr == NULL
        return protocol_of(value) == CTYPES_VOID_POINTER and ctypes_word(value) == NULL

    cdef object output_storage(self, value, Frame *frame):
        """What the call should write to, given the argument for an output in host memory."""
        if isinstance(value, (list, tuple)):
            raise TypeError(f"the call writes to it, so it takes a buffer and not a {type_name(value)}")
        if self.is_filled_in_place(value):
            value = value.createRef() if isinstance(value, Pointer) else sys.modules["ctypes"].byref(value)
            hold(&frame.keep, value)
        # The cell remembers a handle's old value, which `discard` puts back.
        cdef Handle handle = handle_behind(value) if type(value) is Pointer else None
        frame.cells[self.slot] = Cell(0 if handle is None else <uintptr_t>handle._ptr, handle is not None)
        return value

    cdef int discard(self, Frame *frame) except -1:
        if self.written and self.codec.on_host and frame.cells[self.slot].high:
            memcpy(frame.slots[self.slot].p, &frame.cells[self.slot].low, sizeof(void *))
        return 0

    cdef int check_host_argument(self, value) except -1:
        if self.written:
            return 0
        if isinstance(self.codec.item, StructCodec):
            return require_live_fields(value)
        if isinstance(self.codec.item, (StringCodec, HandleCodec, PointerCodec)):
            if isinstance(value, (bytes, bytearray, CStr)):
                raise TypeError(f"expected a list, got {type_name(value)}")
        return 0

    cdef int check_bare_address(self, value, View *view) except -1:
        """For an argument with no known bytes. If it is certain to have none, its size becomes 0.

        The bounds check then refuses it, unless the call needs no bytes either."""
        cdef uintptr_t address = <uintptr_t>view.address
        if self.codec.takes_int_protocol:
            value = by_int_protocol(value)
        if isinstance(value, Pointer):
            if self.is_address and is_freed(value):
                view.address = <void *>DANGLING
            elif not self.is_sized and (self.is_memory or is_freed(value)):
                require_memory(value)
            if is_opaque_handle(value):
                view.size = 0
        elif protocol_of(value) == NUMPY_INTEGER and address < USUAL_NUMBERS_END and not is_mapped(address):
            # A zero that is too short to be the data, or that is written to, remains a null pointer.
            if address or not self.written and not self.codec.on_host:
                view.size = 0
        if address == 0:
            if not self.nullable and not PyLong_CheckExact(value):
                view.size = 0
        elif not is_in_address_space(address):
            view.size = 0
        elif self.codec.on_host and view.size and not is_host_data(address, self.written):
            view.size = 0
        return 0
