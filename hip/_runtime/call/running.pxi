# The call path: bind the arguments, convert them, check their bounds, call C without the GIL, and build the result.

cdef int convert_fully(PyObject *param, Frame *frame) except -1:
    cdef PyObject *value = frame.given[(<Param>param).slot]
    frame.blamed = param
    if value == NULL:
        (<Param>param).omit(frame)
    else:
        (<Param>param).take(<object>value, frame)
    frame.blamed = NULL
    return 0


cdef int convert_unusual(Function function, int slot, Frame *frame) except -1:
    """A list is copied, so that the checks see the items that were converted, whatever other threads do to it."""
    if frame.given[slot] != NULL and type(<object>frame.given[slot]) is list:
        items = copy_of_list(<object>frame.given[slot])
        hold(&frame.keep, items)
        memmove(frame.bound, frame.given, function.count * sizeof(PyObject *))
        frame.given = frame.bound
        frame.given[slot] = <PyObject *>items
    return convert_fully(PyList_GET_ITEM(function.params, slot), frame)


cdef int check_bounds(Function function, int first, Frame *frame) except -1:
    cdef int index
    for index in range(first, function.check_count):
        frame.blamed = PyList_GET_ITEM(function.params, function.checks[index].slot)
        run_check(&function.checks[index], frame)
    frame.blamed = NULL
    return 0


cdef inline int invoke(Function function, Frame *frame, void *returned) except -1:
    if not likely(function.address != NULL):
        function.address = function.symbol.address()
    cdef PyThreadState *state = PyEval_SaveThread()
    function.thunk(function.address, frame.slots, returned)
    PyEval_RestoreThread(state)
    # A back end that is written in Python leaves an exception such as KeyboardInterrupt pending, and then fails.
    if (<Cell *>returned).low or not function.returns_status:
        return -1 if PyErr_Occurred() else 0
    return 0


cdef int invoke_with_effects(Function function, Frame *frame, Cell *returned) except -1:
    cdef HandleEffects each
    cdef bint done = False
    if not function.effects:
        return invoke(function, frame, returned)
    for each in function.effects:
        if each.uses:
            frame.blamed = <PyObject *>each.param
            each.check_kept(frame)
    frame.blamed = NULL
    released = []
    for each in function.effects:
        if each.releases:
            released.append((each.table, each.address(frame), lifetimes.release(each.table, each.address(frame))))
    try:
        invoke(function, frame, returned)
        done = function.succeeded(returned)
    finally:
        if not done:
            for table, address, holdings in released:
                lifetimes.restore(table, address, holdings)
    if done:
        for each in function.effects:
            each.record(frame)
    return 0


cdef int fetch_lists(Function function, Frame *frame, Cell *returned) except -1:
    """After the call that counted: allocates the lists, and calls again if there is something to fetch."""
    cdef int index
    frame.counting = False
    if returned.low:
        frame.cells[function.counted_slot].low = 0
    for index in range(function.output_count):
        if isinstance(<Param>function.outputs[index], ListOutParam):
            convert_fully(function.outputs[index], frame)
    check_bounds(function, 0, frame)
    return invoke(function, frame, returned) if frame.cells[function.counted_slot].low else 0


cdef inline object result_of(Function function, Cell *status, Frame *frame):
    if not likely(status.low == 0):
        return function.unusual_result(status, frame)
    if function.output_count == 0:
        return function.just_success
    if function.output_count == 1 and frame.given[(<Param>function.outputs[0]).slot] == NULL:
        return function.single_result(frame)
    return function.results(function.just_success, frame)


cdef int invoke_freeing(Function function, Frame *frame, Cell *returned) except -1:
    cdef Pointer freed = freed_with(<object>frame.given[function.freed_slot])
    cdef bint done = False
    if freed is None:
        return invoke_with_effects(function, frame, returned)
    if not begin_freeing(freed):
        refuse_second_free(function.params[function.freed_slot], frame)
        return invoke_with_effects(function, frame, returned)
    try:
        invoke_with_effects(function, frame, returned)
        done = function.succeeded(returned)
    finally:
        end_freeing(freed, done)
    return 0


cdef object finish_unusual(Function function, Frame *frame):
    """Makes the call to a function that is not plain."""
    cdef Cell cell = Cell(0, 0)
    cdef void *returned = &cell
    if function.returns is not None and function.returns.size > <Py_ssize_t>sizeof(Cell):
        returned = scratch(&frame.keep, function.returns.size)
    if function.freed_slot >= 0 and evaluate(function.frees_if, frame):
        invoke_freeing(function, frame, <Cell *>returned)
    else:
        invoke_with_effects(function, frame, <Cell *>returned)
    if frame.counting:
        fetch_lists(function, frame, &cell)
    return result_of(function, &cell, frame) if function.returns_status else function.unusual_result(returned, frame)


cdef inline object run(Function function, PyObject **values, Py_ssize_t count, PyObject *names, Frame *frame):
    cdef Cell status = Cell(0, 0)
    cdef Step *step = function.steps
    cdef Step *end = step + function.count
    cdef int index
    if likely(names == NULL and count == function.direct_count):
        frame.given = values
    elif names != NULL:
        function.bind(values, count, <tuple>names, frame)
    elif function.full.required <= count <= function.full.count:
        place_arguments(&function.full, values, count, function.count, frame)
    elif function.short.required <= count <= function.short.count:
        place_arguments(&function.short, values, count, function.count, frame)
    else:
        function.bind(values, count, (), frame)
    if not likely(function.is_plain):
        frame.counting = function.counted_slot >= 0 and frame.given[function.counted_slot] == NULL
    cdef PyObject **given = frame.given
    while step != end:
        if not likely(take_usual(step, given[step.slot], frame)):
            convert_unusual(function, step.slot, frame)
        step += 1
    for index in range(function.check_count):
        if not passes_at_once(&function.checks[index], frame):
            check_bounds(function, index, frame)
            break
    if not likely(function.is_plain):
        return finish_unusual(function, frame)
    invoke(function, frame, &status)
    return result_of(function, &status, frame)


cdef object run_adapter(Function function, PyObject **values, Py_ssize_t count, PyObject *names, Frame *frame):
    cdef int slot
    function.bind(values, count, <tuple>names if names else (), frame)
    given = {name: <object>frame.given[slot] for name, slot in function.by_name.items() if frame.given[slot] != NULL}
    return function.adapter(function.unadapted, **given)
