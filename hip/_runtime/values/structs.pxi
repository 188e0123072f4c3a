# Structs and unions.

@cython.final
cdef class Layout:
    """What the instances of one Struct class share."""
    cdef readonly Py_ssize_t size
    cdef readonly Py_ssize_t align
    cdef readonly tuple fields
    cdef readonly dict defaults
    cdef readonly bint portable  # it holds no address, so its bytes mean the same in another process
    cdef readonly bint is_complex

    def __init__(self, size, align, fields, defaults, portable, is_complex):
        self.size, self.align, self.fields, self.defaults = size, align, fields, defaults
        self.portable, self.is_complex = portable, is_complex


@cython.final
@cython.internal
cdef class Kept:
    """The value of a pointer field or of a handle's array, which is kept alive while C may use its memory."""
    cdef object value
    cdef list objects  # whatever else the conversion made
    cdef View view


@cython.internal
cdef class Deferred:
    """A field's value that is converted only when the struct is passed to a call."""
    cdef tuple values

    cdef int convert(self, Struct record, char *field, Keep *keep) except -1:
        raise NotImplementedError


cdef class Struct(Pointer):
    """A C struct or union, which is also a pointer to it.

    Its fields are given by position or by name, and the rest are zero. A nested struct is a view that keeps its
    parent alive, and a pointer field keeps alive what it was given. `fromObj` gives a view of other memory.
    """

    def __init__(self, *values, **named):
        cdef Layout layout = layout_of(type(self))
        if self._ptr != NULL:
            raise TypeError(f"{type_name(self)}(): it is already initialised")
        if len(values) > len(layout.fields):
            raise TypeError(f"{type_name(self)}() takes at most {len(layout.fields)} values, got {len(values)}")
        allocate(self, layout)
        cdef Py_ssize_t index
        for name, value in layout.defaults.items():
            setattr(self, name, value)
        for index in range(len(values)):
            setattr(self, layout.fields[index], values[index])
        for name, value in named.items():
            if name not in layout.fields:
                raise TypeError(f"{type_name(self)}() has no field {name!r}; it has {', '.join(layout.fields)}")
            if name in layout.fields[:len(values)]:
                raise TypeError(f"{type_name(self)}() got two values for {name!r}")
            setattr(self, name, value)

    def __dealloc__(self):
        PyMem_Free(self._storage)
        c_free(self._adopted)

    cdef int init_from_pyobj(self, object pyobj) except -1:
        cdef Layout layout = layout_of(type(self))
        cdef Holder holder = Holder()
        cdef View view
        struct_view(pyobj, type(self), &view, &holder.keep)
        if 0 <= view.size < layout.size:
            raise ValueError(f"a {type_name(self)} takes {layout.size} bytes, and the buffer has {view.size}")
        if view.read_only or view.size >= 0 and <uintptr_t>view.address % layout.align:
            allocate(self, layout)
            memcpy(self._ptr, view.address, layout.size)
            return 0
        self._foreign = view.size < 0
        adopt(self, &view, pyobj, holder.taken())
        if isinstance(pyobj, Struct):
            self._owner = root_of(pyobj)
        return 0

    cdef int _view(self, View *view) except -1:
        view.address, view.size = self._ptr, 0 if is_freed(self) else self._size
        return 0

    @classmethod
    def c_sizeof(cls):
        """c_sizeof($type)\n--\n\nThe size in bytes."""
        return layout_of(cls).size

    @classmethod
    def allocate(cls, count=1):
        """allocate($type, count=1)\n--\n\nThe first of an array of `count` structs that are all zero."""
        cdef Layout layout = layout_of(cls)
        most = MAX_SCRATCH // layout.size
        if not 1 <= count <= most:
            raise ValueError(f"{cls.__name__}.allocate() argument 'count': it must be 1 to {most}")
        cdef Struct made = new_instance(cls)
        allocate(made, layout, count)
        return made

    @classmethod
    def PROPERTIES(cls):
        """PROPERTIES($type)\n--\n\nThe names of the fields."""
        return list(layout_of(cls).fields)

    def _element(self, index):
        """The struct `index` places on, in an array that starts with this one."""
        cdef Py_ssize_t size = layout_of(type(self)).size, place = index
        if place < 0 or (self._size >= 0 and place >= self._size // size):
            raise IndexError(f"{type_name(self)}: there is no element {index}")
        return part_of(self, type(self), <char *>storage_of(self) + place * size, size)

    def __getitem__(self, index):
        names = layout_of(type(self)).fields.__getitem__(index)
        return [getattr(self, name) for name in names] if isinstance(index, slice) else getattr(self, names)

    def __iter__(self):
        return iter(self[:])

    def __contains__(self, value):
        return value in self[:]

    def __getbuffer__(self, Py_buffer *buffer, int flags):
        PyBuffer_FillInfo(buffer, self, storage_of(self), layout_of(type(self)).size, False, flags)

    def __eq__(self, other):
        if type(other) is not type(self):
            return NotImplemented
        if self._foreign or (<Struct>other)._foreign:
            return self._ptr == (<Struct>other)._ptr  # the memory may not be readable
        return bytes(self) == bytes(other)

    def __hash__(self):
        return hash(<uintptr_t>self._ptr if self._foreign else bytes(self))

    def __copy__(self):
        return snapshot_of(self)

    def __reduce__(self):
        if not layout_of(type(self)).portable:
            return Pointer.__reduce__(self)
        stored = import_late("hip._runtime.stored")
        return stored.restore_struct, (stored.FORMAT, type(self), bytes(self))

    def __repr__(self):
        if self._foreign or self._ptr == NULL:
            return Pointer.__repr__(self)
        shown = [f"{name}={getattr(self, name)!r}" for name in layout_of(type(self)).fields]
        return f"{type_name(self)}({', '.join(shown)})"


cdef inline Layout layout_of(type kind):
    return kind._layout


cdef int allocate(Struct record, Layout layout, Py_ssize_t count=1) except -1:
    # Python's allocator is fast, and its addresses are too large to be mistaken for numbers.
    record._storage = PyMem_Calloc(1, count * layout.size + layout.align)
    if record._storage == NULL:
        raise MemoryError()
    record._ptr = <void *>((<uintptr_t>record._storage + layout.align - 1) & -layout.align)
    record._size = count * layout.size
    return 0


cdef Struct new_struct(type kind, const void *value):
    """A copy of `value`; all zero if that is NULL."""
    return copy_struct(kind, layout_of(kind), value)


cdef Struct copy_struct(type kind, Layout layout, const void *value):
    cdef Struct made = new_instance(kind)
    allocate(made, layout)
    if value != NULL:
        memcpy(made._ptr, value, made._size)
    return made


cdef inline void *storage_of(Struct record) except NULL:
    if record._ptr == NULL:
        raise ValueError(f"this {type_name(record)} is a NULL pointer")
    if is_freed(record):
        raise ValueError(f"the memory of this {type_name(record)} has been freed")
    return record._ptr


cdef inline Struct root_of(Struct record):
    """The outermost struct that contains this one."""
    return <Struct>record._owner if isinstance(record._owner, Struct) else record


cdef Struct part_of(Struct parent, type kind, void *address, Py_ssize_t size):
    cdef Struct part = kind.__new__(kind)
    part._ptr, part._size, part._owner = address, size, root_of(parent)
    part._origin = parent._origin
    return part


cdef dict kept_within(Struct record):
    """What this struct's fields keep alive, by each field's offset."""
    cdef dict kept = root_of(record)._kept
    if not kept:
        return {}
    start, size = <uintptr_t>record._ptr, layout_of(type(record)).size
    return {place - start: each for place, each in PyDict_Items(kept) if start <= place < start + size}


cdef dict kept_table(Struct record):
    """The outermost struct's `_kept`. It is also the lock under which a field and its entry change together."""
    cdef Struct root = root_of(record)
    # Once there is a table, the root is not locked: waiting for it would suspend a critical section on the table.
    if root._kept is None:
        table = {}  # allocating can let another thread run, so it must not come between the check and the store
        with cython.critical_section(root):
            if root._kept is None:
                root._kept = table
    return root._kept


cdef int set_kept(Struct record, void *field, Kept kept) except -1:
    kept_table(record)[<uintptr_t>field] = kept
    return 0


cdef Kept kept_at(Struct record, void *field):
    """What a pointer field keeps alive; None if C has since stored another address in it."""
    cdef dict all_kept = root_of(record)._kept
    cdef Kept kept = all_kept.get(<uintptr_t>field) if all_kept else None
    return kept if kept is not None and memcmp(field, &kept.view.address, sizeof(void *)) == 0 else None


# A thread in a critical section still lets other threads run when it waits for a lock, runs a finalizer or, before
# Python 3.12, allocates a container. The sections below therefore list the entries first, and then only copy.
cdef Struct snapshot_of(Struct record):
    """A copy that keeps alive just what its own bytes point to, even if another thread is setting a field."""
    cdef Struct copy = new_struct(type(record), NULL)
    cdef char *start = <char *>storage_of(record)
    cdef dict table = kept_table(record)
    with cython.critical_section(table):
        entries = PyDict_Items(table)
        memcpy(copy._ptr, start, copy._size)
    for address, kept in entries:
        if 0 <= (offset := address - <uintptr_t>start) < copy._size:
            set_kept(copy, <char *>copy._ptr + <Py_ssize_t>offset, kept)
    return copy


cdef int copy_into(Struct record, char *target, Struct source, Py_ssize_t size) except -1:
    """Copies `source` to `target` within `record`, which then keeps alive what `source` does."""
    cdef Struct copy = snapshot_of(source)
    cdef dict table = kept_table(record), entries = kept_within(copy)
    with cython.critical_section(table):
        replaced = PyDict_Items(table)  # the old values must outlive the section
        memcpy(target, copy._ptr, size)
        for address, _ in replaced:
            if <uintptr_t>target <= <uintptr_t>address < <uintptr_t>target + size:
                del table[address]
        for offset, kept in entries.items():
            table[<uintptr_t>target + <uintptr_t>offset] = kept
    return 0


cdef int prepare_struct(Struct record, Keep *keep) except -1:
    """Prepares a struct for C. Its referents are held too, because another thread may reassign a field meanwhile."""
    cdef Kept kept
    if not root_of(record)._kept:
        return 0
    within = kept_within(record)
    hold(keep, within)
    if keep.for_call:
        for offset, kept in within.items():
            if isinstance(kept.value, Deferred):
                (<Deferred>kept.value).convert(record, <char *>record._ptr + <Py_ssize_t>offset, keep)
    return 0


cdef int require_live_fields(value) except -1:
    """Refuses a struct, or a list of structs, that points to an array which has been freed."""
    cdef Kept kept
    if isinstance(value, (list, tuple)):
        for item in value:
            require_live_fields(item)
    elif isinstance(value, Struct) and root_of(value)._kept:
        for offset, kept in kept_within(value).items():
            if kept_at(value, <char *>(<Struct>value)._ptr + <Py_ssize_t>offset) is None:
                continue
            if isinstance(kept.value, Pointer) and not isinstance(kept.value, Handle) and is_freed(kept.value):
                raise ValueError(f"a field of the {type_name(value)} points to an array whose memory has been freed")
            require_live_fields(kept.value)
    return 0


cdef int struct_view(value, type kind, View *view, Keep *keep) except -1:
    if isinstance(value, Struct) and isinstance(value, kind):
        prepare_struct(value, keep)
    elif isinstance(value, (Struct, Handle)):
        raise TypeError(f"expected a {kind.__name__}, got {type_name(value)}")
    return host_view_of(value, view, keep)
