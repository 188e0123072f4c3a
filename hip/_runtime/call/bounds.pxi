# Bounds checks. They run after all arguments have been converted.

cdef enum Subject:
    THE_ARGUMENT
    A_FIELD
    EACH_ELEMENT

cdef struct Check:
    Subject subject
    int slot
    int field  # the field's offset
    bint written
    Node *count
    double unit  # the bytes in one of `count`
    PyObject *path  # the field's name, for messages


cdef Check compile_check(plan, Symbol function) except *:
    cdef Subject subject = THE_ARGUMENT
    count, unit, path = plan["bytes"], 1, plan["path"]
    # Most sizes are a count times a constant, and this saves a step in evaluating them.
    if isinstance(count, list) and count[0] == "*" and not isinstance(count[2], list):
        _, count, unit = count
    if plan["each"]:
        subject = EACH_ELEMENT
    elif path:
        subject = A_FIELD
    Py_INCREF(path)
    return Check(
        subject, plan["slot"], plan["offset"], plan["written"], compile_expression(count, function), unit,
        <PyObject *>path,
    )


cdef int refuse_null() except -1:
    raise ValueError("it must not be None or NULL")


cdef int check_view(value, View *view, double needed, bint written) except -1:
    if needed <= 0:
        return 0
    require_memory(value)
    if 0 <= view.size < needed:
        raise ValueError(f"the call needs {needed:.0f} bytes of it, and it has {view.size}")
    if written and view.read_only:
        raise ValueError("it is read-only, and the call writes to it")
    return 0


cdef int check_field(Check *check, Struct record, Frame *frame) except -1:
    cdef Kept kept = kept_at(record, <char *>record._ptr + check.field)
    if kept is None:
        return 0
    # The expression reads this struct's other fields through the slot, which may point to a whole list.
    cdef void *passed = frame.slots[check.slot].p
    frame.slots[check.slot].p = record._ptr
    cdef double needed = evaluate(check.count, frame) * check.unit
    frame.slots[check.slot].p = passed
    try:
        return check_view(kept.value, &kept.view, needed, check.written)
    except REFUSALS as error:
        raise locate(error, <str>check.path)


cdef int check_within(Check *check, Frame *frame) except -1:
    """Checks a pointer in a struct, in each struct of a list, or in each element of a list of pointers."""
    cdef View view
    given = <object>frame.given[check.slot] if frame.given[check.slot] else None
    if check.subject == A_FIELD and isinstance(given, Struct):
        return check_field(check, given, frame)
    if not isinstance(given, (list, tuple)):
        return 0
    for index, item in enumerate(given):
        try:
            if check.subject == EACH_ELEMENT:
                frame.index = index
                view_of(item, &view, &frame.keep)
                check_view(item, &view, evaluate(check.count, frame) * check.unit, check.written)
            elif isinstance(item, Struct):
                check_field(check, item, frame)
        except REFUSALS as error:
            raise locate(error, f"element {index}")
    return 0


cdef int handle_shortfall(Check *check, double needed, Frame *frame) except -1:
    """The argument has fewer bytes than the call needs. It is refused, unless it is a NumPy integer passed as data."""
    cdef View view = unknown_view(NULL)
    cdef uintptr_t address = <uintptr_t>frame.slots[check.slot].p
    given = <object>frame.given[check.slot] if frame.given[check.slot] else None
    require_memory(given)
    if protocol_of(given) == NUMPY_INTEGER and not check.written and needed <= given.itemsize:
        buffer_view(given, &view, &frame.keep)
        frame.slots[check.slot].p, frame.sizes[check.slot] = view.address, view.size
        return 0
    if address == 0 and not (hasattr(given, "__len__") and len(given) == 0):
        refuse_null()
    if protocol_of(given) in (INTEGER, NUMPY_INTEGER, CTYPES_VOID_POINTER):
        raise ValueError(f"the call needs {needed:.0f} bytes, and there is no memory at the address {address:#x}")
    raise ValueError(f"the call needs {needed:.0f} bytes of it, and it has {frame.sizes[check.slot]}")


cdef int check_backwards(Check *check, Frame *frame) except -1:
    """With a negative stride, the batches before the pointer must lie within the same allocation."""
    frame.measures_backwards = True
    cdef double needed = evaluate(check.count, frame) * check.unit
    frame.measures_backwards = frame.has_negative_stride = False
    cdef Py_ssize_t before = offset_in_allocation(<object>frame.given[check.slot])
    if 0 <= before < needed:
        raise ValueError(f"with a negative stride the call needs {needed:.0f} bytes before it, and there are {before}")
    return 0


cdef inline bint passes_at_once(Check *check, Frame *frame) noexcept:
    """The fast path, for the commonest sizes. It returns False if the full check is needed."""
    cdef Py_ssize_t size = frame.sizes[check.slot]
    if check.subject != THE_ARGUMENT:
        return False
    if check.count.operation == ARGUMENT:
        return argument(check.count, frame) * check.unit <= size or size < 0
    if check.count.operation == VECTOR:
        return vector(check.count, frame) * check.unit <= size or size < 0
    if check.count.operation == CONSTANT:
        return check.count.value * check.unit <= size or size < 0
    return size < 0


cdef int run_check(Check *check, Frame *frame) except -1:
    cdef double needed
    if check.subject != THE_ARGUMENT:
        return check_within(check, frame)
    if frame.sizes[check.slot] >= 0:
        needed = evaluate(check.count, frame) * check.unit
        if needed > frame.sizes[check.slot]:
            handle_shortfall(check, needed, frame)
        if frame.has_negative_stride:
            check_backwards(check, frame)
    return 0
