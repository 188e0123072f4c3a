"""ROCm's C ABI on the host. The runtime and roctx are one C++ library; each other library is a module here."""

from __future__ import annotations

import ctypes
import importlib
import importlib.util

from hip._portability import warn_of_rocm as warn_of_rocm
from hip.backends.cpu import shared_library
from hip.backends.cpu.reports import note_export as note_export
from hip.backends.cpu.reports import status_detail as status_detail

_KINDS = ("pointer", "signed", "unsigned", "float", "record", "record of one pointer")  # by `__hip::Kind`


def resolve(library: str, symbol: str) -> int | None:
    if symbol.startswith("hipLink"):
        library = "linker"
    if library in ("hip", "roctx"):
        return ctypes.cast(getattr(shared_library.library, symbol, 0), ctypes.c_void_p).value
    module = f"{__name__}.{library}"
    if not importlib.util.find_spec(module):
        return None
    try:
        address: int | None = importlib.import_module(module).resolve(symbol)
    except ImportError as error:
        raise RuntimeError(f"{symbol}: {error}; the CPU back end needs `pip install hip-bindings[cpu]`") from error
    return address


def kernel_signature(function: int) -> list[tuple[int, int, str]] | None:
    parameters = ctypes.POINTER(ctypes.c_uint * 3)()
    count = shared_library.library.hipCpuKernelParameters(ctypes.c_void_p(function), ctypes.byref(parameters))
    return [(offset, size, _KINDS[kind]) for offset, size, kind in parameters[:count]] if count >= 0 else None
