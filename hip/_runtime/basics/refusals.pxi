# A refusal is an exception about a bad value. On its way out, each layer adds where the value was.

cdef tuple REFUSALS = (TypeError, ValueError, OverflowError, BufferError, IndexError)
cdef str FREED = "the array's memory has been freed"


cdef str type_name(value):
    return type(value).__name__


cdef bint is_from_user_code(error) except -1:
    """Whether the exception was raised outside the bindings, as by an argument's `__index__` method."""
    traceback = error.__traceback__
    while traceback is not None:
        package = traceback.tb_frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in ("hip", "hip_python_as_cuda"):
            return True
        traceback = traceback.tb_next
    return False


cpdef object locate(error, str place):
    """Adds `place` to a refusal and returns it. The exception keeps its class, its traceback and its cause."""
    if not isinstance(error, REFUSALS):
        return error
    if not is_from_user_code(error):
        if type(error) in REFUSALS:
            error.args = (f"{place}: {error}",)
            return error
        if isinstance(error, UnicodeError):
            error.reason = f"{place}: {error.reason}"
            return error
    error.__notes__ = [*getattr(error, "__notes__", ()), f"while converting {place}"]
    return error


cdef bint is_instance(value, str module, str name) except -1:
    """`isinstance` for a class of a module that we never import. If the module is not loaded, it has no instances."""
    found = sys.modules.get(module)
    return found is not None and isinstance(value, getattr(found, name))
