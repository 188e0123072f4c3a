# The most recent failed calls. `hip.check` gets only a result tuple, and looks here for the function's name.

cdef enum:
    REMEMBERED_FAILURES = 32

cdef list failures = [None] * REMEMBERED_FAILURES  # a ring buffer of [result, function name, detail]
cdef size_t failure_count = 0


cdef tuple note_failure(tuple result, str function):
    global failure_count
    failure_count += 1
    failures[failure_count % REMEMBERED_FAILURES] = [result, function, ""]
    return result


cdef list find_failure(result):
    for failure in failures:
        if failure is not None and failure[0] is result:
            return failure
    return [result, "", ""]


def explain(result, str detail):
    """Attaches text, such as a compiler's log, to a failed call's result. `hip.check` shows it."""
    find_failure(result)[2] = detail


def failure_of(result):
    """The function that returned `result`, and the text attached to it. Each is empty if it is not known."""
    return tuple(find_failure(result)[1:])
