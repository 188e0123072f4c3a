cdef class Pointer:
    """An address, which keeps alive the object that it came from.

    Pointer(obj) takes None, an int, a ctypes pointer, a contiguous buffer, a device array, or an object with
    `as_c_void_p`. Pointers compare and hash by address. `p[n]` is the pointer `n` bytes on.
    """

    def __cinit__(self):
        self._size = UNKNOWN_SIZE

    def __init__(self, pyobj=None):
        try:
            self.init_from_pyobj(pyobj)
        except REFUSALS as error:
            raise locate(error, f"{type_name(self)}()")

    cdef int init_from_pyobj(self, object pyobj) except -1:
        cdef Holder holder = Holder()
        cdef View view
        view_of(pyobj, &view, &holder.keep)
        return adopt(self, &view, pyobj, holder.taken())

    cdef int _view(self, View *view) except -1:
        view.address, view.read_only = self._ptr, self._read_only
        view.size = 0 if is_freed(self) else self._size
        return 0

    cdef void *getPtr(self) noexcept:
        return self._ptr

    @staticmethod
    cdef Pointer fromPtr(void *ptr):
        cdef Pointer made = Pointer.__new__(Pointer)
        made._ptr = ptr
        return made

    @staticmethod
    cdef Pointer fromPyobj(object pyobj):
        return convert(Pointer, pyobj)

    @classmethod
    def fromObj(cls, pyobj):
        """fromObj($type, pyobj)\n--\n\n`pyobj` itself if it is of this class, else one with its address."""
        try:
            return convert(cls, pyobj)
        except REFUSALS as error:
            raise locate(error, f"{cls.__name__}.fromObj()")

    cpdef Pointer createRef(self):
        """createRef($self)\n--\n\nA pointer to this one's address, for a `T **` parameter."""
        cdef Pointer reference = Pointer.fromPtr(&self._ptr)
        reference._size, reference._owner = sizeof(void *), self
        return reference

    def as_c_void_p(self):
        """as_c_void_p($self)\n--\n\nThe address as a `ctypes.c_void_p`."""
        import ctypes
        return ctypes.c_void_p(<uintptr_t>self._ptr)

    @property
    def is_ptr_null(self):
        """Whether the address is 0."""
        return self._ptr == NULL

    def __int__(self):
        return <uintptr_t>self._ptr

    def __bool__(self):
        return self._ptr != NULL

    def __getitem__(self, offset):
        cdef Number signed = number_of(SIGNED, 8)
        cdef Py_ssize_t step = <Py_ssize_t>integer_bits(offset, &signed)
        if step < 0 or 0 <= self._size < step:
            raise IndexError(f"the offset {step} is outside the memory that {self!r} points to")
        cdef Pointer moved = Pointer.fromPtr(<void *>(<uintptr_t>self._ptr + step))
        moved._size = self._size - step if self._size >= 0 else UNKNOWN_SIZE
        moved._origin = origin_of(self)
        moved._read_only = self._read_only
        return moved

    def __iter__(self):
        raise TypeError(f"a {type_name(self)} is not iterable")

    def __eq__(self, other):
        if not isinstance(other, Pointer) or not (type(self) is type(other) or Pointer in (type(self), type(other))):
            return NotImplemented
        return self._ptr == (<Pointer>other)._ptr

    def __hash__(self):
        return hash(<uintptr_t>self._ptr)

    def __copy__(self):
        return alias(type(self), self)

    def __deepcopy__(self, memo):
        return self.__copy__()

    def __reduce__(self):
        raise TypeError(f"cannot pickle a {type_name(self)}: an address means nothing in another process")

    def __repr__(self):
        return f"<{type_name(self)} {<uintptr_t>self._ptr:#x}>"


cdef inline Pointer origin_of(Pointer pointer):
    return pointer if pointer._origin is None else pointer._origin


cdef int adopt(Pointer pointer, View *view, source, list needed) except -1:
    """Makes a null `pointer` point to the memory of `source`, and keep that and the `needed` objects alive."""
    origin = origin_of(source) if isinstance(source, Pointer) else None  # this also keeps the memory alive
    if origin is None and source is not None and not isinstance(source, int):
        needed = [source, *needed]
    with cython.critical_section(pointer):
        if pointer._ptr != NULL:
            # Views of the old memory may still exist, and would be left dangling.
            raise TypeError("it is already initialised")
        pointer._ptr, pointer._size, pointer._read_only = view.address, view.size, view.read_only
        pointer._owner = needed or None
        if origin is not None:
            pointer._origin = origin
    return 0


cdef int detach(Pointer pointer, bint freed) except -1:
    """Gives `pointer` a freed state of its own. Its origin stays alive, since another thread may be reading that."""
    with cython.critical_section(pointer):
        pointer._freed = freed
        if pointer._origin is not None:
            pointer._owner = [pointer._owner, pointer._origin]
            pointer._origin = None
    return 0


cdef Pointer alias(type kind, value):
    cdef Pointer made = kind.__new__(kind)
    made.init_from_pyobj(value)
    return made


cdef Pointer convert(type kind, object value):
    return value if isinstance(value, kind) else alias(kind, value)


cdef Pointer wrap(type kind, void *address, bint owner):
    """An instance of `kind` at `address`. A struct that is the `owner` of its memory passes it to free() later."""
    cdef Pointer made = new_instance(kind)
    made._ptr = address
    if isinstance(made, Struct):
        (<Struct>made)._foreign = not owner
        (<Struct>made)._adopted = address if owner else NULL
    return made


def host_memory(value):
    """A Pointer to the host memory that `value` stands for, and its size in bytes, or -1 if that is not known."""
    cdef Holder holder = Holder()
    cdef View view
    host_view_of(value, &view, &holder.keep)
    require_readable(value, &view)
    return alias(Pointer, value), view.size
