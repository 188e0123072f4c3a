# Parameters through which values come back. Given an argument they fill it; left out, they return a result.

cdef inline int point_at_cell(Frame *frame, int slot) noexcept:
    frame.cells[slot] = Cell(0, 0)
    frame.slots[slot].p, frame.sizes[slot] = &frame.cells[slot], -1
    return 0


@cython.internal
cdef class OutParam(PointerParam):
    """One value."""
    cdef Node *count

    def __init__(self, dict plan, resolve):
        super().__init__(plan, resolve)
        if "count" in plan:
            self.count = compile_extent(plan["count"], resolve)
        if type(self) is OutParam and self.which == NULL and isinstance(self.codec.item, NumberCodec):
            if (<NumberCodec>self.codec.item).kind is None:
                self.usual_result = &(<NumberCodec>self.codec.item).number

    cdef int take(self, value, Frame *frame) except -1:
        if value is None and self.count == NULL:
            return self.omit(frame)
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


@cython.final
@cython.internal
cdef class InOutParam(OutParam):
    """One value that goes in, and whose replacement is the result."""

    cdef int take(self, value, Frame *frame) except -1:
        OutParam.omit(self, frame)
        return self.codec.item.store(value, frame.slots[self.slot].p, &frame.keep)


@cython.final
@cython.internal
cdef class ListOutParam(OutParam):
    """`count` values: a list, a string, or bytes."""
    cdef str form
    cdef Node *filled

    def __init__(self, dict plan, resolve):
        super().__init__(plan, resolve)
        self.form, self.filled = plan["form"], compile_extent(plan.get("size", plan["count"]), resolve)

    cdef int take(self, value, Frame *frame) except -1:
        return self.omit(frame) if frame.counting else OutParam.take(self, value, frame)

    cdef int omit(self, Frame *frame) except -1:
        cdef double count = 0 if frame.counting else evaluate(self.count, frame)
        cdef Py_ssize_t size = self.item(frame).size
        # Room for one more, since a size that is no multiple of the element's must be safe too.
        frame.slots[self.slot].p = NULL if frame.counting else scratch(&frame.keep, (count + (count >= 0)) * size)
        if self.codec.plain and count == 0:
            frame.slots[self.slot].p = NULL  # which asks for the count alone
        frame.sizes[self.slot], frame.cells[self.slot].low = -1, <uint64_t>count
        return 0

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
    cdef int space  # -1 where it is no array

    def __init__(self, dict plan, resolve):
        super().__init__(plan, resolve)
        self.size = compile_extent(plan["size"], resolve)
        self.space = -1 if "space" not in plan else SPACES.get(plan["space"], UNKNOWN_SPACE)

    cdef object result(self, Frame *frame):
        cdef void *address = <void *>frame.cells[self.slot].low
        cdef double size = evaluate(self.size, frame)
        cdef Pointer made
        cdef Codec item
        if self.space < 0 and (item := (<PointerCodec>self.codec.item).item) is not None:
            return load_list(address, item, <Py_ssize_t>size if address else 0, None)
        if address == NULL:
            return None
        if self.space < 0:
            made = Pointer.__new__(Pointer)
        else:
            made = DeviceArray.__new__(DeviceArray)
            (<NDBuffer>made)._space = self.space
        made._ptr, made._size = address, <Py_ssize_t>size if 0 <= size < 9e18 else -1
        return made
