# The entry points by which the interpreter calls a Function.

# A method that is called through this type leaves its exception pending, so no call pays for a try block.
ctypedef PyObject *(*UncheckedMethod)(PyObject *function, PyObject **, Py_ssize_t, PyObject *, Frame *) noexcept
ctypedef PyObject *(*UncheckedAnswer)(PyObject *function, Cell *cell) noexcept


cdef void blame(Function function, Param param) noexcept:
    """Makes the pending exception name the function and the argument."""
    error = take_error()
    restore_error(locate(error, f"{function.name}() argument {param.name!r}"))


cdef inline PyObject *enter(
    UncheckedMethod method, PyObject *function, PyObject **values, Py_ssize_t count, PyObject *names
) noexcept:
    cdef Frame frame
    frame.keep, frame.blamed = Keep(NULL, True, <PyObject *>(<Function>function).name), NULL
    frame.has_negative_stride = frame.measures_backwards = False
    cdef PyObject *result = method(function, values, count, names, &frame)
    if result == NULL and frame.blamed != NULL:
        blame(<Function>function, <Param>frame.blamed)
    Py_XDECREF(frame.keep.objects)
    return result


cdef PyObject *call(PyObject *carrier, PyObject **values, Py_ssize_t count, PyObject *names) noexcept:
    return enter(<UncheckedMethod>Function.run, carried_by(carrier), values, count, names)


cdef inline bint is_adapted_now(Function function) noexcept:
    cdef Py_ssize_t index, count = PyTuple_GET_SIZE(function.adapt_while)
    for index in range(count):
        if PyDict_GET_SIZE(PyTuple_GET_ITEM(function.adapt_while, index)):
            return True
    return count == 0


cdef PyObject *call_adapted(PyObject *carrier, PyObject **values, Py_ssize_t count, PyObject *names) noexcept:
    cdef PyObject *function = carried_by(carrier)
    if is_adapted_now(<Function>function):
        return enter(<UncheckedMethod>Function.adapt, function, values, count, names)
    return enter(<UncheckedMethod>Function.run, function, values, count, names)


cdef inline bint can_repeat_answer(Function function, uint64_t word) noexcept:
    cdef PyObject *answer = <PyObject *>function.last_answer
    if answer == <PyObject *>None or word != function.last_word:
        return False
    cdef PyObject *item = PyTuple_GET_ITEM(<object>answer, 1)
    # A handle is mutable, so it is reused only if nothing else refers to it.
    return isinstance(<object>item, int) or (
        reference_count(answer) == reference_count(item) == 1 and <uintptr_t>(<Pointer>item)._ptr == word
    )


cdef object answer_query(Function function, Cell *cell):
    function.last_answer = (function.success, (<OutParam>function.outputs[0]).codec.item.load(cell, None))
    function.last_word = cell.low
    return function.last_answer


cdef UncheckedAnswer answer_unchecked = <UncheckedAnswer>answer_query


cdef PyObject *call_query(PyObject *carrier, PyObject **values, Py_ssize_t count, PyObject *names) noexcept:
    """The fast path of a query with no arguments and one result. While the answer is unchanged, so is the tuple."""
    cdef PyObject *function = carried_by(carrier)
    cdef Cell cell = Cell(0, 0), status = Cell(0, 0)
    cdef Slot slot
    if count or names or not (<Function>function).answered:
        return call(carrier, values, count, names)
    slot.p = &cell
    (<Function>function).thunk((<Function>function).symbol.known, &slot, &status)
    if status.low:
        return NULL if PyErr_Occurred() else call(carrier, values, count, names)
    if not can_repeat_answer(<Function>function, cell.low):
        return answer_unchecked(function, &cell)
    Py_INCREF((<Function>function).last_answer)
    return <PyObject *>(<Function>function).last_answer


def builtin(Function function not None, str module, adapter=None, adapt_while=()):
    """Makes the Python function. `function` is never freed, since the built-in borrows its definition.

    An `adapter` is called in its place, with the plain function and then the arguments by name. If `adapt_while` names
    tables of the lifetimes registry, that happens only while one of them has an entry.
    """
    cdef int flags = METH_FASTCALL | METH_KEYWORDS
    carrier = new_carrier(function)
    function.definitions[0] = PyMethodDef(function.c_name, <void *>call, flags, function.c_doc)
    if function.is_query and function.count == function.output_count == 1:
        function.definitions[0].ml_meth = <void *>call_query
    function.unadapted = PyCFunction_NewEx(&function.definitions[0], carrier, module)
    if adapter is None:
        return function.unadapted
    function.adapter, function.adapt_while = adapter, tuple([lifetimes.entries(table) for table in adapt_while])
    function.definitions[1] = PyMethodDef(function.c_name, <void *>call_adapted, flags, function.c_doc)
    return PyCFunction_NewEx(&function.definitions[1], carrier, module)
