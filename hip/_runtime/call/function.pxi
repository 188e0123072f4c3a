# The call path: bind the arguments, convert them, check their bounds, call C without the GIL, and build the result.

cdef dict PARAMS = {
    "integer": IntegerParam,
    "value": ValueParam,
    "struct": StructParam,
    "pointer": PointerParam,
    "scalar": ScalarParam,
    "kernel arguments": KernelArgumentsParam,
    "out": OutParam,
    "inout": InOutParam,
    "later out": LaterOutParam,
    "list out": ListOutParam,
    "memory out": MemoryOutParam,
}

cdef enum Need:
    REQUIRED
    DEFAULTED
    OPTIONAL  # it is filled if given, and returned if left out
    RESULT

cdef dict NEEDS = {"required": REQUIRED, "defaulted": DEFAULTED, "optional": OPTIONAL, "result": RESULT}

cdef struct Form:
    # One way to give the arguments by position.
    int count
    int required
    uint8_t slots[MAX_PARAMS]


@cython.final
cdef class Function:
    """A C function together with its plan. `core.builtin` makes the Python function for it."""
    cdef str name
    cdef Symbol symbol
    cdef Thunk thunk
    cdef list params
    cdef dict by_name
    cdef int count
    cdef PyObject *order[MAX_PARAMS]  # the order of conversion, in which a parameter follows those that it reads
    cdef Need needs[MAX_PARAMS]
    cdef Form full
    cdef Form short  # the form without the optional results
    cdef int output_count
    cdef PyObject *outputs[MAX_PARAMS]
    cdef int check_count
    cdef Check *checks
    cdef int counted_slot  # of the result that gives the lists' length, for a call that is made twice; or -1
    cdef int freed_slot  # of the argument that the call frees; or -1
    cdef Node *frees_if
    cdef list effects  # None for the many functions that have no HandleEffects
    cdef Codec returns
    cdef bint returns_status
    cdef uint64_t also_succeeds  # a second status with which the results are valid; or 0
    cdef bint none_on_failure
    cdef object success
    cdef tuple just_success
    cdef uint64_t last_word  # the last single result, and the tuple that was returned for it
    cdef tuple last_answer
    # A query only reads the library's state. After its first success it is called without releasing the GIL.
    cdef bint is_query
    cdef bint answered
    # builtins.pxi fills in the rest.
    cdef object adapter
    cdef object unadapted
    cdef tuple adapt_while
    cdef bytes c_name
    cdef bytes c_doc
    cdef PyMethodDef definitions[2]

    def __init__(self, str name, plan, uintptr_t thunk, resolve):
        """`resolve` gives the address for a function's name."""
        cdef int slot
        self.name, self.symbol, self.thunk = name, Symbol(resolve, name), <Thunk>thunk
        plans = plan["params"]
        if len(plans) > MAX_PARAMS:
            raise RuntimeError(f"{name} has {len(plans)} parameters, and the limit is {MAX_PARAMS}")
        self.params = [PARAMS[each["how"]](each, self.symbol) for each in plans]
        self.count, self.by_name = len(plans), {}
        for slot in range(self.count):
            self.order[slot] = <PyObject *>self.params[plan["order"][slot]]
            self.add_param(slot, NEEDS[plans[slot]["need"]])
        self.checks = <Check *>calloc(len(plan["checks"]) + 1, sizeof(Check))
        if self.checks == NULL:
            raise MemoryError()
        for each in plan["checks"]:
            self.checks[self.check_count] = compile_check(each, self.symbol)
            self.check_count += 1
        self.counted_slot, self.freed_slot = plan["counted_slot"], plan["freed_slot"]
        self.frees_if = compile_expression(plan["frees_if"], self.symbol)
        self.effects = [HandleEffects(each, self.symbol, self.params) for each in plan["effects"]] or None
        self.returns, self.returns_status = make_codec(plan["returns"]), plan["returns_status"]
        self.also_succeeds, self.none_on_failure = plan["also_succeeds"], plan["none_on_failure"]
        self.is_query = plan["query"]
        if plan["status"] is not None:
            self.success = class_in(plan["status"])(0)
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
        if isinstance(param, OutParam):
            self.outputs[self.output_count] = <PyObject *>param
            self.output_count += 1
        return 0

    cdef inline void place(self, Form *form, PyObject **values, Py_ssize_t count, Frame *frame) noexcept:
        cdef int index
        for index in range(self.count):
            frame.given[index] = NULL
        for index in range(count):
            frame.given[form.slots[index]] = values[index]

    cdef str bind_as(self, Form *form, PyObject **values, Py_ssize_t count, tuple names, Frame *frame):
        """Returns the reason why the arguments do not fit `form`, or None if they do."""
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
        frame.blamed = NULL
        return self.run_checks(frame) if self.check_count else 0

    cdef int run_checks(self, Frame *frame) except -1:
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
        # A back end that is written in Python leaves an exception such as KeyboardInterrupt pending, and then fails.
        if self.returns_status and (<Cell *>returned).low == 0:
            return 0
        return -1 if PyErr_Occurred() else 0

    cdef inline bint succeeded(self, Cell *returned) noexcept:
        return not self.returns_status or returned.low == 0 or returned.low == self.also_succeeds

    cdef int invoke_with_effects(self, Frame *frame, Cell *returned) except -1:
        cdef HandleEffects each
        cdef bint done = False
        for each in self.effects:
            if each.uses:
                frame.blamed = <PyObject *>each.param
                each.check_kept(frame)
        frame.blamed = NULL
        released = []
        for each in self.effects:
            if each.releases:
                released.append((each.table, each.address(frame), lifetimes.release(each.table, each.address(frame))))
        try:
            self.invoke(frame, returned)
            done = self.succeeded(returned)
        finally:
            if not done:
                for table, address, holdings in released:
                    lifetimes.restore(table, address, holdings)
        if done:
            for each in self.effects:
                each.record(frame)
        return 0

    cdef int fetch_lists(self, Frame *frame, Cell *returned) except -1:
        """After the call that counted: allocates the lists, and calls again if there is something to fetch."""
        cdef int index
        frame.counting = False
        if returned.low:
            frame.cells[self.counted_slot].low = 0
        for index in range(self.output_count):
            if isinstance(<Param>self.outputs[index], ListOutParam):
                convert_one(self.outputs[index], frame)
        self.run_checks(frame)
        return self.invoke(frame, returned) if frame.cells[self.counted_slot].low else 0

    cdef object run(self, PyObject **values, Py_ssize_t count, PyObject *names, Frame *frame):
        cdef Cell cell = Cell(0, 0)
        cdef void *returned = &cell
        cdef Py_ssize_t index
        if names == NULL and count == self.count == self.full.count:
            for index in range(count):
                frame.given[index] = values[index]
        else:
            self.bind(values, count, names, frame)
        frame.counting = self.counted_slot >= 0 and frame.given[self.counted_slot] == NULL
        self.convert(frame)
        if not self.returns_status and self.returns is not None and self.returns.size > <Py_ssize_t>sizeof(Cell):
            returned = scratch(&frame.keep, self.returns.size)
        if self.effects is None:
            self.invoke(frame, returned)
        else:
            self.invoke_with_effects(frame, <Cell *>returned)
        if frame.counting:
            self.fetch_lists(frame, &cell)
        if self.freed_slot >= 0 and self.succeeded(&cell) and evaluate(self.frees_if, frame):
            mark_freed(<object>frame.given[self.freed_slot])
        if not self.returns_status or cell.low:
            return self.unusual_result(returned, frame)
        if self.output_count == 0:
            return self.just_success
        if self.output_count == 1 and frame.given[(<Param>self.outputs[0]).slot] == NULL:
            return self.single_result(frame)
        return self.results(self.just_success, frame)

    cdef inline object single_result(self, Frame *frame):
        cdef const Number *number = (<Param>self.outputs[0]).usual_result
        cdef Cell *cell = &frame.cells[(<Param>self.outputs[0]).slot]
        if number == NULL:
            return self.success, (<Param>self.outputs[0]).result(frame)
        # A tuple of numbers is immutable, so the last one is returned again while the number is the same.
        if self.last_answer is None or cell.low != self.last_word:
            self.last_answer, self.last_word = (self.success, load_number(cell, number)), cell.low
        return self.last_answer

    cdef object unusual_result(self, void *returned, Frame *frame):
        """The result of a call that failed, or of a function that returns no status."""
        cdef Param param
        if self.returns is None:
            return self.results(self.just_success or (), frame) or None
        value = self.returns.load(returned, None)
        if not self.returns_status:
            return self.results((value,) if self.success is None else (self.success, value), frame)
        if self.none_on_failure:
            return note_failure((value,) + (None,) * self.result_count(frame), self.name)
        if not self.succeeded(<Cell *>returned):
            for param in self.params:
                param.discard(frame)
        return note_failure(self.results((value,), frame), self.name)

    cdef inline int result_count(self, Frame *frame) noexcept:
        cdef int index, count = 0
        for index in range(self.output_count):
            count += (<OutParam>self.outputs[index]).is_returned(frame)
        return count

    cdef tuple results(self, tuple leading, Frame *frame):
        cdef int index, size = len(leading)
        cdef tuple made = PyTuple_New(size + self.result_count(frame))
        for index in range(size):
            put_item(made, index, <object>PyTuple_GET_ITEM(leading, index))
        for index in range(self.output_count):
            if (<OutParam>self.outputs[index]).is_returned(frame):
                put_item(made, size, (<Param>self.outputs[index]).result(frame))
                size += 1
        return made

    cdef object adapt(self, PyObject **values, Py_ssize_t count, PyObject *names, Frame *frame):
        cdef int slot
        self.bind(values, count, names, frame)
        given = {name: <object>frame.given[slot] for name, slot in self.by_name.items() if frame.given[slot] != NULL}
        return self.adapter(self.unadapted, **given)


cdef inline bint take_usual(Usual usual, PyObject *value, int slot, Frame *frame) noexcept:
    """Converts an instance of the parameter's usual class. Returns False if it needs the full checks."""
    cdef int64_t small = 0
    if usual == USUAL_ENUM:
        if not small_int(<object>value, &small) or small < 0:
            return False
        frame.slots[slot].u8 = small
        return True
    frame.slots[slot].p = (<Pointer>value)._ptr
    if usual == USUAL_ARRAY:
        frame.sizes[slot] = (<Pointer>value)._size
        if frame.sizes[slot] <= 0 or (<NDBuffer>value)._strided or (<Pointer>value)._read_only:
            return False
    return not is_freed(<Pointer>value)


cdef inline int convert_one(PyObject *param, Frame *frame) except -1:
    cdef int slot = (<Param>param).slot
    cdef PyObject *value = frame.given[slot]
    cdef int64_t small = 0
    if value == NULL:
        if (<Param>param).fits_cell:
            return point_at_cell(frame, slot)
        frame.blamed = param
        return (<Param>param).omit(frame)
    if PyLong_CheckExact(<object>value):
        if small_int(<object>value, &small) and small >= 0 and <uint64_t>small < (<Param>param).usual_limit:
            frame.slots[slot].u8 = small
            return 0
    elif Py_TYPE(<object>value) == (<Param>param).usual_class and take_usual((<Param>param).usual, value, slot, frame):
        return 0
    frame.blamed = param
    return (<Param>param).take(<object>value, frame)


cdef void extend_form(Form *form, int slot, Need need) noexcept:
    form.slots[form.count] = slot
    form.count += 1
    if need == REQUIRED:
        form.required = form.count


cdef inline void put_item(tuple made, int index, value) noexcept:
    Py_INCREF(value)
    PyTuple_SET_ITEM(made, index, value)
