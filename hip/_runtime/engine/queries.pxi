# A query with no arguments and one small result, such as the thread's device. Its answer seldom changes, so while it
# does not the last tuple is given again.

cdef extern from "Python.h":
    Py_ssize_t references_to "Py_REFCNT"(PyObject *value)

ctypedef PyObject *(*UncheckedAnswer)(PyObject *function, Cell *cell) noexcept


cdef inline bint is_unchanged(Function function, uint64_t word) noexcept:
    cdef PyObject *answer = <PyObject *>function.last_answer
    if answer == <PyObject *>None or word != function.last_word:
        return False
    cdef PyObject *item = PyTuple_GET_ITEM(<object>answer, 1)
    # C can write through a handle, so one is never shared.
    return isinstance(<object>item, int) or (
        references_to(answer) == references_to(item) == 1 and <uintptr_t>(<Pointer>item)._ptr == word
    )


cdef object answer_query(Function function, Cell *cell):
    function.last_answer = (function.success, (<OutParam>function.outputs[0]).codec.item.load(cell, None))
    function.last_word = cell.low
    return function.last_answer


cdef PyObject *call_query(PyObject *carrier, PyObject **values, Py_ssize_t count, PyObject *names) noexcept:
    cdef PyObject *function = (<PyObject **>PyModule_GetState(carrier))[0]
    cdef Cell cell = Cell(0, 0), status = Cell(0, 0)
    cdef Slot slot
    if count or names or not (<Function>function).answered:
        return call(carrier, values, count, names)
    slot.p = &cell
    (<Function>function).thunk((<Function>function).symbol.known, &slot, &status)
    if status.low:
        return call(carrier, values, count, names)
    if not is_unchanged(<Function>function, cell.low):
        return (<UncheckedAnswer>answer_query)(function, &cell)
    Py_INCREF((<Function>function).last_answer)
    return <PyObject *>(<Function>function).last_answer
