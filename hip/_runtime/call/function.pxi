# A function's plan in compiled form: how its arguments are bound, and how its results are built.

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
    # The fields that every call reads come first, so that they share a cache line.
    cdef str name
    cdef void *address  # NULL before the first call
    cdef Thunk thunk
    cdef tuple just_success
    cdef int count
    cdef int output_count
    cdef int check_count
    cdef int direct_count  # this many arguments by position are C's own parameters, in order; or -1
    cdef bint is_plain  # it returns a status, is called once, and changes no lifetime
    cdef bint returns_status
    cdef bint reuses_result
    cdef Check *checks
    cdef uint64_t last_word  # the last single result, and the tuple that was returned for it
    cdef tuple last_answer
    cdef object success
    cdef Step steps[MAX_PARAMS]  # in the order of conversion, in which a parameter follows those that it reads
    cdef Form full
    cdef Form short  # the form without the optional results
    cdef PyObject *outputs[MAX_PARAMS]
    cdef Symbol symbol
    cdef list params
    cdef dict by_name
    cdef Need needs[MAX_PARAMS]
    cdef int counted_slot  # of the result that gives the lists' length, for a call that is made twice; or -1
    cdef int freed_slot  # of the argument that the call frees; or -1
    cdef Node *frees_if
    cdef list effects
    cdef Codec returns
    cdef uint64_t also_succeeds  # a second status with which the results are valid; or 0
    cdef bint none_on_failure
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
        self.name, self.symbol, self.thunk = name, immortal(Symbol(resolve, name)), <Thunk>thunk
        plans = plan["params"]
        if len(plans) > MAX_PARAMS:
            raise RuntimeError(f"{name} has {len(plans)} parameters, and the limit is {MAX_PARAMS}")
        self.params = immortal([immortal(PARAMS[each["how"]](each, self.symbol)) for each in plans])
        self.count, self.by_name = len(plans), {}
        for slot in range(self.count):
            self.steps[slot] = (<Param>self.params[plan["order"][slot]]).step
            self.add_param(slot, NEEDS[plans[slot]["need"]])
        self.checks = <Check *>calloc(len(plan["checks"]) + 1, sizeof(Check))
        if self.checks == NULL:
            raise MemoryError()
        for each in plan["checks"]:
            self.checks[self.check_count] = compile_check(each, self.symbol)
            self.check_count += 1
        self.counted_slot, self.freed_slot = plan["counted_slot"], plan["freed_slot"]
        self.frees_if = compile_expression(plan["frees_if"], self.symbol)
        self.effects = immortal([HandleEffects(each, self.symbol, self.params) for each in plan["effects"]])
        self.returns, self.returns_status = make_codec(plan["returns"]), plan["returns_status"]
        self.also_succeeds, self.none_on_failure = plan["also_succeeds"], plan["none_on_failure"]
        self.reuses_result = plan["reuses_result"]
        self.direct_count = self.count if self.full.count == self.count else -1
        self.is_plain = self.returns_status and not self.effects and self.counted_slot < 0 and self.freed_slot < 0
        if plan["status"] is not None:
            self.success = class_in(plan["status"])(0)
            self.just_success = immortal((self.success,))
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

    cdef str bind_as(self, Form *form, PyObject **values, Py_ssize_t count, tuple names, Frame *frame):
        """Returns the reason why the arguments do not fit `form`, or None if they do."""
        cdef int index, slot
        if count > form.count:
            return f"takes at most {form.count} positional arguments, got {count}"
        place_arguments(form, values, count, self.count, frame)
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

    cdef int bind(self, PyObject **values, Py_ssize_t count, tuple names, Frame *frame) except -1:
        problem = self.bind_as(&self.full, values, count, names, frame)
        if problem is not None and count <= self.short.count < self.full.count:
            problem = self.bind_as(&self.short, values, count, names, frame)
        if problem is not None:
            raise TypeError(f"{self.name}() {problem}")
        return 0

    cdef inline bint succeeded(self, Cell *returned) noexcept:
        return not self.returns_status or returned.low == 0 or returned.low == self.also_succeeds

    cdef inline object single_result(self, Frame *frame):
        cdef PyObject *param = self.outputs[0]
        if HAS_GIL and self.reuses_result:
            return self.reused_result(<Param>param, frame)
        if not HAS_GIL or not (<Param>param).is_immutable_result:
            return self.success, (<Param>param).result(frame)
        # The last tuple is returned again while the value is the same. Without the GIL, threads would contend for it.
        cdef uint64_t word = frame.cells[(<Param>param).slot].low
        if self.last_answer is None or word != self.last_word:
            self.last_answer, self.last_word = (self.success, (<Param>param).result(frame)), word
        return self.last_answer

    cdef object reused_result(self, Param param, Frame *frame):
        """As `zip` does with its tuples, this returns the last handle or struct again if nothing else refers to it."""
        cdef void *filled = frame.slots[param.slot].p
        cdef bint is_handle = isinstance((<OutParam>param).codec.item, HandleCodec)
        cdef PyObject *item = unshared_item(<PyObject *>self.last_answer)
        if item != NULL and <uintptr_t>(<Pointer>item)._ptr == self.last_word and not is_freed(<Pointer>item):
            if is_handle:
                if word_at(filled) == (<Pointer>item)._ptr:
                    return self.last_answer
            elif not (<Struct>item)._kept:
                memcpy((<Pointer>item)._ptr, filled, (<Pointer>item)._size)
                return self.last_answer
        answer = self.success, param.result(frame)
        if answer[1] is not None and (is_handle or isinstance((<OutParam>param).codec.item, StructCodec)):
            self.last_answer, self.last_word = answer, <uintptr_t>(<Pointer>answer[1])._ptr
        return answer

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


cdef inline PyObject *unshared_item(PyObject *answer) noexcept:
    """The result in a `(status, result)` tuple if we hold the only references to both; otherwise NULL."""
    if answer == <PyObject *>None or reference_count(answer) != 1:
        return NULL
    cdef PyObject *item = PyTuple_GET_ITEM(<object>answer, 1)
    return item if reference_count(item) == 1 else NULL


cdef inline void place_arguments(Form *form, PyObject **values, Py_ssize_t count, int slots, Frame *frame) noexcept:
    cdef Py_ssize_t index
    frame.given = frame.bound
    for index in range(slots):
        frame.given[index] = NULL
    for index in range(count):
        frame.given[form.slots[index]] = values[index]


cdef void extend_form(Form *form, int slot, Need need) noexcept:
    form.slots[form.count] = slot
    form.count += 1
    if need == REQUIRED:
        form.required = form.count


cdef inline void put_item(tuple made, int index, value) noexcept:
    Py_INCREF(value)
    PyTuple_SET_ITEM(made, index, value)
