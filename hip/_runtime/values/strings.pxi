# C strings.

cdef extern from "<string.h>":
    size_t strnlen(const char *text, size_t limit)


cdef int string_view(value, View *view, Keep *keep) except -1:
    """A view of NUL-terminated text. Text with no terminator is copied, and text with a NUL inside is refused."""
    cdef Py_ssize_t length
    view[0] = View(NULL, UNKNOWN_SIZE, 1, True, False)
    if isinstance(value, str):
        view.address = <void *>PyUnicode_AsUTF8AndSize(value, &length)
        view.size = length + 1
    elif isinstance(value, bytes):
        view.address, view.size = PyBytes_AS_STRING(value), len(<bytes>value) + 1
    elif hasattr(value, "__fspath__"):
        path = import_late("os").fsencode(value)
        hold(keep, path)
        return string_view(path, view, keep)
    elif isinstance(value, CStr):
        with cython.critical_section(value):
            host_view_of(value, view, keep)
        require_readable(value, view)
    elif value is None or isinstance(value, Pointer) or protocol_of(value) != OTHER or hasattr(value, "as_c_void_p"):
        host_view_of(value, view, keep)
        require_readable(value, view)
    else:
        raise TypeError(f"expected str or bytes, got {type_name(value)}")
    if view.size < 0:
        return 0
    cdef const char *text = <const char *>view.address
    length = strnlen(text, view.size) if view.size else 0
    if length == view.size:
        copy = PyBytes_FromStringAndSize(text, length)
        view.address, view.size, view.read_only = PyBytes_AS_STRING(copy), length + 1, True
        return hold(keep, copy)
    # Only more NULs may follow the first, as padding. A CStr is exempt, since its text simply ends there.
    if memcmp(text + length, text + length + 1, view.size - length - 1) and not isinstance(value, CStr):
        raise ValueError(f"the string has a NUL at byte {length}, where C would cut it short")
    return 0


cdef class CStr(Pointer):
    """A NUL-terminated string, equal to the `str` and the `bytes` with its text.

    CStr(obj) takes `str`, which it encodes as UTF-8, `bytes`, a buffer or an address.
    """

    def __cinit__(self):
        self._length = -1

    cdef int init_from_pyobj(self, object pyobj) except -1:
        cdef Holder holder = Holder()
        cdef View view
        if protocol_of(pyobj) == BUFFER and not isinstance(pyobj, bytes):
            host_view_of(pyobj, &view, &holder.keep)  # it may be an output buffer, so it must not be copied
        else:
            string_view(pyobj, &view, &holder.keep)
        return adopt(self, &view, pyobj, holder.taken())

    @staticmethod
    cdef CStr fromPtr(void *ptr):
        return wrap(CStr, ptr, False)

    @staticmethod
    cdef CStr fromPyobj(object pyobj):
        return convert(CStr, pyobj)

    cdef const char *getElementPtr(self) noexcept:
        return <const char *>self._ptr

    cdef Py_ssize_t get_or_determine_len(self) noexcept:
        return self._length if self._length >= 0 else text_length(self)

    cpdef malloc(self, Py_ssize_t size_bytes):
        """malloc($self, size_bytes)\n--\n\nAllocates zeroed bytes for a null CStr. Its length becomes `size_bytes`."""
        cdef Holder holder = Holder()
        cdef void *memory
        try:
            memory = scratch(&holder.keep, size_bytes)
        except ValueError as error:
            raise locate(error, "CStr.malloc() argument 'size_bytes'")
        cdef list owners = holder.taken()
        with cython.critical_section(self):
            if self._ptr != NULL:
                raise RuntimeError("CStr.malloc(): the string already points to memory")
            owners.append(self._owner)
            self._ptr, self._size, self._length = memory, size_bytes, size_bytes
            self._read_only, self._owner = False, owners

    @cython.critical_section
    cpdef free(self):
        """free($self)\n--\n
        Makes a CStr null again after `malloc`. The memory is released with the CStr, since views of it may exist."""
        if self._length < 0:
            raise RuntimeError("CStr.free(): the string's memory did not come from CStr.malloc()")
        self._ptr, self._size, self._length = NULL, -1, -1

    def decode(self, encoding="utf-8", errors="strict"):
        """decode($self, encoding='utf-8', errors='strict')\n--\n\nThe text as a `str`."""
        return text_of(self).decode(encoding, errors)

    def encode(self, encoding="utf-8", errors="strict"):
        """encode($self, encoding='utf-8', errors='strict')\n--\n\nThe text as `bytes`."""
        return text_of(self) if encoding == "utf-8" else self.decode().encode(encoding, errors)

    def __getbuffer__(self, Py_buffer *buffer, int flags):
        with cython.critical_section(self):
            read_only = self._read_only or self._size < 0
            PyBuffer_FillInfo(buffer, self, self._ptr, self.get_or_determine_len(), read_only, flags)

    def __len__(self):
        return self.get_or_determine_len()

    def __bool__(self):
        return self.get_or_determine_len() > 0

    def __getitem__(self, index):
        return str(self)[index]

    def __iter__(self):
        return iter(str(self))

    def __contains__(self, part):
        return part in (str(self) if isinstance(part, str) else bytes(self))

    def __eq__(self, other):
        if isinstance(other, str):
            return self.decode("utf-8", "surrogateescape") == other
        if isinstance(other, CStr):
            return text_of(self) == text_of(other)
        return text_of(self) == other if isinstance(other, (bytes, bytearray)) else NotImplemented

    def __hash__(self):
        return hash(str(self))

    def __str__(self):
        return self.decode("utf-8", "replace")

    def __format__(self, specification):
        return format(str(self), specification)

    def __reduce__(self):
        return CStr, (text_of(self),)

    def __repr__(self):
        return f"{type_name(self)}({text_of(self) if self._ptr else None!r})"


# `malloc` and `free` change the address and the size together, so threads read them in a critical section.
cdef Py_ssize_t text_length(CStr string) noexcept:
    with cython.critical_section(string):
        if string._ptr == NULL:
            return 0
        return strlen(string.getElementPtr()) if string._size < 0 else strnlen(string.getElementPtr(), string._size)


cdef bytes text_of(CStr string):
    with cython.critical_section(string):
        return PyBytes_FromStringAndSize(string.getElementPtr(), text_length(string))


cdef class ImmortalCStr(CStr):
    """A CStr whose text is never freed, for C code that keeps the pointer. Equal texts are stored once."""

    cdef int init_from_pyobj(self, object pyobj) except -1:
        if isinstance(pyobj, (str, bytes)):
            text = text_of(alias(CStr, pyobj))
            pyobj = immortal_texts.setdefault(text, text)
        return CStr.init_from_pyobj(self, pyobj)

    @staticmethod
    cdef ImmortalCStr fromPtr(void *ptr):
        return wrap(ImmortalCStr, ptr, False)

    @staticmethod
    cdef ImmortalCStr fromPyobj(object pyobj):
        return convert(ImmortalCStr, pyobj)


cdef dict immortal_texts = {}
