# cython: autotestdict=False
"""The addresses of the layer's C functions, which have CUDA's ABI."""

from libc.stdint cimport uintptr_t
from libc.string cimport memcpy

from hip._runtime.slots cimport Thunk

from importlib import import_module


cdef extern from "cuda_layer/thunks.h":
    Thunk hipb_find_thunk(const char *signature)

cdef extern from "hip_python_as_cuda/native/entries.h":
    void *hipc_find_function(const char *name)
    void *(*hipc_resolve)(const char *module, const char *name) noexcept nogil

include "_nvrtc.pxi"


cdef void *resolve(const char *module, const char *name) noexcept with gil:
    try:
        return <void *><uintptr_t>import_module(module.decode())._library.address(name.decode())
    except RuntimeError as error:
        # The call returns the not-supported status, which cannot say why.
        import_module("warnings").warn(str(error), RuntimeWarning)
        return NULL


hipc_resolve = resolve


def thunk(str signature):
    return <uintptr_t><void *>hipb_find_thunk(signature.encode())


def address(str name):
    """Raises RuntimeError, with advice, if there is no HIP to serve the function."""
    of_compiler = name.startswith("nvrtc")
    if not name.endswith(("Version", "ErrorName")):
        library, probe = ("hip.chiprtc", "hiprtcVersion") if of_compiler else ("hip.chip", "hipGetDeviceCount")
        try:
            import_module(library)._library.address(probe)
        except RuntimeError as error:
            raise RuntimeError(f"{name}: {str(error).removeprefix(probe + ': ')}") from None
    if of_compiler:
        return COMPILER.get(name, <uintptr_t><void *>not_supported)
    return <uintptr_t>hipc_find_function(name.encode())
