# cython: boundscheck=False, wraparound=False, cdivision=True, infer_types=False
"""The call path and the value types. One extension, so that the compiler inlines across its parts."""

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
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.list cimport PyList_GET_ITEM
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from cpython.object cimport Py_TYPE, PyObject, PyTypeObject
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid, PyCapsule_New, PyCapsule_SetName
from cpython.pystate cimport PyThreadState
from cpython.ref cimport Py_INCREF, Py_XDECREF
from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_New, PyTuple_SET_ITEM
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.float cimport FLT_MAX
from libc.math cimport fabs, floor, isinf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free as c_free
from libc.string cimport memcmp, memcpy, memmove, memset, strlen

from hip._runtime.slots cimport Slot, Thunk

import sys

include "engine/numbers.pxi"
include "engine/class_cache.pxi"
include "engine/views.pxi"
include "engine/pointer.pxi"
include "engine/strings.pxi"
include "engine/arrays.pxi"
include "engine/dlpack.pxi"
include "engine/handles.pxi"
include "engine/structs.pxi"
include "engine/fields.pxi"
include "engine/codecs.pxi"
include "engine/lists.pxi"
include "engine/callbacks.pxi"
include "engine/kernel_arguments.pxi"
include "engine/typed_arguments.pxi"
include "engine/frame.pxi"
include "engine/extents.pxi"
include "engine/inputs.pxi"
include "engine/outputs.pxi"
include "engine/function.pxi"
include "engine/queries.pxi"
include "engine/modules.pxi"
