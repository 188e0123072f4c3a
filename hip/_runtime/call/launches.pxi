# The `kernelParams` and `extra` parameters of a launch.

@cython.final
@cython.internal
cdef class KernelArgumentsParam(Param):
    cdef int function_slot
    cdef int other_slot  # of the other way to give the arguments; -1 if the function has only this one
    cdef bint as_extra
    cdef bint is_ignored  # ROCm does not read this parameter, so a tuple is passed through the other

    def __init__(self, plan, Symbol function):
        super().__init__(plan, function)
        self.function_slot, self.other_slot = plan["function_slot"], plan["other_slot"]
        self.as_extra, self.is_ignored = plan["as_extra"], plan["ignored"]
        self.step.function_slot = self.function_slot
        self.step.other_slot = self.slot if self.other_slot < 0 else self.other_slot
        if not self.is_ignored:
            self.step.usual = USUAL_EXTRA if self.as_extra else USUAL_KERNEL_PARAMS
        if self.as_extra:
            self.step.small_limit = 1  # CUDA Python's programs pass 0 for no `extra`

    cdef inline Signature signature(self, Frame *frame):
        return signature_of(<object>frame.given[self.function_slot], frame.slots[self.function_slot].p)

    cdef inline bint is_other_given(self, Frame *frame) noexcept:
        if self.other_slot < 0 or frame.given[self.other_slot] == NULL:
            return False
        other = <object>frame.given[self.other_slot]
        return other is not None and not (PyLong_CheckExact(other) and other == 0)

    cdef int take(self, value, Frame *frame) except -1:
        cdef char *room = <char *>frame.kernel_room[self.as_extra]
        frame.slots[self.slot].p, frame.sizes[self.slot] = NULL, UNKNOWN_SIZE
        if type(value) is tuple and not self.is_ignored:
            if pack_usual(<PyObject *>value, self.signature(frame), self.as_extra, room, KERNEL_CELLS * sizeof(Cell)):
                frame.slots[self.slot].p = room
                return 0
        if value is None:
            return self.take_null(frame)
        if type(value) is not tuple:
            if not isinstance(value, (list, tuple)):
                return self.take_array(value, frame)
            value = frozen(value)
            hold(&frame.keep, value)
        cdef Signature signature = self.signature(frame)
        cdef int slot = self.slot
        # Without a signature, the width of a bare int is not known, and so neither are the offsets in `extra`. With
        # `kernelParams`, the library reads each argument at its true width.
        if self.as_extra and (self.is_ignored or signature.count < 0 and has_narrow_int(value)):
            if self.other_slot >= 0 and (not self.is_other_given(frame) or frame.slots[self.other_slot].p == NULL):
                slot = self.other_slot
        frame.slots[slot].p = pack_arguments(
            value, signature, self.as_extra and slot == self.slot, room, KERNEL_CELLS * sizeof(Cell), &frame.keep
        )
        return 0

    cdef int take_null(self, Frame *frame) except -1:
        # The library would read the arguments through the null pointer.
        if not self.as_extra and not self.is_other_given(frame) and self.signature(frame).count > 0:
            raise TypeError(f"the kernel takes {self.signature(frame).count} arguments, got none")
        return 0

    cdef int take_array(self, value, Frame *frame) except -1:
        """Takes a C array that the program has built."""
        cdef View view
        host_view_of(value, &view, &frame.keep)
        frame.slots[self.slot].p = view.address
        if view.address == NULL:
            return self.take_null(frame)
        return check_argument_array(value, &view, self.signature(frame), self.as_extra)
