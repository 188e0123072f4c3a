# Converting the usual arguments without a method call. Each function returns False if the full checks are needed.

cdef inline bint take_usual_word(Step *step, PyObject *value, Frame *frame) noexcept:
    cdef int64_t number = 0
    if not signed_int(<object>value, &number):
        return False
    frame.slots[step.slot].u8, frame.sizes[step.slot] = number, UNKNOWN_SIZE
    if step.usual in (USUAL_ARRAY, USUAL_BYTES, USUAL_SOURCE):
        return is_in_address_space(number)
    return step.usual in (USUAL_LONG, USUAL_HANDLE) and number >= 0


cdef inline bint take_usual_handle(Step *step, PyObject *value, Slot *slot) noexcept:
    if <PyObject *>Py_TYPE(<object>value) == step.item:
        slot.p = (<Pointer>value)._ptr
        return not is_freed(<Pointer>value)
    slot.p = NULL
    return value == <PyObject *>None


cdef inline bint take_usual_array(Step *step, PyObject *value, Frame *frame) noexcept:
    cdef PyArrayObject *fields = <PyArrayObject *>value
    cdef Py_ssize_t size
    if Py_TYPE(<object>value) == <PyTypeObject *>DeviceArray:
        if (<NDBuffer>value)._strided or (<Pointer>value)._read_only or is_freed(<Pointer>value):
            return False
        frame.slots[step.slot].p, size = (<Pointer>value)._ptr, (<Pointer>value)._size
    elif Py_TYPE(<object>value) == ndarray and step.usual != USUAL_ARRAY:
        if not fields.flags & NPY_ARRAY_CONTIGUOUS:
            return False
        if not fields.flags & NPY_ARRAY_WRITEABLE and step.usual != USUAL_SOURCE:
            return False
        frame.slots[step.slot].p, size = fields.data, cached_dtype(value).size * ndarray_length(fields)
    elif type(<object>value) is bytes and step.usual == USUAL_SOURCE:
        frame.slots[step.slot].p, size = PyBytes_AS_STRING(<object>value), PyBytes_GET_SIZE(<object>value)
    else:
        return False
    frame.sizes[step.slot] = size
    return size > 0


cdef inline bint take_usual_launch(Step *step, PyObject *value, Frame *frame) noexcept:
    cdef PyObject *kernel = frame.given[step.function_slot]
    cdef PyObject *other = frame.given[step.other_slot]
    cdef bint as_extra = step.usual == USUAL_EXTRA
    frame.slots[step.slot].p, frame.sizes[step.slot] = NULL, UNKNOWN_SIZE
    if value == <PyObject *>None:
        return as_extra or other != NULL and type(<object>other) is tuple
    if type(<object>value) is not tuple or not isinstance(<object>kernel, Handle):
        return False
    cdef PyObject *signature = <PyObject *>(<Handle>kernel)._signature
    cdef char *room = <char *>frame.kernel_room[as_extra]
    frame.slots[step.slot].p = room
    if signature == <PyObject *>None:
        return False
    return pack_usual(value, <Signature>signature, as_extra, room, KERNEL_CELLS * sizeof(Cell))


cdef inline bint take_usual(Step *step, PyObject *value, Frame *frame) noexcept:
    cdef Slot *slot = &frame.slots[step.slot]
    cdef int64_t small = 0
    cdef View view
    if not likely(value != NULL):
        return step.usual == USUAL_RESULT and point_at_cell(frame, step.slot) == 0
    if likely(PyLong_CheckExact(<object>value)):
        if likely(small_int(<object>value, &small) and <uint64_t>small < step.small_limit):
            slot.u8 = small
            return True
        return take_usual_word(step, value, frame)
    if step.usual == USUAL_HANDLE:
        return take_usual_handle(step, value, slot)
    if step.usual in (USUAL_ARRAY, USUAL_BYTES, USUAL_SOURCE):
        return take_usual_array(step, value, frame)
    if step.usual in (USUAL_KERNEL_PARAMS, USUAL_EXTRA):
        return take_usual_launch(step, value, frame)
    if step.usual == USUAL_ENUM:
        if <PyObject *>Py_TYPE(<object>value) != step.item or not small_int(<object>value, &small):
            return False
        slot.u8 = small
        return small >= 0
    if step.usual == USUAL_SCALAR and is_ctypes_scalar_of(value, <Codec>step.item):
        ctypes_scalar_view(value, &view)
        slot.p, frame.sizes[step.slot] = view.address, view.size
        return True
    return False
