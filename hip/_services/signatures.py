"""Where each kernel's signature comes from: a back end knows its own, and on ROCm the code object says."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache

from hip._loader import dynamic, selection
from hip._services import code_objects
from hip._services.code_objects import Signature as Signature
from hip.chip import _library

# On ROCm, by the address of each function or kernel that was taken from loaded code.
known: dict[int, Signature] = {}
# These are asked about any other function. The CUDA layer adds one for the code that it loads in C.
other_sources: list[Callable[[int], Signature | None]] = []


def lookup(function: int) -> Signature | None:
    if backend := selection.backend():
        return backend.kernel_signature(function)
    if (signature := known.get(function)) is not None:
        return signature
    for source in other_sources:
        if (signature := source(function)) is not None:
            return signature
    # A kernel that hipcc compiled into a program or a library is named by the address of a symbol in that file.
    file = dynamic.file_at(function)
    return _of_symbol(function, file) if file else None


@cache
def _embedded(file: str) -> code_objects.Kernels:
    return code_objects.Kernels(code_objects.embedded_metadata(file))


@cache
def _of_symbol(symbol: int, file: str) -> Signature | None:
    prototype = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)
    try:
        kernels = _embedded(file)
        name = prototype(_library.address("hipKernelNameRefByPtr"))(symbol, None) if kernels.notes else None
    except (OSError, RuntimeError):  # the file is gone, or the runtime lacks the function
        return None
    return kernels.signature(name) if name else None
