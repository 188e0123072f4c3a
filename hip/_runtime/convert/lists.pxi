# hip-python's classes for a Python list as a C array.

cdef Codec number_codec(str code):
    cdef NumberCodec codec = NumberCodec.__new__(NumberCodec)
    codec.number = number_named(code)
    codec.size = codec.number.size
    return codec


cdef class ListOf(Pointer):
    """A C array made from a list or a tuple; from anything else, a Pointer."""

    cdef int init_from_pyobj(self, object pyobj) except -1:
        cdef Holder holder = Holder()
        cdef View view
        cdef PointerCodec codec = PointerCodec.__new__(PointerCodec)
        codec.item, codec.on_host = self._item, True
        codec.view(pyobj, &view, &holder.keep)
        return adopt(self, &view, pyobj, holder.taken())


cdef class ListOfPointer(ListOf):
    """A C array of addresses, made from a list or a tuple."""

    _item = PointerCodec.__new__(PointerCodec)

    @staticmethod
    cdef ListOfPointer fromPtr(void *ptr):
        return wrap(ListOfPointer, ptr, False)

    @staticmethod
    cdef ListOfPointer fromPyobj(object pyobj):
        return convert(ListOfPointer, pyobj)


cdef class ListOfBytes(ListOf):
    """A C array of strings, made from a list or a tuple."""

    _item = StringCodec({"loads_as_bytes": False})

    @staticmethod
    cdef ListOfBytes fromPtr(void *ptr):
        return wrap(ListOfBytes, ptr, False)

    @staticmethod
    cdef ListOfBytes fromPyobj(object pyobj):
        return convert(ListOfBytes, pyobj)


cdef class ListOfInt(ListOf):
    """A C array of `int` values, made from a list or a tuple."""

    _item = number_codec("i4")

    @staticmethod
    cdef ListOfInt fromPtr(void *ptr):
        return wrap(ListOfInt, ptr, False)

    @staticmethod
    cdef ListOfInt fromPyobj(object pyobj):
        return convert(ListOfInt, pyobj)


cdef class ListOfUnsigned(ListOf):
    """A C array of `unsigned int` values, made from a list or a tuple."""

    _item = number_codec("u4")

    @staticmethod
    cdef ListOfUnsigned fromPtr(void *ptr):
        return wrap(ListOfUnsigned, ptr, False)

    @staticmethod
    cdef ListOfUnsigned fromPyobj(object pyobj):
        return convert(ListOfUnsigned, pyobj)


cdef class ListOfUnsignedLong(ListOf):
    """A C array of `unsigned long` values, made from a list or a tuple."""

    _item = number_codec("u8")

    @staticmethod
    cdef ListOfUnsignedLong fromPtr(void *ptr):
        return wrap(ListOfUnsignedLong, ptr, False)

    @staticmethod
    cdef ListOfUnsignedLong fromPyobj(object pyobj):
        return convert(ListOfUnsignedLong, pyobj)
