"""ROCm's C ABI on the host. The runtime, hiprtc and roctx are one C++ library; each other library is a module here."""

from __future__ import annotations

import ctypes
import importlib
import importlib.util

from hip.backends.cpu import native

_NATIVE = ("hip", "hiprtc", "roctx")


def resolve(library: str, symbol: str) -> int | None:
    if library in _NATIVE:
        return ctypes.cast(getattr(native.library, symbol, None), ctypes.c_void_p).value
    module = f"{__name__}.{library}"
    if not importlib.util.find_spec(module):
        return None
    address: int | None = importlib.import_module(module).resolve(symbol)
    return address
