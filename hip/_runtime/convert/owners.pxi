# Finding the Python objects that own the memory which an argument refers to.

def memory_owners(value):
    """The objects that must stay alive for the addresses in `value` to stay valid.

    Host buffers and callbacks come back as Pointers, and other packages' device arrays as they are. Memory that a
    library allocated has no owner.
    """
    if isinstance(value, Deferred):
        value = [each for each in (<Deferred>value).values if passing_of(each).category == NOT_BY_VALUE]
    elif isinstance(value, Struct):
        value = [(<Kept>kept).value for kept in kept_within(value).values()]
    if isinstance(value, (list, tuple)):
        owners = []
        for each in frozen(value):
            owners += memory_owners(each)
        return owners
    if isinstance(value, Pointer):
        origin = origin_of(value)
        owns = isinstance(origin, (Callback, Struct)) or (<Pointer>origin)._owner is not None
        return [value] if owns and not isinstance(value, Handle) else []
    if protocol_of(value) in (BUFFER, CTYPES_SCALAR, CTYPES_POINTER):
        return [Pointer(value)]  # the Pointer also keeps the buffer from being resized
    return [value] if hasattr(value, "__cuda_array_interface__") or hasattr(value, "__dlpack__") else []
