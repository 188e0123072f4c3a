# cython: language_level=3
# The classes that the generated modules and users' Cython code can cimport.

cdef enum:
    UNKNOWN_SIZE = -1

cdef enum Space:
    UNKNOWN_SPACE  # the array was made from a bare address
    HOST_SPACE
    DEVICE_SPACE
    PINNED_SPACE
    MANAGED_SPACE


cdef struct View:
    # The memory that an argument stands for.
    void *address
    Py_ssize_t size  # in bytes, or UNKNOWN_SIZE
    Py_ssize_t itemsize  # 0 if it is not known
    bint read_only
    bint on_device  # the CPU is known to be unable to read it


cdef class Pointer:
    cdef void *_ptr
    cdef Py_ssize_t _size
    cdef bint _read_only
    cdef bint _freed  # the array has been freed, or the handle destroyed
    cdef bint _being_freed  # a thread is in the call that frees it
    cdef Pointer _origin  # the object that this one was made from, which owns the memory and knows if it is freed
    cdef object _owner  # whatever else keeps the memory alive
    cdef object __weakref__

    cdef void *getPtr(self) noexcept
    cpdef Pointer createRef(self)
    cdef int init_from_pyobj(self, object pyobj) except -1
    cdef int _view(self, View *view) except -1

    @staticmethod
    cdef Pointer fromPtr(void *ptr)

    @staticmethod
    cdef Pointer fromPyobj(object pyobj)


cdef class CStr(Pointer):
    cdef Py_ssize_t _length

    cdef Py_ssize_t get_or_determine_len(self) noexcept
    cdef const char *getElementPtr(self) noexcept
    cpdef malloc(self, Py_ssize_t size_bytes)
    cpdef free(self)

    @staticmethod
    cdef CStr fromPtr(void *ptr)

    @staticmethod
    cdef CStr fromPyobj(object pyobj)


cdef class ImmortalCStr(CStr):
    @staticmethod
    cdef ImmortalCStr fromPtr(void *ptr)

    @staticmethod
    cdef ImmortalCStr fromPyobj(object pyobj)


cdef class NDBuffer(Pointer):
    cdef object _geometry
    cdef object _stream
    cdef int _space
    cdef bint _strided

    @staticmethod
    cdef NDBuffer fromPtr(void *ptr)

    @staticmethod
    cdef NDBuffer fromPyobj(object pyobj)


cdef class DeviceArray(NDBuffer):
    @staticmethod
    cdef DeviceArray fromPtr(void *ptr)

    @staticmethod
    cdef DeviceArray fromPyobj(object pyobj)


cdef class ListOf(Pointer):
    pass


cdef class ListOfPointer(ListOf):
    @staticmethod
    cdef ListOfPointer fromPtr(void *ptr)

    @staticmethod
    cdef ListOfPointer fromPyobj(object pyobj)


cdef class ListOfBytes(ListOf):
    @staticmethod
    cdef ListOfBytes fromPtr(void *ptr)

    @staticmethod
    cdef ListOfBytes fromPyobj(object pyobj)


cdef class ListOfInt(ListOf):
    @staticmethod
    cdef ListOfInt fromPtr(void *ptr)

    @staticmethod
    cdef ListOfInt fromPyobj(object pyobj)


cdef class ListOfUnsigned(ListOf):
    @staticmethod
    cdef ListOfUnsigned fromPtr(void *ptr)

    @staticmethod
    cdef ListOfUnsigned fromPyobj(object pyobj)


cdef class ListOfUnsignedLong(ListOf):
    @staticmethod
    cdef ListOfUnsignedLong fromPtr(void *ptr)

    @staticmethod
    cdef ListOfUnsignedLong fromPyobj(object pyobj)


cdef class Handle(Pointer):
    cdef object _signature


cdef class Struct(Pointer):
    cdef dict _kept  # what each pointer field keeps alive, by the field's address
    cdef bint _foreign  # it is a view of a bare address, which may not be readable
    cdef void *_storage  # from Python's allocator
    cdef void *_adopted  # from malloc, handed over by Cython code


cdef Pointer wrap(type kind, void *address, bint owner)
cdef Pointer convert(type kind, object value)
cdef Struct new_struct(type kind, const void *value)
