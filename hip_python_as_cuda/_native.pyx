# cython: autotestdict=False
"""The addresses of the layer's C functions, which have CUDA's ABI."""

from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport uintptr_t
from libc.string cimport memcpy

from hip._loader.first_call cimport hipb_library
from hip._runtime.slots cimport Thunk

from hip._imports import import_late
from hip._loader import selection
from hip._services import signatures


cdef extern from "cuda_layer/thunks.h":
    Thunk hipb_find_thunk(const char *signature)

    enum:
        NOT_SUPPORTED "hipc_CUDA_ERROR_NOT_SUPPORTED"

cdef extern from "hip_python_as_cuda/native/entries.h":
    void *hipc_find_function(const char *name)
    void hipc_read_code(const void *function, void (*take)(void *, const char *, const char *, size_t), void *taker)

    ctypedef struct Services "hipc_Services":
        bint (*python_is_running)() noexcept nogil
        void *(*resolve)(const char *module, const char *name) noexcept nogil
        int (*backend_is)(const char *name) noexcept nogil
        int (*parameter)(const void *function, size_t index, size_t *offset, size_t *size) noexcept nogil

    Services services "hipc_services"

cdef extern from "Python.h" nogil:
    bint Py_IsInitialized()
    void *PyGILState_GetThisThreadState()

include "_nvrtc.pxi"


cdef bint python_is_running() noexcept nogil:
    """Destructors of C++ call the layer after the interpreter has gone. While it exits, its last thread still runs."""
    return Py_IsInitialized() or PyGILState_GetThisThreadState() != NULL


cdef void *resolve(const char *module, const char *name) noexcept with gil:
    try:
        return <void *><uintptr_t>hipb_library(module).address(name.decode())
    except RuntimeError as error:
        # The call returns the not-supported status, which cannot say why.
        import_late("warnings").warn(str(error), RuntimeWarning)
        return NULL


cdef int backend_is(const char *name) noexcept with gil:
    return selection.choice().name == name.decode()


cdef void take_code(void *taker, const char *name, const char *image, size_t size) noexcept:
    (<list>taker).append((name.decode(errors="surrogateescape"), image[:size]))


def _signature_of(uintptr_t function):
    cdef list taken = []
    hipc_read_code(<void *>function, take_code, <void *>taken)
    for name, image in taken:
        return import_late("hip_python_as_cuda._kernels").signatures_in(image).get(name)


cdef int parameter(const void *function, size_t index, size_t *offset, size_t *size) noexcept with gil:
    signature = signatures.lookup(<uintptr_t>function)
    if signature is None:
        return -1
    if index >= <size_t>len(signature):
        return 0
    offset[0], size[0] = signature[index][:2]
    return 1


services = Services(python_is_running, resolve, backend_is, parameter)
signatures.other_sources.append(_signature_of)


def thunk(str signature):
    return <uintptr_t><void *>hipb_find_thunk(signature.encode())


def address(str name):
    """Raises RuntimeError, with advice, if there is no HIP to serve the function."""
    of_compiler = name.startswith("nvrtc")
    if not name.endswith(("Version", "ErrorName")):
        library, probe = ("hip.chiprtc", "hiprtcVersion") if of_compiler else ("hip.chip", "hipGetDeviceCount")
        try:
            import_late(library)._library.address(probe)
        except RuntimeError as error:
            raise RuntimeError(f"{name}: {str(error).removeprefix(probe + ': ')}") from None
    if of_compiler:
        return COMPILER.get(name, <uintptr_t><void *>not_supported)
    return <uintptr_t>hipc_find_function(name.encode())


cdef int not_in_the_driver() noexcept nogil:
    return NOT_SUPPORTED


cdef int absent() except -42 with gil:
    """NVIDIA's Cython modules return this status with an exception when they cannot load their library."""
    raise RuntimeError("NVVM and nvJitLink are NVIDIA's own, and hip_python_as_cuda has no counterpart of them")


cdef list capsule_names = []  # a capsule does not copy its name


def capsule(str name, bytes signature):
    """A function as Cython's `cimport` looks for it. Unlike `address`, this needs no HIP until it is called."""
    cdef void *function
    if name.startswith("nvrtc"):
        function = <void *><uintptr_t>COMPILER.get(name, <uintptr_t><void *>not_supported)
    elif name.startswith("nv"):
        function = <void *>absent
    else:
        function = hipc_find_function(name.encode())
    capsule_names.append(signature)
    return PyCapsule_New(function if function != NULL else <void *>not_in_the_driver, signature, NULL)
