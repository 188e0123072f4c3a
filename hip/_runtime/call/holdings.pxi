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
        for name, kept in list(holdings.objects.items()):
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


cdef int mark_freed(value) except -1:
    """Makes every Python object that came from this array or handle unusable."""
    pointer = handle_behind(value)
    if pointer is None and not isinstance(value, Pointer):
        return 0
    cdef Pointer origin = origin_of(value if pointer is None else pointer)
    if isinstance(origin, Handle):
        lifetimes.release(FILLED_LATER, <uintptr_t>&origin._ptr)
    # A plain Pointer may be reused for another value, so only what was made from it is marked.
    if isinstance(origin, (NDBuffer, Handle)):
        origin._freed = True
    elif isinstance(value, (NDBuffer, Handle)):
        (<Pointer>value)._freed, (<Pointer>value)._origin = True, None
    return 0
