# cython: binding=False
"""The least that a Cython binding can do: drop the GIL, call, and return a tuple. No size or lifetime is checked."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer

import enum

cdef extern from * nogil:
    """
    int hipDeviceSynchronize(void), hipStreamSynchronize(void *), hipGetDevice(int *);
    int hipMemcpyAsync(void *, void *, size_t, int, void *);
    """
    int c_hipDeviceSynchronize "hipDeviceSynchronize" ()
    int c_hipStreamSynchronize "hipStreamSynchronize" (void *stream)
    int c_hipGetDevice "hipGetDevice" (int *device)
    int c_hipMemcpyAsync "hipMemcpyAsync" (void *target, void *source, size_t size, int kind, void *stream)

cdef object Status = enum.IntEnum("Status", {"hipSuccess": 0})
cdef object SUCCESS = Status.hipSuccess


cdef class Handle:
    cdef void *address


cdef inline object member(int status):
    return Status(status) if status else SUCCESS


def hipDeviceSynchronize():
    with nogil:
        status = c_hipDeviceSynchronize()
    return (member(status),)


def hipStreamSynchronize(Handle stream):
    with nogil:
        status = c_hipStreamSynchronize(stream.address)
    return (member(status),)


def hipGetDevice():
    cdef int device = 0
    with nogil:
        status = c_hipGetDevice(&device)
    return member(status), device


def hipMemcpyAsync(Handle target, source, size_t size, int kind, Handle stream):
    cdef Py_buffer view
    PyObject_GetBuffer(source, &view, PyBUF_SIMPLE)
    with nogil:
        status = c_hipMemcpyAsync(target.address, view.buf, size, kind, stream.address)
    PyBuffer_Release(&view)
    return (member(status),)
