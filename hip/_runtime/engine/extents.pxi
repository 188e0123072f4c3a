# The arithmetic by which annotations give a size from other arguments. It is done in doubles, which cannot wrap.

cdef enum Operation:
    CONSTANT
    ARGUMENT
    POINTEE
    ADD
    SUBTRACT
    MULTIPLY
    DIVIDE
    LARGER
    SMALLER
    EQUAL
    CHOOSE
    SPAN
    REACH
    LOOK_UP
    ASK

cdef dict OPERATIONS = {
    "+": ADD, "-": SUBTRACT, "*": MULTIPLY, "/": DIVIDE, "max": LARGER, "min": SMALLER, "==": EQUAL, "if": CHOOSE,
    "span": SPAN, "reach": REACH,
}

cdef struct Node:
    Operation operation
    int slot
    int offset
    int kind
    int size
    double value
    Node *operands[3]
    PyObject *extra  # LOOK_UP's dict, or ASK's Symbol

ctypedef int (*Query)(void *handle, void *answer) noexcept nogil


cdef Node *compile_extent(plan, resolve) except NULL:
    """Like the function that it belongs to, it is never freed."""
    cdef Node *node = <Node *>calloc(1, sizeof(Node))
    cdef Number number
    if node == NULL:
        raise MemoryError()
    if not isinstance(plan, list):
        node.value = plan
        return node
    name, *rest = plan
    if name in OPERATIONS:
        node.operation = OPERATIONS[name]
        for index, operand in enumerate(rest):
            node.operands[<int>index] = compile_extent(operand, resolve)
    elif name == "table":
        node.operation, node.operands[0], node.value = LOOK_UP, compile_extent(rest[0], resolve), rest[2]
        extra = {float(key): value for key, value in rest[1]}
    elif name == "ask":
        node.operation, node.slot, extra = ASK, rest[1], Symbol(resolve, rest[0])
    else:
        number = number_named(rest[1])
        node.operation = ARGUMENT if name == "argument" else POINTEE
        node.slot, node.kind, node.size, node.offset = rest[0], number.kind, number.size, sum(rest[2:])
    if node.operation in (LOOK_UP, ASK):
        Py_INCREF(extra)
        node.extra = <PyObject *>extra
    return node


cdef double ask(Symbol query, void *handle) noexcept:
    """What a sibling function says of a handle; 0 if it cannot say, for then the call itself will report why."""
    cdef uint64_t answer = 0
    cdef int status = 1
    cdef Query function
    try:
        function = <Query>query.address()
    except RuntimeError:
        return 0
    if handle != NULL:
        with nogil:
            status = function(handle, &answer)
    return 0 if status else answer


cdef double look_up(Node *node, double key) noexcept:
    return (<dict>node.extra).get(key, node.value)


cdef inline double number_at(const void *source, Node *node) noexcept:
    cdef int64_t bits = read_bits(source, node.kind, node.size)
    return <double>bits if bits >= 0 or node.kind == SIGNED else <double><uint64_t>bits


cdef inline double evaluate(Node *node, Frame *frame) noexcept:
    if node.operation == ARGUMENT:
        return number_at(&frame.slots[node.slot], node)
    return node.value if node.operation == CONSTANT else operate(node, frame)


cdef double reach(Node *offsets, Node *counts, double length, Frame *frame) noexcept:
    """Where the last of `length` pieces ends; 0 if an array is too short, which a check of its own reports."""
    cdef double end = 0, count
    cdef Py_ssize_t place
    cdef char *first = <char *>frame.slots[offsets.slot].p
    cdef char *second = <char *>frame.slots[counts.slot].p
    if first == NULL or 0 <= frame.sizes[offsets.slot] < length * offsets.size:
        return 0
    if second == NULL or 0 <= frame.sizes[counts.slot] < length * counts.size:
        return 0
    for place in range(<Py_ssize_t>length):
        count = number_at(second + place * counts.size, counts)
        end = max(end, number_at(first + place * offsets.size, offsets) + count) if count else end
    return end


cdef double operate(Node *node, Frame *frame) noexcept:
    cdef Operation operation = node.operation
    cdef double first, second, last
    if operation == ASK:
        return ask(<Symbol>node.extra, frame.slots[node.slot].p)
    if operation == POINTEE:
        if frame.slots[node.slot].p == NULL or 0 <= frame.sizes[node.slot] < node.offset + node.size:
            return 0
        return number_at(<char *>frame.slots[node.slot].p + node.offset, node)
    if operation == REACH:
        return reach(node.operands[0], node.operands[1], evaluate(node.operands[2], frame), frame)
    first = evaluate(node.operands[0], frame)
    if operation == LOOK_UP:
        return look_up(node, first)
    if operation == CHOOSE:
        return evaluate(node.operands[1 if first else 2], frame)
    second = evaluate(node.operands[1], frame)
    if operation == SPAN:
        # `first` pieces of length `last`, each `second` on from the one before.
        last = evaluate(node.operands[2], frame)
        return (first - 1) * fabs(second) + last if first > 0 and last > 0 else 0
    if operation == MULTIPLY:
        return first * second
    if operation == ADD:
        return first + second
    if operation == SUBTRACT:
        return first - second
    if operation == DIVIDE:
        return floor(first / second) if second else 0
    if operation == EQUAL:
        return first == second
    return max(first, second) if operation == LARGER else min(first, second)


cdef struct Check:
    # An argument, or a pointer field of it, must reach this far.
    int slot
    int field  # the field's offset; -1 for the argument itself
    bint written
    Node *count
    double unit  # in bytes
    PyObject *path


cdef int refuse_size(double needed, Py_ssize_t size, bint null, str prefix) except -1:
    if null:
        raise ValueError(f"{prefix}it must not be None or NULL")
    raise ValueError(f"{prefix}the call needs {needed:.0f} bytes of it, and it has {size}")


cdef int check_field(Check *check, Frame *frame) except -1:
    if frame.given[check.slot] == NULL or not isinstance(<object>frame.given[check.slot], Struct):
        return 0
    cdef Struct record = <Struct>frame.given[check.slot]
    cdef Kept kept = kept_at(record, <char *>record._ptr + check.field)
    if kept is None or kept.view.size < 0:
        return 0
    cdef double needed = evaluate(check.count, frame) * check.unit
    if needed > kept.view.size:
        refuse_size(needed, kept.view.size, False, f"{<str>check.path}: ")
    if needed and check.written and kept.view.read_only:
        raise ValueError(f"{<str>check.path}: it is read-only, and the call writes to it")
    return 0


cdef int refuse_argument(double needed, int slot, Frame *frame) except -1:
    given = <object>frame.given[slot] if frame.given[slot] else None
    if isinstance(given, NDBuffer) and is_freed(given):
        raise ValueError(FREED)
    if is_opaque(given):
        raise TypeError(f"expected memory, got a handle of the kind {type_name(given)}")
    return refuse_size(needed, frame.sizes[slot], frame.slots[slot].p == NULL, "")


cdef inline int run_check(Check *check, Frame *frame) except -1:
    cdef double needed
    if check.field >= 0:
        return check_field(check, frame)
    if frame.sizes[check.slot] >= 0:
        needed = evaluate(check.count, frame) * check.unit
        if needed > frame.sizes[check.slot]:
            refuse_argument(needed, check.slot, frame)
    return 0
