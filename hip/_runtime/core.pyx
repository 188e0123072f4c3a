# cython: boundscheck=False, wraparound=False, cdivision=True, infer_types=False
"""The call path and the value types. They are one extension module so that the compiler can inline across them."""

cimport cython
from cpython.buffer cimport (
    PyBUF_FORMAT,
    PyBUF_FULL_RO,
    PyBUF_ND,
    PyBUF_STRIDES,
    PyBuffer_FillInfo,
    PyBuffer_IsContiguous,
    PyBuffer_Release,
    PyObject_CheckBuffer,
    PyObject_GetBuffer,
)
from cpython.bytearray cimport PyByteArray_AS_STRING
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.list cimport PyList_GET_ITEM
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from cpython.object cimport Py_TYPE, PyObject, PyTypeObject
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid, PyCapsule_New, PyCapsule_SetName
from cpython.pystate cimport PyThreadState
from cpython.ref cimport Py_INCREF, Py_XDECREF
from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_GET_SIZE, PyTuple_New, PyTuple_SET_ITEM
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from cpython.weakref cimport PyWeakref_NewRef
from libc.float cimport FLT_MAX
from libc.math cimport fabs, floor, isinf
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free as c_free
from libc.string cimport memcmp, memcpy, memmove, memset, strlen

from hip._runtime.slots cimport Slot, Thunk

import atexit
import sys

from hip._imports import import_late
from hip._runtime import lifetimes

# The files are layers. Each uses only the declarations in core.pxd and the files above it.
include "cpython.pxi"

include "basics/atomics.pxi"
include "basics/refusals.pxi"
include "basics/numbers.pxi"
include "basics/addresses.pxi"
include "basics/class_cache.pxi"
include "basics/keep.pxi"
include "basics/shutdown.pxi"

# How other packages' objects give their memory.
include "protocols/buffers.pxi"
include "protocols/numpy.pxi"
include "protocols/ctypes.pxi"
include "protocols/array_interface.pxi"
include "protocols/dlpack.pxi"
include "protocols/views.pxi"

# The classes that programs see.
include "values/pointer.pxi"
include "values/handles.pxi"
include "values/strings.pxi"
include "values/arrays.pxi"
include "values/callbacks.pxi"
include "values/structs.pxi"

# Python values to and from C's types.
include "convert/codecs.pxi"
include "convert/compound_codecs.pxi"
include "convert/lists.pxi"
include "convert/element_types.pxi"
include "convert/kernel_signatures.pxi"
include "convert/kernel_values.pxi"
include "convert/typed_arguments.pxi"
include "convert/kernel_arguments.pxi"
include "convert/fields.pxi"
include "convert/owners.pxi"

# One call.
include "call/frame.pxi"
include "call/expressions.pxi"
include "call/bounds.pxi"
include "call/inputs.pxi"
include "call/scalars.pxi"
include "call/launches.pxi"
include "call/outputs.pxi"
include "call/holdings.pxi"
include "call/failures.pxi"
include "call/steps.pxi"
include "call/function.pxi"
include "call/running.pxi"
include "call/builtins.pxi"
