# Memory with a shape.

cdef dict SPACES = {"host": HOST_SPACE, "device": DEVICE_SPACE, "pinned": PINNED_SPACE, "managed": MANAGED_SPACE}


cdef class NDBuffer(Pointer):
    """Memory with a shape and an element type, which slices as a NumPy array does and never owns a device's memory.

    It wraps a buffer, an object with `__cuda_array_interface__` or `__dlpack__`, or an address. It offers
    `__cuda_array_interface__`, DLPack and, where the CPU can read the memory, the buffer protocol.
    """

    cdef int init_from_pyobj(self, object pyobj) except -1:
        cdef NDBuffer source = None
        if isinstance(pyobj, NDBuffer):
            source = pyobj
        elif not isinstance(pyobj, Pointer) and protocol_of(pyobj) == OTHER:
            source = import_array(pyobj)
            if source is not None and (stream := stream_of(source)) is not None:
                import_late("hip._services.devices").synchronize(stream)
        if source is not None:
            return copy_array(source, self)
        Pointer.init_from_pyobj(self, pyobj)
        if self._size >= 0 and protocol_of(pyobj) == BUFFER:
            self._geometry = import_late("hip._runtime.geometry").of_buffer(memoryview(pyobj))
            self._space = HOST_SPACE
        return 0

    cdef int _view(self, View *view) except -1:
        if self._strided:
            raise ValueError("the array is not contiguous")
        view.address, view.size, view.read_only = self._ptr, 0 if is_freed(self) else self._size, self._read_only
        view.on_device = self._space == DEVICE_SPACE
        return 0

    @staticmethod
    cdef NDBuffer fromPtr(void *ptr):
        return wrap(NDBuffer, ptr, False)

    @staticmethod
    cdef NDBuffer fromPyobj(object pyobj):
        return convert(NDBuffer, pyobj)

    @classmethod
    def from_dlpack(cls, source, *, stream=None):
        """from_dlpack($type, source, *, stream=None)\n--\n
        A view of a DLPack tensor, whose pending work is ordered before what is next queued on `stream`."""
        cdef NDBuffer made = cls.__new__(cls)
        address = stream_address(stream)
        copy_array(import_tensor(source, address), made)
        made._stream = address or None
        return made

    def configure(self, *, shape=None, typestr=None, itemsize=None, stream=..., read_only=None, _force=False):
        """configure($self, *, shape=None, typestr=None, itemsize=None, stream=..., read_only=None, _force=False)\n--\n
        Changes the shape or the element type, and returns the array. Only `_force` lets its size in bytes change.

        `stream` is the one on which work for the array may be pending."""
        old = new = geometry_of(self)
        try:
            if stream is ...:
                stream = stream_of(self)
            elif stream is not None:
                stream = stream_address(stream)
            if shape is not None or typestr is not None or itemsize is not None:
                new = old.reconfigured(shape, typestr, itemsize, _force or self._size < 0)
        except REFUSALS as error:
            raise locate(error, f"{type_name(self)}.configure()")
        # An element type alone says nothing about the size of the memory at a bare address.
        size = new.nbytes if new is not old and (shape is not None or self._size >= 0) else UNKNOWN_SIZE
        with cython.critical_section(self):
            self._geometry, self._stream, self._size = new, stream, max(self._size, size)
        if read_only is not None:
            if not read_only and self._read_only and self._space == HOST_SPACE and not _force:
                raise ValueError(f"{type_name(self)}.configure(): the buffer is read-only")
            self._read_only = read_only
        return self

    def __getitem__(self, index):
        offset, part = geometry_of(self).sliced(index, self._size >= 0)
        cdef NDBuffer made = type(self).__new__(type(self))
        copy_array(self, made)
        made._ptr = <void *>(<uintptr_t>self._ptr + <Py_ssize_t>offset)
        made._geometry, made._strided = part, not part.contiguous
        if self._size >= 0:
            # Programs use `x[i]` as C uses `&x[i]`, so a single element reaches to the end of the array.
            made._size = part.nbytes if part.shape or self._strided else self._size - offset
        return made

    def __iter__(self):
        return map(self.__getitem__, range(len(self)))

    def __len__(self):
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    @property
    def shape(self):
        """The length of each axis."""
        return geometry_of(self).shape

    @property
    def strides(self):
        """The distance in bytes between neighbouring elements along each axis."""
        return geometry_of(self).strides

    @property
    def ndim(self):
        """The number of axes."""
        return len(geometry_of(self).shape)

    @property
    def rank(self):
        """hip-python's name for `ndim`."""
        return self.ndim

    @property
    def dtype(self):
        """The element type as a NumPy dtype."""
        return geometry_of(self).element.dtype()

    @property
    def size(self):
        """The number of elements."""
        return geometry_of(self).size

    @property
    def nbytes(self):
        """The size of all the elements, in bytes."""
        return geometry_of(self).nbytes

    @property
    def itemsize(self):
        """The size of one element, in bytes."""
        return geometry_of(self).element.size

    @property
    def typestr(self):
        """The element type, as it was given."""
        return geometry_of(self).element.given

    @property
    def is_read_only(self):
        """Whether calls that would write to the array refuse it."""
        return self._read_only

    @property
    def stream_as_int(self):
        """The stream on which work for the array may be pending, as a number, or None."""
        return stream_of(self)

    @property
    def __cuda_array_interface__(self):
        if is_freed(self):
            raise BufferError(FREED)
        layout, stream = geometry_of(self), stream_of(self)
        return {
            "version": 3,
            "shape": layout.shape,
            "strides": None if layout.c_contiguous else layout.strides,
            "typestr": layout.element.typestr,
            "data": (<uintptr_t>self._ptr if layout.size else 0, self._read_only),
            "stream": 1 if stream == 0 else stream,  # the protocol's name for the null stream
        }

    def __dlpack_device__(self):
        return import_late("hip._services.devices").dlpack_device(<uintptr_t>self._ptr, space_name(self))

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        """__dlpack__($self, *, stream=None, max_version=None, dl_device=None, copy=None)\n--\n\n"""
        devices = import_late("hip._services.devices")
        require_alive(self)
        if copy:
            raise BufferError("a device array is exported as a view, never as a copy")
        device = devices.export(<uintptr_t>self._ptr, space_name(self), stream_of(self), stream, dl_device)
        return export_tensor(self, geometry_of(self), device, max_version is not None and max_version[0] >= 1)

    def __getbuffer__(self, Py_buffer *buffer, int flags):
        require_alive(self)
        if space_name(self) == "device":
            raise BufferError("the CPU cannot read a device's memory: copy it with hipMemcpy")
        layout = geometry_of(self)
        if not layout.c_contiguous and (flags & PyBUF_STRIDES != PyBUF_STRIDES or flags & ORDER_FLAGS):
            raise BufferError("the array is not contiguous in C's order")
        cdef int axis, ndim = len(layout.shape)
        cdef bytes code = layout.element.buffer_format
        PyBuffer_FillInfo(buffer, self, self._ptr, layout.nbytes, self._read_only, flags)
        if not flags & PyBUF_ND:
            return
        cdef Py_ssize_t *numbers = <Py_ssize_t *>calloc(2 * ndim + 1 + len(code), sizeof(Py_ssize_t))
        if numbers == NULL:
            raise MemoryError()
        for axis in range(ndim):
            numbers[axis], numbers[ndim + axis] = layout.shape[axis], layout.strides[axis]
        buffer.internal, buffer.ndim, buffer.itemsize = numbers, ndim, layout.element.size
        buffer.shape, buffer.strides = numbers, numbers + ndim
        if flags & PyBUF_FORMAT:
            buffer.format = <char *>memcpy(numbers + 2 * ndim, <const char *>code, len(code))

    def __array__(self, dtype=None, copy=None):
        """__array__($self, dtype=None, copy=None)\n--\n\n"""
        # Without this, NumPy would take an array that offers no buffer for a sequence of objects.
        return (sys.modules["numpy"].array if copy else sys.modules["numpy"].asarray)(memoryview(self), dtype)

    def __releasebuffer__(self, Py_buffer *buffer):
        c_free(buffer.internal)

    def __eq__(self, other):
        if not isinstance(other, NDBuffer):
            return Pointer.__eq__(self, other)
        return self._ptr == (<NDBuffer>other)._ptr and geometry_of(self) == geometry_of(other)

    def __hash__(self):
        return hash(<uintptr_t>self._ptr)

    def __repr__(self):
        return f"<{type_name(self)} {<uintptr_t>self._ptr:#x}, shape={self.shape}, typestr={self.typestr!r}>"


cdef class DeviceArray(NDBuffer):
    """An NDBuffer in a device's memory, as `hipMalloc` returns it. Only `hipFree` frees the memory."""

    @staticmethod
    cdef DeviceArray fromPtr(void *ptr):
        return wrap(DeviceArray, ptr, False)

    @staticmethod
    cdef DeviceArray fromPyobj(object pyobj):
        return convert(DeviceArray, pyobj)


cdef enum:
    ORDER_FLAGS = 0xE0  # the bits by which a consumer asks for a contiguous buffer


# `configure` replaces the geometry and the stream, so threads read both in a critical section.
cdef object geometry_of(NDBuffer array):
    """The geometry of an allocation is made on demand, since most allocations are only passed to calls."""
    made = None
    if array._geometry is None:
        made = import_late("hip._runtime.geometry").of_bytes(array._size if array._size >= 0 else 1)
    with cython.critical_section(array):
        if array._geometry is None:
            array._geometry = made
        return array._geometry


cdef object stream_of(NDBuffer array):
    with cython.critical_section(array):
        return array._stream


cdef int require_alive(NDBuffer array) except -1:
    if is_freed(array):
        raise BufferError(FREED)
    if array._ptr == NULL and array._size != 0:
        raise BufferError("the array is NULL")
    return 0


cdef str space_name(NDBuffer array):
    for name, space in SPACES.items():
        if space == array._space:
            return name
    return import_late("hip._services.devices").space_of(<uintptr_t>array._ptr)


cdef int copy_array(NDBuffer source, NDBuffer target) except -1:
    cdef View view = View(source._ptr, source._size, 0, source._read_only, False)
    adopt(target, &view, source, [])
    with cython.critical_section(source):
        target._geometry, target._strided = source._geometry, source._strided
        target._space, target._stream = source._space, source._stream
    return 0


cdef Py_ssize_t offset_in_allocation(value) except -2:
    """How many bytes of its allocation lie before `value`; -1 if that is not known."""
    if Py_TYPE(value) == ndarray:
        return ndarray_offset(value)
    if not isinstance(value, Pointer):
        return -1
    cdef Pointer origin = origin_of(value)
    # Only an array that a library returned is known to be a whole allocation.
    if not isinstance(origin, NDBuffer) or origin._owner is not None or (<NDBuffer>origin)._space == UNKNOWN_SPACE:
        return -1
    return <char *>(<Pointer>value)._ptr - <char *>origin._ptr
