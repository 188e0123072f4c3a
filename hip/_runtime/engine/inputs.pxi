# Parameters whose values go in.

@cython.internal
cdef class Param:
    cdef str name
    cdef int slot
    cdef bint nullable
    cdef object default
    # The usual arguments, which need no conversion: ints below `usual_limit`, or handles of `usual_class`.
    cdef uint64_t usual_limit
    cdef PyTypeObject *usual_class
    cdef const Number *usual_result  # for a result that is a plain number, which needs no codec

    def __init__(self, dict plan, resolve):
        self.name, self.slot, self.nullable = sys.intern(plan["name"]), plan["slot"], plan.get("null", True)
        self.default = plan.get("default")

    cdef int take(self, value, Frame *frame) except -1:
        raise NotImplementedError

    cdef int omit(self, Frame *frame) except -1:
        return self.take(self.default, frame)

    cdef object result(self, Frame *frame):
        raise NotImplementedError


@cython.final
@cython.internal
cdef class IntegerParam(Param):
    cdef Number number

    def __init__(self, dict plan, resolve):
        super().__init__(plan, resolve)
        self.number = number_in(plan["value"])
        self.usual_limit = self.number.high

    cdef int take(self, value, Frame *frame) except -1:
        frame.slots[self.slot].u8 = integer_bits(value, &self.number)
        return 0


@cython.final
@cython.internal
cdef class ValueParam(Param):
    """A float, an enum, a handle or a string."""
    cdef Codec codec

    def __init__(self, dict plan, resolve):
        super().__init__(plan, resolve)
        self.codec = make_codec(plan["value"])
        if isinstance(self.codec, HandleCodec) and self.nullable:
            self.usual_class = <PyTypeObject *>(<HandleCodec>self.codec).kind

    cdef int take(self, value, Frame *frame) except -1:
        self.codec.store(value, &frame.slots[self.slot], &frame.keep)
        if not self.nullable and frame.slots[self.slot].p == NULL:
            refuse_size(1, 0, True, "")
        return 0


@cython.final
@cython.internal
cdef class StructParam(Param):
    """A struct by value; with a number's codec, one that wraps just that number."""
    cdef Codec codec

    def __init__(self, dict plan, resolve):
        super().__init__(plan, resolve)
        self.codec = make_codec(plan["value"])

    cdef int take(self, value, Frame *frame) except -1:
        frame.sizes[self.slot] = -1
        if isinstance(self.codec, StructCodec):
            frame.slots[self.slot].p = (<StructCodec>self.codec).address(value, &frame.keep)
            return 0
        frame.slots[self.slot].p = &frame.cells[self.slot]
        return self.codec.store(value, &frame.cells[self.slot], &frame.keep)


@cython.internal
cdef class PointerParam(Param):
    cdef PointerCodec codec
    cdef bint written
    cdef bint frees
    cdef list types  # for a `void *` whose type another argument gives: the codecs,
    cdef Node *which  # and the index of this call's

    def __init__(self, dict plan, resolve):
        super().__init__(plan, resolve)
        self.codec, self.written = PointerCodec(plan["value"]), plan.get("written", False)
        self.frees = plan.get("frees", False)
        if "types" in plan:
            self.types = [make_codec(each) for each in plan["types"]]
            self.which = compile_extent(plan["which"], resolve)

    cdef Codec item(self, Frame *frame):
        if self.which == NULL:
            return self.codec.item
        cdef int index = <int>evaluate(self.which, frame)
        if index < 0:
            raise TypeError("its C type is not known for these arguments, so it must be given as a buffer")
        return self.types[index]

    cdef bint stands_for_its_own_word(self, value) except -1:
        """A handle, or a null pointer, given where a pointer to one is wanted."""
        cdef Handle handle = handle_behind(value) if isinstance(self.codec.item, HandleCodec) else None
        if handle is not None:
            if not self.frees:
                handle._destroyed = False  # it is about to be filled anew
            handle_address(handle, (<HandleCodec>self.codec.item).kind)
            if self.frees and handle._ptr == NULL:
                refuse_size(1, 0, True, "")
            return handle is value
        if not isinstance(self.codec.item, (HandleCodec, PointerCodec, StringCodec)):
            return False
        if type(value) is Pointer:
            return (<Pointer>value)._ptr == NULL
        return source_of(value) == CTYPES_VOID_POINTER and ctypes_word(value) == NULL

    cdef int take(self, value, Frame *frame) except -1:
        cdef View view
        if self.written and self.codec.on_host and self.stands_for_its_own_word(value):
            value = value.createRef() if isinstance(value, Pointer) else sys.modules["ctypes"].byref(value)
            hold(&frame.keep, value)
        self.codec.view(value, &view, &frame.keep)
        if self.written:
            if view.read_only:
                raise ValueError("it is read-only, and the call writes to it")
            if self.codec.on_host and isinstance(value, (list, tuple)):
                raise TypeError(f"the call writes to it, so it takes a buffer and not a {type_name(value)}")
        elif self.codec.on_host and isinstance(self.codec.item, (StringCodec, HandleCodec, PointerCodec)):
            if isinstance(value, (bytes, bytearray, CStr)):
                raise TypeError(f"expected a list, got {type_name(value)}")
        if view.address == NULL and not self.nullable and not PyLong_CheckExact(value):
            view.size = 0
        elif view.size < 0 and not self.codec.plain and is_opaque(value):
            view.size = 0
        frame.slots[self.slot].p, frame.sizes[self.slot] = view.address, view.size
        return 0


@cython.final
@cython.internal
cdef class ScalarParam(PointerParam):
    """A pointer to one number, which may be given as the number."""
    cdef Node *on_device  # whether the library now wants it in a device's memory; NULL if it never does
    cdef object suited  # the dtype or ctypes class that was last found to suit
    cdef Codec suited_to

    def __init__(self, dict plan, resolve):
        super().__init__(plan, resolve)
        if "on_device" in plan:
            self.on_device = compile_extent(plan["on_device"], resolve)

    cdef bint is_number(self, value) except -1:
        if isinstance(value, (float, complex)):
            return True
        if isinstance(value, Pointer) or value is None:
            return False
        if isinstance(value, int):
            return self.codec.plain or not is_address(value, self.on_device != NULL)
        cdef Source source = source_of(value)
        if source == NUMBER_ADDRESS:
            return self.is_number(int(value))
        return source == BUFFER and is_instance(value, "numpy", "generic")

    cdef int take(self, value, Frame *frame) except -1:
        cdef View view
        cdef PyObject *element
        if Py_TYPE(value) == ndarray or source_of(value) == CTYPES_SCALAR:
            view_of(value, &view, &frame.keep)
            frame.slots[self.slot].p, frame.sizes[self.slot] = view.address, view.size
            element = (<ArrayHead *><void *>value).dtype if Py_TYPE(value) == ndarray else <PyObject *>Py_TYPE(value)
            if element != <PyObject *>self.suited or self.wanted(frame) is not self.suited_to:
                check_element(value, self.wanted(frame))
                self.suited, self.suited_to = <object>element, self.wanted(frame)
            return 0
        if not self.is_number(value):
            if source_of(value) == BUFFER and not isinstance(value, Pointer):
                check_element(value, self.wanted(frame))
            return PointerParam.take(self, value, frame)
        if self.on_device != NULL and evaluate(self.on_device, frame):
            raise TypeError("the handle is in device pointer mode, so it takes a device array and not a number")
        frame.slots[self.slot].p, frame.sizes[self.slot] = &frame.cells[self.slot], -1
        return self.item(frame).store(value, &frame.cells[self.slot], &frame.keep)

    cdef inline Codec wanted(self, Frame *frame):
        """None where the type is not known, or is an attribute's, for which any integer will do."""
        if self.which == NULL:
            return self.codec.item
        cdef int index = <int>evaluate(self.which, frame) if self.on_device != NULL else -1
        return self.types[index] if index >= 0 else None


cdef int check_element(value, Codec wanted) except -1:
    """A double or an int where a float belongs is long enough, and wrong. Raw bytes may be anything."""
    if wanted is None:
        return 0
    given = memoryview(value)
    cdef int kind = kind_of_code(given.format[len(given.format) - 1])
    cdef bint is_complex = isinstance(wanted, StructCodec) and (<StructCodec>wanted).layout.is_complex
    cdef bint is_real = isinstance(wanted, NumberCodec) and (<NumberCodec>wanted).number.kind == FLOAT
    if given.itemsize > wanted.size or is_real and kind == FLOAT and given.itemsize < wanted.size:
        raise TypeError(f"expected a number of {wanted.size} bytes, got one of {given.itemsize}")
    if (is_real or is_complex) and kind in (SIGNED, UNSIGNED) and given.itemsize >= 4:
        raise TypeError("expected a floating-point number, got memory that holds an integer")
    return 0


@cython.final
@cython.internal
cdef class KernelArgumentsParam(Param):
    cdef int function_slot
    cdef int other_slot  # of the other way to give arguments; -1 if the function has just this one
    cdef bint as_extra

    def __init__(self, dict plan, resolve):
        super().__init__(plan, resolve)
        self.function_slot, self.as_extra = plan["function_slot"], plan["as_extra"]
        self.other_slot = plan.get("other_slot", -1)

    cdef Signature signature(self, Frame *frame):
        return signature_of(<object>frame.given[self.function_slot], frame.slots[self.function_slot].p)

    cdef int take(self, value, Frame *frame) except -1:
        cdef View view
        frame.sizes[self.slot] = -1
        if value is None:
            frame.slots[self.slot].p = NULL
            if self.other_slot >= 0 and frame.given[self.other_slot] not in (NULL, <PyObject *>None):
                return 0
            # A library would read the arguments through the NULL.
            if not self.as_extra and self.signature(frame).count > 0:
                raise TypeError(f"the kernel takes {self.signature(frame).count} arguments, got none")
            return 0
        if isinstance(value, list):
            value = tuple(value)
            hold(&frame.keep, value)
        if isinstance(value, tuple):
            frame.slots[self.slot].p = pack_arguments(
                value if type(value) is tuple else tuple(value), self.signature(frame), self.as_extra,
                <char *>frame.kernel_room[self.as_extra], KERNEL_CELLS * sizeof(Cell), &frame.keep,
            )
            return 0
        host_view_of(value, &view, &frame.keep)
        if not self.as_extra and 0 <= view.size < self.signature(frame).count * <Py_ssize_t>sizeof(void *):
            raise TypeError(f"the kernel takes {self.signature(frame).count} arguments, got {view.size // 8} pointers")
        frame.slots[self.slot].p = view.address
        return 0
