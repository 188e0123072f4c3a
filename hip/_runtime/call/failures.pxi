# The most recent failed calls. `hip.check` gets only a result tuple, and looks here for the function's name.

cdef enum:
    REMEMBERED_FAILURES = 32

cdef dict failures = {}  # a ring buffer of [result, function name, detail]
cdef uint64_t failure_count = 0
# Other threads can overwrite the whole ring between a call and its check, so each thread also keeps its last failure.
cdef object this_thread = import_late("_thread")._local()


cdef tuple note_failure(tuple result, str function):
    this_thread.failure = failures[atomic_increment(&failure_count) % REMEMBERED_FAILURES] = [result, function, ""]
    return result


cdef list find_failure(result):
    for failure in [getattr(this_thread, "failure", None), *failures.copy().values()]:
        if failure is not None and failure[0] is result:
            return failure
    return [result, "", ""]


def explain(result, str detail):
    """Attaches text, such as a compiler's log, to a failed call's result. `hip.check` shows it."""
    find_failure(result)[2] = detail


def failure_of(result):
    """The function that returned `result`, and the text attached to it. Each is empty if it is not known."""
    return tuple(find_failure(result)[1:])
