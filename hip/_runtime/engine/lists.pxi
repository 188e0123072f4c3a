# Python lists as C arrays.

cdef int list_view(values, Codec item, View *view, Keep *keep) except -1:
    cdef tuple items = tuple(values)  # the list may change while C reads what it held
    cdef Py_ssize_t index
    hold(keep, items)
    view[0] = View(scratch(keep, len(items) * item.size), len(items) * item.size, item.size, False, False)
    for index in range(len(items)):
        try:
            item.store(items[index], <char *>view.address + index * item.size, keep)
            if items[index] is None and isinstance(item, StringCodec):
                raise TypeError("expected str or bytes, got None")
        except REFUSALS as error:
            raise located(error, f"element {index}") from None
    return 0


cdef list load_list(const void *source, Codec item, Py_ssize_t length, Struct parent):
    cdef Py_ssize_t index
    loaded = []
    for index in range(length):
        loaded.append(item.load(<const char *>source + index * item.size, parent))
    return loaded


cdef class ListOf(Pointer):
    """A C array made from a list or a tuple; from anything else, a Pointer."""

    cdef int init_from_pyobj(self, object pyobj) except -1:
        cdef Holder holder = Holder()
        cdef View view
        PointerCodec({"item": self._item, "host": True}).view(pyobj, &view, &holder.keep)
        return adopt(self, &view, [pyobj, *holder.taken()])


cdef class ListOfPointer(ListOf):
    _item = {"kind": "pointer"}

    @staticmethod
    cdef ListOfPointer fromPtr(void *ptr):
        return wrap(ListOfPointer, ptr, False)

    @staticmethod
    cdef ListOfPointer fromPyobj(object pyobj):
        return convert(ListOfPointer, pyobj)


cdef class ListOfBytes(ListOf):
    _item = {"kind": "string"}

    @staticmethod
    cdef ListOfBytes fromPtr(void *ptr):
        return wrap(ListOfBytes, ptr, False)

    @staticmethod
    cdef ListOfBytes fromPyobj(object pyobj):
        return convert(ListOfBytes, pyobj)


cdef class ListOfInt(ListOf):
    _item = {"kind": "number", "code": "i4"}

    @staticmethod
    cdef ListOfInt fromPtr(void *ptr):
        return wrap(ListOfInt, ptr, False)

    @staticmethod
    cdef ListOfInt fromPyobj(object pyobj):
        return convert(ListOfInt, pyobj)


cdef class ListOfUnsigned(ListOf):
    _item = {"kind": "number", "code": "u4"}

    @staticmethod
    cdef ListOfUnsigned fromPtr(void *ptr):
        return wrap(ListOfUnsigned, ptr, False)

    @staticmethod
    cdef ListOfUnsigned fromPyobj(object pyobj):
        return convert(ListOfUnsigned, pyobj)


cdef class ListOfUnsignedLong(ListOf):
    _item = {"kind": "number", "code": "u8"}

    @staticmethod
    cdef ListOfUnsignedLong fromPtr(void *ptr):
        return wrap(ListOfUnsignedLong, ptr, False)

    @staticmethod
    cdef ListOfUnsignedLong fromPyobj(object pyobj):
        return convert(ListOfUnsignedLong, pyobj)
