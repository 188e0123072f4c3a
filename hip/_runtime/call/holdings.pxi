# What a call does to the registry of lifetimes: the arrays that a handle keeps, and the sizes that it remembers.

@cython.final
@cython.internal
cdef class HandleEffects:
    """The effects of one function on the entry of one of its handle parameters."""
    cdef Param param
    cdef str table
    cdef bint creates
    cdef bint uses
    cdef bint releases
    cdef list kept  # for each kept argument: its slot, its name, and an expression that numbers it or 0
    cdef list facts  # for each fact: its name and its expression

    def __init__(self, plan, Symbol function, list params):
        self.param, self.table = params[plan["slot"]], plan["table"]
        self.creates, self.uses, self.releases = plan["creates"], plan["uses"], plan["releases"]
        self.kept = [
            (each["slot"], each["name"], <uintptr_t>compile_expression(each["index"], function))
            for each in plan["kept"]
        ]
        self.facts = [(name, <uintptr_t>compile_expression(each, function)) for name, each in plan["facts"].items()]
        if isinstance(self.param, LaterOutParam):
            self.table = FILLED_LATER

    cdef uintptr_t address(self, Frame *frame) noexcept:
        cdef void *passed = frame.slots[self.param.slot].p
        if self.creates and passed != NULL and not isinstance(self.param, LaterOutParam):
            return <uintptr_t>word_at(passed)
        return <uintptr_t>passed

    cdef int check_kept(self, Frame *frame) except -1:
        """The call uses the handle's arrays. A fact with an array's name is the number of bytes that it needs."""
        cdef Kept kept
        holdings = lifetimes.entries(self.table).get(self.address(frame))
        if holdings is None:
            return 0
        for name, kept in PyDict_Items(holdings.objects):
            try:
                require_memory(kept.value)
                check_view(kept.value, &kept.view, holdings.facts.get(name, 0), False)
            except REFUSALS as error:
                raise locate(error, f"its {name}")
        return 0

    cdef int record(self, Frame *frame) except -1:
        """Updates the entry after a successful call."""
        cdef uintptr_t address = self.address(frame)
        if address == 0 or not (self.kept or self.facts):
            return 0
        facts = {name: evaluate(<Node *><uintptr_t>node, frame) for name, node in self.facts}
        if self.creates and not isinstance(self.param, LaterOutParam):
            lifetimes.release(self.table, address)  # C code may have destroyed an earlier handle at this address
        holdings = lifetimes.holdings(self.table, address)
        holdings.facts.update(facts)
        for slot, name, index in self.kept:
            if index:
                name = f"{name} {evaluate(<Node *><uintptr_t>index, frame):.0f}"
            if frame.kept[<int>slot] == NULL:
                holdings.objects.pop(name, None)
            else:
                holdings.objects[name] = <object>frame.kept[<int>slot]
        return 0


cdef Pointer freed_with(value):
    """The array or handle whose state changes if a call frees `value`; None if no Python object has that state."""
    pointer = handle_behind(value)
    if pointer is None and not isinstance(value, Pointer):
        return None
    cdef Pointer origin = origin_of(value if pointer is None else pointer)
    if isinstance(origin, (NDBuffer, Handle)):
        return origin
    # A plain Pointer may be reused for another value, so only what was made from it is marked.
    return value if isinstance(value, (NDBuffer, Handle)) else None


cdef bint begin_freeing(Pointer pointer) except -1:
    """Of several threads that free the same object, only one gets True, so the library never sees a double free."""
    with cython.critical_section(pointer):
        if pointer._freed or pointer._being_freed:
            return False
        pointer._being_freed = True
        return True


cdef int end_freeing(Pointer pointer, bint succeeded) except -1:
    """After a success, every Python object that came from this array or handle is unusable."""
    if succeeded:
        detach(pointer, True)
    with cython.critical_section(pointer):
        pointer._being_freed = False
    if succeeded and isinstance(pointer, Handle):
        lifetimes.release(FILLED_LATER, <uintptr_t>&pointer._ptr)
    return 0


cdef int refuse_second_free(Param param, Frame *frame) except -1:
    """Gives the outcome that the call would have had after the other thread's."""
    if isinstance(param, PointerParam) and (<PointerParam>param).is_address:
        frame.slots[param.slot].p = <void *>DANGLING
        return 0
    frame.blamed = <PyObject *>param
    raise ValueError(f"this {type_name(<object>frame.given[param.slot])} has been destroyed")
