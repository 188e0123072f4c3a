# Parameters that point to one value, which may be given as the value itself.

@cython.final
@cython.internal
cdef class ScalarParam(PointerParam):
    cdef str function_name
    cdef bint int_is_number  # an int is never taken for an address
    cdef Node *on_device  # whether the library now reads the value from device memory; NULL if it never does

    def __init__(self, plan, Symbol function):
        super().__init__(plan, function)
        self.function_name, self.int_is_number = function.name, plan["int_is_number"]
        self.on_device = compile_expression(plan["on_device"], function)
        cdef Codec item = self.codec.item
        if self.which == NULL and not self.is_kept and not self.written and item is not None:
            if item.size == item.number_size:
                self.step.usual, self.step.item = USUAL_SCALAR, <PyObject *>item

    cdef int take(self, value, Frame *frame) except -1:
        cdef View view
        if not self.codec.on_host and (Py_TYPE(value) == ndarray or protocol_of(value) == CTYPES_SCALAR):
            view_of(value, &view, &frame.keep)
            frame.slots[self.slot].p, frame.sizes[self.slot] = view.address, view.size
            if not self.is_kept:
                return check_element_type(value, self.known_item(frame))
        if not self.is_the_value(value, frame):
            return PointerParam.take(self, value, frame)
        if self.on_device != NULL and evaluate(self.on_device, frame):
            raise TypeError("the handle is in device pointer mode, so it takes a device array and not a number")
        point_at_cell(frame, self.slot)
        cdef Codec item = self.item(frame)
        item.store(value, &frame.cells[self.slot], &frame.keep)
        if self.is_kept:
            frame.kept[self.slot] = NULL
            if isinstance(item, PointerCodec):
                self.keep_array(value, frame)
        return 0

    cdef int keep_array(self, array, Frame *frame) except -1:
        cdef Kept kept = Kept()
        kept.value, kept.view = alias(Pointer, array), unknown_view(word_at(&frame.cells[self.slot]))
        frame.kept[self.slot] = <PyObject *>kept
        return hold(&frame.keep, kept)

    cdef bint is_the_value(self, value, Frame *frame) except -1:
        """Whether the argument is the value, and not memory that holds the value."""
        if isinstance(value, (float, complex)):
            return True
        if self.codec.on_host and isinstance(self.known_item(frame), PointerCodec) and is_device_memory(value):
            return True
        if isinstance(value, Pointer) or value is None:
            return False
        if isinstance(value, int):
            return self.int_is_number or not self.is_the_address(value, frame)
        cdef int protocol = protocol_of(value)
        if protocol == NUMPY_INTEGER:
            return self.is_the_value(int(value), frame)
        return protocol == BUFFER and is_instance(value, "numpy", "generic")

    cdef bint is_the_address(self, number, Frame *frame) except -1:
        """hip-python's programs pass `ctypes.addressof(alpha)`, so an int is an address if a value can lie there."""
        if not NULL_PAGE_END <= number < ADDRESS_SPACE_END:
            return False
        cdef Codec item = self.known_item(frame)
        if number >= LOWEST_DEVICE_ADDRESS and self.on_device != NULL:
            if item is None or evaluate(self.on_device, frame):
                return True
        cdef bint is_address = can_hold_value(number, 1 if item is None else item.number_size or 1)
        if is_address and number < USUAL_NUMBERS_END:
            self.warn(number, "the address")
        elif not is_address and number >= USUAL_NUMBERS_END and self.on_device != NULL:
            if is_mapped(number) and not is_readable(number):  # it is probably in device memory
                self.warn(number, "the number")
        return is_address

    cdef int warn(self, number, str reading) except -1:
        return warn_of_ambiguity(
            f"{self.function_name}() argument {self.name!r}: the int may be a number or an address, and is taken as "
            f"{reading}. Write float({int(number)}) for the number, or ctypes.c_void_p({number:#x}) for the address."
        )


cdef bint is_device_memory(value) except -1:
    """For an attribute that is itself a device pointer: whether `value` is that pointer, or None for no pointer."""
    if isinstance(value, NDBuffer):
        return (<NDBuffer>value)._space != HOST_SPACE
    if type(value) is Pointer or protocol_of(value) in (INTEGER, NUMPY_INTEGER, CTYPES_VOID_POINTER):
        return import_late("hip._services.devices").is_allocated(int(Pointer(value)))
    if protocol_of(value) != OTHER:
        return False
    return value is None or hasattr(value, "__cuda_array_interface__") or hasattr(value, "__dlpack__")
