# The entry points by which the interpreter calls a Function.

# A function that is called through this type leaves its exception pending, so no call pays for a try block.
ctypedef PyObject *(*Unchecked)(Function, PyObject **, Py_ssize_t, PyObject *, Frame *) noexcept


cdef void blame(Function function, Param param) noexcept:
    """Makes the pending exception name the function and the argument."""
    error = take_error()
    restore_error(locate(error, f"{function.name}() argument {param.name!r}"))


cdef PyObject *call(PyObject *carrier, PyObject **values, Py_ssize_t count, PyObject *names) noexcept:
    cdef PyObject *function = carried_by(carrier)
    cdef Frame frame
    frame.keep, frame.blamed = Keep(NULL, True, <PyObject *>(<Function>function).name), NULL
    frame.counting = frame.has_negative_stride = frame.measures_backwards = False
    cdef PyObject *result = (<Unchecked>run)(<Function>function, values, count, names, &frame)
    if result == NULL and frame.blamed != NULL:
        blame(<Function>function, <Param>frame.blamed)
    Py_XDECREF(frame.keep.objects)
    return result


cdef bint is_simple(Function function) noexcept:
    """Whether it takes at most a handle and returns only a status, as the calls that wait or poll do."""
    if not function.is_plain or function.check_count or function.direct_count != function.count:
        return False
    return function.count == 0 or function.count == 1 and function.steps[0].usual == USUAL_HANDLE


cdef inline object run_simple(Function function, PyObject **values, Py_ssize_t count, PyObject *names, Frame *frame):
    cdef Cell status = Cell(0, 0)
    invoke(function, frame, &status)
    return function.just_success if likely(status.low == 0) else function.unusual_result(&status, frame)


cdef PyObject *call_simple(PyObject *carrier, PyObject **values, Py_ssize_t count, PyObject *names) noexcept:
    """A faster `call` for a function that `is_simple`. It has no results, so only the frame's first slot is set."""
    cdef PyObject *function = carried_by(carrier)
    cdef Frame frame
    if not likely(names == NULL and count == (<Function>function).count):
        return call(carrier, values, count, names)
    if count and not likely(take_usual_handle((<Function>function).steps, values[0], &frame.slots[0])):
        return call(carrier, values, count, names)
    return (<Unchecked>run_simple)(<Function>function, values, count, names, &frame)


cdef inline bint is_adapted_now(Function function) noexcept:
    cdef Py_ssize_t index, count = PyTuple_GET_SIZE(function.adapt_while)
    for index in range(count):
        if PyDict_GET_SIZE(PyTuple_GET_ITEM(function.adapt_while, index)):
            return True
    return count == 0


cdef PyObject *call_adapted(PyObject *carrier, PyObject **values, Py_ssize_t count, PyObject *names) noexcept:
    cdef PyObject *function = carried_by(carrier)
    cdef Frame frame
    if not is_adapted_now(<Function>function):
        return call(carrier, values, count, names)
    return (<Unchecked>run_adapter)(<Function>function, values, count, names, &frame)


def builtin(Function function not None, str module, adapter=None, adapt_while=()):
    """Makes the Python function. `function` is never freed, since the built-in borrows its definition.

    An `adapter` is called in its place, with the plain function and then the arguments by name. If `adapt_while` names
    tables of the lifetimes registry, that happens only while one of them has an entry.
    """
    cdef int flags = METH_FASTCALL | METH_KEYWORDS
    carrier = immortal(Carrier("hip._runtime.function"))
    carry(carrier, immortal(function))
    cdef void *entry = <void *>call_simple if is_simple(function) else <void *>call
    function.definitions[0] = PyMethodDef(function.c_name, entry, flags, function.c_doc)
    function.unadapted = immortal(PyCFunction_NewEx(&function.definitions[0], carrier, module))
    if adapter is None:
        return function.unadapted
    function.adapter = adapter
    function.adapt_while = immortal(tuple([lifetimes.entries(table) for table in adapt_while]))
    function.definitions[1] = PyMethodDef(function.c_name, <void *>call_adapted, flags, function.c_doc)
    return immortal(PyCFunction_NewEx(&function.definitions[1], carrier, module))
