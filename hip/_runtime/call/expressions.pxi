# Evaluating the expressions by which annotations compute a size from the arguments. The arithmetic is in doubles, so
# that a huge argument gives a huge size instead of an integer overflow.

cdef enum Operation:
    CONSTANT
    ARGUMENT
    POINTEE
    ELEMENT
    ADD
    SUBTRACT
    MULTIPLY
    DIVIDE
    LARGER
    SMALLER
    EQUAL
    LESS
    CHOOSE
    SPAN
    VECTOR
    BATCHES
    REACH
    LOOK_UP
    ASK
    RECALL
    ROCM_VERSION

cdef dict OPERATORS = {
    "+": ADD, "-": SUBTRACT, "*": MULTIPLY, "/": DIVIDE, "max": LARGER, "min": SMALLER, "==": EQUAL, "<": LESS,
    "if": CHOOSE, "span": SPAN, "batches": BATCHES, "reach": REACH,
}
cdef dict READERS = {"argument": ARGUMENT, "pointee": POINTEE, "element": ELEMENT}

cdef struct Node:
    Operation operation
    int slot
    int offset
    int size
    uint64_t mask  # the bits of a slot that hold the number
    uint64_t sign_bit  # 0 if it is unsigned
    double value
    Node *operands[3]
    PyObject *extra  # the Python object that LOOK_UP, ASK, RECALL or ROCM_VERSION needs

ctypedef int (*Query)(void *handle, void *first, void *second, void *third) noexcept nogil


cdef bint is_vector(Node *node) noexcept:
    """Whether the node is `span(n, incx, 1)`, which is common enough to have a fast path."""
    if node.operation != SPAN or node.operands[0].operation != ARGUMENT or node.operands[1].operation != ARGUMENT:
        return False
    return node.operands[2].operation == CONSTANT and node.operands[2].value == 1


cdef Node *compile_expression(plan, Symbol function) except? NULL:
    """Returns NULL if `plan` is None. Nodes are never freed, just as the functions that they belong to are not."""
    if plan is None:
        return NULL
    cdef Node *node = <Node *>calloc(1, sizeof(Node))
    cdef Number number
    if node == NULL:
        raise MemoryError()
    if not isinstance(plan, list):
        node.value = plan
        return node
    name, *rest = plan
    operands, extra = [], None
    if name in OPERATORS:
        node.operation, operands = OPERATORS[name], rest
    elif name in READERS:
        number = number_named(rest[1])
        node.operation, node.slot, node.offset = READERS[name], rest[0], sum(rest[2:])
        node.size, node.mask = number.size, number_of(UNSIGNED, number.size).high
        node.sign_bit = number.high + 1 if number.kind == SIGNED else 0
    elif name == "table":
        node.operation, operands, node.value = LOOK_UP, rest[:1], rest[2]
        extra = {float(key): value for key, value in rest[1]}
    elif name == "ask":
        node.operation, extra, node.slot, node.offset = ASK, Symbol(function.resolve, rest[0]), rest[1], rest[2]
    elif name == "recall":
        node.operation, operands, extra = RECALL, rest[2:], (lifetimes.entries(rest[0]), rest[1])
    elif name == "rocm":
        node.operation, node.value, extra = ROCM_VERSION, -1, rest[0]
    else:
        raise ValueError(f"{function.name}: its plan has the unknown operation {name!r}")
    for index, operand in enumerate(operands):
        node.operands[<int>index] = compile_expression(operand, function)
    if is_vector(node):
        node.operation = VECTOR
    Py_INCREF(extra)
    node.extra = <PyObject *>extra
    return node


cdef double ask(Node *node, void *handle) noexcept:
    """One result of a query about a handle. If the query fails it gives 0, and the call itself reports the problem."""
    cdef uint64_t[3] answers = [0, 0, 0]
    cdef int status = 1
    cdef Query query
    try:
        query = <Query>(<Symbol>node.extra).address()
    except RuntimeError:
        return 0
    if handle != NULL:
        # A query with fewer results ignores the other arguments.
        with nogil:
            status = query(handle, &answers[0], &answers[1], &answers[2])
    return 0 if status else answers[node.offset]


cdef double recall(Node *node, double handle, double default) noexcept:
    entries, name = <tuple>node.extra
    holdings = (<dict>entries).get(<uintptr_t>handle)
    return default if holdings is None else holdings.facts.get(name, default)


cdef double rocm_version(Node *node) noexcept:
    try:
        node.value = import_late(<str>node.extra)._library.rocm_version()
    except RuntimeError:
        return 0  # the call itself reports that the library is missing
    return node.value


cdef double look_up(Node *node, double key) noexcept:
    return (<dict>node.extra).get(key, node.value)


cdef inline double number_in(uint64_t word, Node *node) noexcept:
    cdef int64_t bits = <int64_t>(((word & node.mask) ^ node.sign_bit) - node.sign_bit)
    return <double>bits if bits >= 0 or node.sign_bit else <double><uint64_t>bits


cdef double pointee(Node *node, Py_ssize_t offset, Frame *frame) noexcept:
    """A number behind a pointer argument. If the memory is too short it gives 0, and another check reports that."""
    if frame.slots[node.slot].p == NULL or 0 <= frame.sizes[node.slot] < offset + node.size:
        return 0
    return number_in(read_bits(<char *>frame.slots[node.slot].p + offset, UNSIGNED, node.size), node)


cdef double reach(Node *offsets, Node *counts, double length, Frame *frame) noexcept:
    """The end of the furthest of `length` pieces, whose offsets and counts are in two host arrays."""
    cdef double end = 0, count
    cdef Py_ssize_t index
    if frame.slots[counts.slot].p == NULL or 0 <= frame.sizes[counts.slot] < length * counts.size:
        return 0
    for index in range(<Py_ssize_t>length):
        count = pointee(counts, index * counts.size, frame)
        if count:
            end = max(end, pointee(offsets, index * offsets.size, frame) + count)
    return end


cdef inline double batches(double count, double stride, double length, Frame *frame) noexcept:
    """The pointer is that of the first batch, so with a negative stride the other batches lie before it."""
    if count <= 0 or length <= 0:
        return 0
    if stride >= 0:
        return 0 if frame.measures_backwards else (count - 1) * stride + length
    frame.has_negative_stride = True
    return (count - 1) * -stride if frame.measures_backwards else length


cdef inline double argument(Node *node, Frame *frame) noexcept:
    return number_in(frame.slots[node.slot].u8, node)


cdef inline double vector(Node *node, Frame *frame) noexcept:
    cdef double count = argument(node.operands[0], frame)
    return (count - 1) * fabs(argument(node.operands[1], frame)) + 1 if count > 0 else 0


cdef double evaluate(Node *node, Frame *frame) noexcept:
    if node.operation == ARGUMENT:
        return argument(node, frame)
    if node.operation == VECTOR:
        return vector(node, frame)
    return node.value if node.operation == CONSTANT else operate(node, frame)


cdef double operate(Node *node, Frame *frame) noexcept:
    cdef Operation operation = node.operation
    cdef double first, second, last
    if operation == ASK:
        return ask(node, frame.slots[node.slot].p)
    if operation == POINTEE:
        return pointee(node, node.offset, frame)
    if operation == ELEMENT:
        return pointee(node, frame.index * node.size, frame)
    if operation == REACH:
        return reach(node.operands[0], node.operands[1], evaluate(node.operands[2], frame), frame)
    if operation == ROCM_VERSION:
        return node.value if node.value >= 0 else rocm_version(node)
    first = evaluate(node.operands[0], frame)
    if operation == LOOK_UP:
        return look_up(node, first)
    if operation == CHOOSE:
        return evaluate(node.operands[1 if first else 2], frame)
    second = evaluate(node.operands[1], frame)
    if operation == SPAN:
        # There are `first` pieces of length `last`, and their starts are `second` apart.
        last = evaluate(node.operands[2], frame)
        return (first - 1) * fabs(second) + last if first > 0 and last > 0 else 0
    if operation == BATCHES:
        return batches(first, second, evaluate(node.operands[2], frame), frame)
    if operation == RECALL:
        return recall(node, first, second)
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
    if operation == LESS:
        return first < second
    return max(first, second) if operation == LARGER else min(first, second)
