# A C function as a Python built-in: bind the arguments, convert, check, call without the GIL, build the tuple.

cdef extern from "Python.h":
    ctypedef struct PyMethodDef:
        const char *ml_name
        void *ml_meth
        int ml_flags
        const char *ml_doc

    int METH_FASTCALL, METH_KEYWORDS
    object PyCFunction_NewEx(PyMethodDef *definition, object self, object module)
    void *PyModule_GetState(PyObject *module)
    PyThreadState *PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState *state)
    void PyErr_Fetch(PyObject **kind, PyObject **value, PyObject **traceback)
    void PyErr_SetObject(object kind, object value)
    void PyErr_Restore(PyObject *kind, PyObject *value, PyObject *traceback)
    void PyErr_NormalizeException(PyObject **kind, PyObject **value, PyObject **traceback)

cdef extern from *:
    """
    /* With a module as its `self`, a built-in is a plain function to help(), pickle and inspect. */
    static PyModuleDef hipb_carrier = {PyModuleDef_HEAD_INIT, "hip._runtime.function", NULL, sizeof(void *)};
    static PyObject *hipb_new_carrier(void) { return PyModule_Create(&hipb_carrier); }
    """
    object new_carrier "hipb_new_carrier"()

cdef dict PARAMS = {
    "integer": IntegerParam,
    "value": ValueParam,
    "struct": StructParam,
    "pointer": PointerParam,
    "scalar": ScalarParam,
    "kernel arguments": KernelArgumentsParam,
    "out": OutParam,
    "inout": InOutParam,
    "list out": ListOutParam,
    "memory out": MemoryOutParam,
}

cdef enum Need:
    REQUIRED
    DEFAULTED
    OPTIONAL  # a result, unless it is given
    RESULT

cdef dict NEEDS = {"required": REQUIRED, "defaulted": DEFAULTED, "optional": OPTIONAL, "result": RESULT}

cdef struct Form:
    # One way to give the arguments by position.
    int count
    int required
    uint8_t slots[MAX_PARAMS]


@cython.final
cdef class Function:
    cdef str name
    cdef Symbol symbol
    cdef Thunk thunk
    cdef list params
    cdef dict by_name
    cdef int count
    cdef PyObject *order[MAX_PARAMS]  # of conversion: a parameter comes after those that it reads
    cdef Need needs[MAX_PARAMS]
    cdef Form full
    cdef Form short  # without the optional results
    cdef int output_count
    cdef PyObject *outputs[MAX_PARAMS]
    cdef int check_count
    cdef Check *checks
    cdef int counted_slot  # of the result that gives the lists' length, for a call made twice; or -1
    cdef int freed_slot
    cdef Codec returns
    cdef bint returns_status
    cdef bint none_on_failure  # in the place of each result
    cdef bint is_query  # it only reads the library's state, so once that is set up it is called with the GIL held
    cdef bint answered
    cdef uint64_t last_word
    cdef tuple last_answer
    cdef object success
    cdef tuple just_success
    cdef object adapter
    cdef object unadapted
    cdef bint adapt_always
    cdef bytes c_name
    cdef bytes c_doc
    cdef PyMethodDef definitions[2]

    def __init__(self, str name, dict plan, uintptr_t thunk, resolve):
        """`resolve` gives the address for a function's name."""
        cdef int slot
        self.name, self.symbol, self.thunk = name, Symbol(resolve, name), <Thunk>thunk
        plans = plan["params"]
        if len(plans) > MAX_PARAMS:
            raise RuntimeError(f"{name} has {len(plans)} parameters, and the limit is {MAX_PARAMS}")
        self.params = [PARAMS[each["how"]](each, resolve) for each in plans]
        self.count = len(plans)
        for slot, each in enumerate(sorted(plans, key=lambda each: each.get("pass", 0))):
            self.order[slot] = <PyObject *>self.params[each["slot"]]
        self.by_name = {}
        for slot, each in enumerate(plans):
            self.add_param(slot, NEEDS[each["need"]])
        self.add_checks(plan.get("checks", []), resolve)
        self.counted_slot, self.freed_slot = plan.get("counted_slot", -1), plan.get("freed_slot", -1)
        self.returns = make_codec(plan["returns"]) if "returns" in plan else None
        self.returns_status = plan.get("returns_status", False)
        self.none_on_failure = plan.get("none_on_failure", False)
        self.is_query = plan.get("query", False)
        if "status" in plan:
            self.success = find_type(plan["status"])(0)
            self.just_success = (self.success,)
        self.c_name, self.c_doc = name.encode(), plan["doc"].encode()

    cdef int add_param(self, int slot, Need need) except -1:
        cdef Param param = self.params[slot]
        self.needs[slot] = need
        if need != RESULT:
            self.by_name[param.name] = slot
            extend_form(&self.full, slot, need)
        if need in (REQUIRED, DEFAULTED):
            extend_form(&self.short, slot, need)
        if need in (OPTIONAL, RESULT) or isinstance(param, InOutParam):
            self.outputs[self.output_count] = <PyObject *>param
            self.output_count += 1
        return 0

    cdef int add_checks(self, list plans, resolve) except -1:
        self.checks = <Check *>calloc(len(plans) + 1, sizeof(Check))
        if self.checks == NULL:
            raise MemoryError()
        for plan in plans:
            path = plan.get("path", "")
            Py_INCREF(path)
            count, unit = plan["bytes"], 1
            if isinstance(count, list) and count[0] == "*" and not isinstance(count[2], list):
                _, count, unit = count
            self.checks[self.check_count] = Check(
                plan["slot"], plan.get("field", -1), plan.get("written", False),
                compile_extent(count, resolve), unit, <PyObject *>path,
            )
            self.check_count += 1
        return 0

    def builtin(self, str module, adapter=None, bint always=True):
        """An adapter is called with the plain function and the arguments by name: always, or while callbacks live."""
        carrier = new_carrier()
        Py_INCREF(self)  # built-ins borrow their definition, and may outlive any owner at exit
        (<void **>PyModule_GetState(<PyObject *>carrier))[0] = <void *>self
        self.definitions[0] = PyMethodDef(self.c_name, <void *>call, METH_FASTCALL | METH_KEYWORDS, self.c_doc)
        if self.is_query and self.count == self.output_count == 1:
            self.definitions[0].ml_meth = <void *>call_query
        self.unadapted = PyCFunction_NewEx(&self.definitions[0], carrier, module)
        if adapter is None:
            return self.unadapted
        self.adapter, self.adapt_always = adapter, always
        self.definitions[1] = PyMethodDef(self.c_name, <void *>call_adapted, METH_FASTCALL | METH_KEYWORDS, self.c_doc)
        return PyCFunction_NewEx(&self.definitions[1], carrier, module)

    cdef inline void place(self, Form *form, PyObject **values, Py_ssize_t count, Frame *frame) noexcept:
        cdef int index
        if count == self.count:
            for index in range(count):
                frame.given[index] = values[index]
            return
        for index in range(self.count):
            frame.given[index] = NULL
        for index in range(count):
            frame.given[form.slots[index]] = values[index]

    cdef str bind_as(self, Form *form, PyObject **values, Py_ssize_t count, tuple names, Frame *frame):
        """Why the arguments do not fit `form`; None if they do."""
        cdef int index, slot
        if count > form.count:
            return f"takes at most {form.count} positional arguments, got {count}"
        self.place(form, values, count, frame)
        for index in range(len(names)):
            slot = self.by_name.get(names[index], -1)
            if slot < 0:
                return f"got an unexpected keyword argument {names[index]!r}"
            if frame.given[slot] != NULL:
                return f"got multiple values for argument {names[index]!r}"
            frame.given[slot] = values[count + index]
        for slot in range(self.count):
            if frame.given[slot] == NULL and self.needs[slot] == REQUIRED:
                return f"missing required argument {(<Param>self.params[slot]).name!r}"
        return None

    cdef inline int bind(self, PyObject **values, Py_ssize_t count, PyObject *names, Frame *frame) except -1:
        if names == NULL and self.full.required <= count <= self.full.count:
            self.place(&self.full, values, count, frame)
        elif names == NULL and self.short.required <= count <= self.short.count:
            self.place(&self.short, values, count, frame)
        else:
            self.bind_by_name(values, count, <tuple>names if names else (), frame)
        return 0

    cdef int bind_by_name(self, PyObject **values, Py_ssize_t count, tuple names, Frame *frame) except -1:
        problem = self.bind_as(&self.full, values, count, names, frame)
        if problem is not None and count <= self.short.count < self.full.count:
            problem = self.bind_as(&self.short, values, count, names, frame)
        if problem is not None:
            raise TypeError(f"{self.name}() {problem}")
        return 0

    cdef inline int convert(self, Frame *frame) except -1:
        cdef int index
        for index in range(self.count):
            convert_one(self.order[index], frame)
        return self.run_checks(frame)

    cdef inline int run_checks(self, Frame *frame) except -1:
        cdef int index
        for index in range(self.check_count):
            frame.blamed = PyList_GET_ITEM(self.params, self.checks[index].slot)
            run_check(&self.checks[index], frame)
        frame.blamed = NULL
        return 0

    cdef inline int invoke(self, Frame *frame, void *returned) except -1:
        cdef void *address = self.symbol.address()
        cdef PyThreadState *state = NULL if self.answered else PyEval_SaveThread()
        self.thunk(address, frame.slots, returned)
        if state:
            PyEval_RestoreThread(state)
            self.answered = self.is_query and (<Cell *>returned).low == 0
        return 0

    cdef int make_room(self, Frame *frame, Cell *returned) except -1:
        """After the call that counted: readies the lists, and calls again if there is something to fetch."""
        cdef int index
        frame.counting = False
        for index in range(self.output_count):
            if isinstance(<Param>self.outputs[index], ListOutParam):
                convert_one(self.outputs[index], frame)
        self.run_checks(frame)
        return self.invoke(frame, returned) if returned.low == 0 and frame.cells[self.counted_slot].low else 0

    cdef object run(self, PyObject **values, Py_ssize_t count, PyObject *names, Frame *frame):
        cdef Cell cell = Cell(0, 0)
        cdef void *returned = &cell
        self.bind(values, count, names, frame)
        frame.counting = self.counted_slot >= 0 and frame.given[self.counted_slot] == NULL
        self.convert(frame)
        if not self.returns_status and self.returns is not None and self.returns.size > <Py_ssize_t>sizeof(Cell):
            returned = scratch(&frame.keep, self.returns.size)
        self.invoke(frame, returned)
        if frame.counting:
            self.make_room(frame, &cell)
        if self.returns_status and cell.low == 0:
            if self.freed_slot >= 0:
                mark_freed(<object>frame.given[self.freed_slot])
            if self.output_count == 1 and frame.given[(<Param>self.outputs[0]).slot] == NULL:
                return self.success, result_of(self.outputs[0], frame)
            return self.results(self.just_success, frame) if self.output_count else self.just_success
        if self.returns is None:
            return self.results(self.just_success or (), frame) or None
        value = self.returns.load(returned, None)
        if self.none_on_failure:
            return (value,) + (None,) * self.result_count(frame)
        return self.results((value,) if self.returns_status or self.success is None else (self.success, value), frame)

    cdef inline int result_count(self, Frame *frame) noexcept:
        cdef int index, count = 0
        for index in range(self.output_count):
            count += is_returned(self.outputs[index], frame)
        return count

    cdef tuple results(self, tuple leading, Frame *frame):
        cdef int index, size = len(leading) + self.result_count(frame)
        cdef tuple made = PyTuple_New(size)
        for size in range(len(leading)):
            put_item(made, size, <object>PyTuple_GET_ITEM(leading, size))
        size = len(leading)
        for index in range(self.output_count):
            if is_returned(self.outputs[index], frame):
                put_item(made, size, (<Param>self.outputs[index]).result(frame))
                size += 1
        return made

    cdef object adapt(self, PyObject **values, Py_ssize_t count, PyObject *names, Frame *frame):
        cdef int slot
        self.bind(values, count, names, frame)
        given = {name: <object>frame.given[slot] for name, slot in self.by_name.items() if frame.given[slot] != NULL}
        return self.adapter(self.unadapted, **given)


cdef inline int convert_one(PyObject *param, Frame *frame) except -1:
    cdef int slot = (<Param>param).slot
    cdef PyObject *value = frame.given[slot]
    cdef int64_t small = 0
    frame.blamed = param
    if value == NULL:
        return point_at_cell(frame, slot) if (<Param>param).usual_result else (<Param>param).omit(frame)
    if PyLong_CheckExact(<object>value):
        if small_int(<object>value, &small) and small >= 0 and <uint64_t>small < (<Param>param).usual_limit:
            frame.slots[slot].u8 = small
            return 0
    elif Py_TYPE(<object>value) == (<Param>param).usual_class and not (<Handle>value)._destroyed:
        frame.slots[slot].p = (<Handle>value)._ptr
        return 0
    return (<Param>param).take(<object>value, frame)


cdef inline object result_of(PyObject *param, Frame *frame):
    if (<Param>param).usual_result:
        return load_number(&frame.cells[(<Param>param).slot], (<Param>param).usual_result)
    return (<Param>param).result(frame)


cdef void mark_freed(value) noexcept:
    if isinstance(value, NDBuffer):
        allocation_of(<NDBuffer>value)._freed = True
    elif (handle := handle_behind(value)) is not None:
        (<Handle>handle)._destroyed = True


cdef void extend_form(Form *form, int slot, Need need) noexcept:
    form.slots[form.count] = slot
    form.count += 1
    if need == REQUIRED:
        form.required = form.count


cdef inline bint is_returned(PyObject *param, Frame *frame) noexcept:
    return frame.given[(<Param>param).slot] == NULL or type(<Param>param) is InOutParam


cdef inline void put_item(tuple made, int index, value) noexcept:
    Py_INCREF(value)
    PyTuple_SET_ITEM(made, index, value)


cdef void blame(Function function, Param param) noexcept:
    """Makes the pending refusal name the function and the argument."""
    cdef PyObject *kind
    cdef PyObject *value
    cdef PyObject *traceback
    PyErr_Fetch(&kind, &value, &traceback)
    PyErr_NormalizeException(&kind, &value, &traceback)
    error = located(<object>value, f"{function.name}() argument {param.name!r}")
    if error is <object>value:
        PyErr_Restore(kind, value, traceback)
        return
    Py_XDECREF(kind)
    Py_XDECREF(value)
    Py_XDECREF(traceback)
    PyErr_SetObject(type(error), error)


# Called through this type, a method leaves its exception pending, which spares every call a try block.
ctypedef PyObject *(*Unchecked)(void *function, PyObject **, Py_ssize_t, PyObject *, Frame *) noexcept


cdef inline PyObject *enter(
    Unchecked method, PyObject *carrier, PyObject **values, Py_ssize_t count, PyObject *names
) noexcept:
    cdef void *function = (<void **>PyModule_GetState(carrier))[0]
    cdef Frame frame
    frame.keep, frame.blamed = Keep(NULL, True), NULL
    cdef PyObject *result = method(function, values, count, names, &frame)
    if result == NULL and frame.blamed != NULL:
        blame(<Function>function, <Param>frame.blamed)
    Py_XDECREF(frame.keep.objects)
    return result


cdef PyObject *call(PyObject *carrier, PyObject **values, Py_ssize_t count, PyObject *names) noexcept:
    return enter(<Unchecked>Function.run, carrier, values, count, names)


cdef PyObject *call_adapted(PyObject *carrier, PyObject **values, Py_ssize_t count, PyObject *names) noexcept:
    if (<Function>(<void **>PyModule_GetState(carrier))[0]).adapt_always or live_callbacks:
        return enter(<Unchecked>Function.adapt, carrier, values, count, names)
    return call(carrier, values, count, names)
