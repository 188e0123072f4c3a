# Parameters through which values come back. An argument that is given is filled, and one that is left out is returned.

@cython.internal
cdef class OutParam(PointerParam):
    """One value."""
    cdef Node *count
    cdef bint on_failure  # the API defines the value even if the call fails

    def __init__(self, plan, Symbol function):
        super().__init__(plan, function)
        self.on_failure = plan["on_failure"]
        if type(self) in (OutParam, MemoryOutParam) and self.which == NULL:
            if self.codec.item.size <= <Py_ssize_t>sizeof(Cell):
                self.step.usual = USUAL_RESULT
        if type(self) is OutParam and self.which == NULL:
            self.is_immutable_result = isinstance(self.codec.item, (NumberCodec, EnumCodec))

    cdef int take(self, value, Frame *frame) except -1:
        if value is None and self.count == NULL:
            point_at_cell(frame, self.slot)
            return 0 if self.known_item(frame) is None else self.omit(frame)
        return PointerParam.take(self, value, frame)

    cdef int omit(self, Frame *frame) except -1:
        point_at_cell(frame, self.slot)
        if self.which == NULL and self.codec.item.size <= <Py_ssize_t>sizeof(Cell):
            return 0
        cdef Py_ssize_t size = max(self.item(frame).size, <Py_ssize_t>sizeof(Cell))
        if size <= <Py_ssize_t>sizeof(frame.result_room[0]) and self.slot < RESULT_ROOMS:
            frame.slots[self.slot].p = memset(frame.result_room[self.slot], 0, size)
        else:
            frame.slots[self.slot].p = scratch(&frame.keep, size)
        return 0

    cdef object result(self, Frame *frame):
        if self.which == NULL:
            return self.codec.item.load(frame.slots[self.slot].p, None)
        return self.item(frame).load(frame.slots[self.slot].p, None)

    cdef bint is_returned(self, Frame *frame) noexcept:
        return frame.given[self.slot] == NULL

    cdef Py_ssize_t stored_bytes(self, Frame *frame) except -1:
        return self.item(frame).size

    cdef int discard(self, Frame *frame) except -1:
        if self.on_failure or frame.given[self.slot] == <PyObject *>None or frame.slots[self.slot].p == NULL:
            return 0
        if not self.is_returned(frame):
            return PointerParam.discard(self, frame)
        memset(frame.slots[self.slot].p, 0, self.stored_bytes(frame))
        return 0


@cython.final
@cython.internal
cdef class InOutParam(OutParam):
    """One value that goes in, and whose replacement is returned."""

    cdef int take(self, value, Frame *frame) except -1:
        OutParam.omit(self, frame)
        return self.codec.item.store(value, frame.slots[self.slot].p, &frame.keep)

    cdef int omit(self, Frame *frame) except -1:
        return self.take(self.default, frame)

    cdef bint is_returned(self, Frame *frame) noexcept:
        return True


@cython.final
@cython.internal
cdef class LaterOutParam(OutParam):
    """A handle that the library may write after the call has returned, as RCCL does at the end of a group.

    The library writes straight into the handle object, which the registry keeps until the handle is destroyed."""
    cdef Node *expected  # whether a handle that is still null will get a value

    def __init__(self, plan, Symbol function):
        super().__init__(plan, function)
        self.expected = compile_expression(plan["expected"], function)

    cdef int omit(self, Frame *frame) except -1:
        cdef Handle handle = wrap((<HandleCodec>self.codec.item).kind, NULL, False)
        frame.slots[self.slot].p, frame.sizes[self.slot] = &handle._ptr, UNKNOWN_SIZE
        frame.kept[self.slot] = <PyObject *>handle
        lifetimes.hold(FILLED_LATER, <uintptr_t>&handle._ptr, "handle", handle)
        return hold(&frame.keep, handle)

    cdef object result(self, Frame *frame):
        cdef Handle handle = <Handle>frame.kept[self.slot]
        return handle if handle is not None and (handle._ptr or evaluate(self.expected, frame)) else None

    cdef int discard(self, Frame *frame) except -1:
        lifetimes.release(FILLED_LATER, <uintptr_t>frame.slots[self.slot].p)
        frame.kept[self.slot] = <PyObject *>None
        return 0


cdef str FILLED_LATER = "filled later"  # the registry's table of such handles, by the address that the library has


@cython.final
@cython.internal
cdef class ListOutParam(OutParam):
    """`count` values, as a list, a string or bytes. The parameter's cell holds the count."""
    cdef str form
    cdef Node *filled
    cdef bint null_if_empty

    def __init__(self, plan, Symbol function):
        super().__init__(plan, function)
        self.form, self.null_if_empty = plan["form"], plan["null_if_empty"]
        self.count = compile_expression(plan["count"], function)
        self.filled = compile_expression(plan["size"], function) or self.count

    cdef int take(self, value, Frame *frame) except -1:
        return self.omit(frame) if frame.counting else OutParam.take(self, value, frame)

    cdef int omit(self, Frame *frame) except -1:
        cdef double count = 0 if frame.counting else evaluate(self.count, frame)
        cdef Py_ssize_t size = self.item(frame).size
        if count < 0:
            raise ValueError("its size is negative")
        if frame.counting or count == 0 and self.null_if_empty:
            frame.slots[self.slot].p = NULL  # the library then gives only the count
        else:
            # There is room for one more element, in case the library is given a size in bytes that splits one.
            frame.slots[self.slot].p = scratch(&frame.keep, (count + 1) * size)
        frame.sizes[self.slot], frame.cells[self.slot] = UNKNOWN_SIZE, Cell(<uint64_t>count, 0)
        return 0

    cdef Py_ssize_t stored_bytes(self, Frame *frame) except -1:
        return frame.cells[self.slot].low * self.item(frame).size

    cdef object result(self, Frame *frame):
        cdef const char *data = <const char *>frame.slots[self.slot].p
        cdef Py_ssize_t count = frame.cells[self.slot].low
        if self.form == "text":
            return CStr(data[:strnlen(data, count)])
        if self.form == "bytes":
            return data[:count]
        count = <Py_ssize_t>min(<double>count, max(evaluate(self.filled, frame), 0.0))
        items = load_list(data, self.item(frame), count, None)
        return items[0] if self.form == "list unless one" and count == 1 else items


@cython.final
@cython.internal
cdef class MemoryOutParam(OutParam):
    """The address of `size` bytes, or of `size` values in the library's own memory."""
    cdef Node *size
    cdef bint is_array
    cdef Space space

    def __init__(self, plan, Symbol function):
        super().__init__(plan, function)
        self.size = compile_expression(plan["size"], function)
        self.is_array, self.space = plan["space"] != "", SPACES.get(plan["space"], UNKNOWN_SPACE)

    cdef object result(self, Frame *frame):
        cdef void *address = <void *>frame.cells[self.slot].low
        cdef double size = evaluate(self.size, frame)
        cdef Pointer made
        cdef Codec item
        if not self.is_array and (item := (<PointerCodec>self.codec.item).item) is not None:
            return load_list(address, item, <Py_ssize_t>size if address else 0, None)
        if address == NULL:
            return None
        if self.is_array:
            made = DeviceArray.__new__(DeviceArray)
            (<NDBuffer>made)._space = self.space
        else:
            made = Pointer.__new__(Pointer)
        made._ptr, made._size = address, <Py_ssize_t>size if 0 <= size < 9e18 else UNKNOWN_SIZE
        return made
