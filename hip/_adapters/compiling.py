"""Compiling with hiprtc: ROCm's headers are put on the include path, and a failure carries the compiler's log."""

from __future__ import annotations

import ctypes
import operator
from typing import Any

from hip._adapters import Call, Result, address_of
from hip._loader import selection
from hip._runtime import core
from hip._services import kernel_headers
from hip.chiprtc import _library


def program_log(address: int) -> str:
    """The log of the hiprtc program at `address`."""
    get_size, get_text = (
        ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(_library.address(name))
        for name in ("hiprtcGetProgramLogSize", "hiprtcGetProgramLog")
    )
    size = ctypes.c_size_t()
    if not address or get_size(address, ctypes.byref(size)):
        return ""
    text = ctypes.create_string_buffer(size.value + 1)
    get_text(address, text)
    return text.value.decode(errors="replace").rstrip()


def rocm_hiprtc_file() -> str | None:
    """None on the other back ends, which bring their own headers."""
    if _library.override() is None and selection.backend():
        return None
    return _library.open()[1].path


def _as_list(count: Any, options: Any) -> list[Any] | None:
    """The first `count` options. None if the arguments are wrong, which the call itself then reports."""
    try:
        count = operator.index(count)
        if options is None or isinstance(options, list | tuple):
            listed = list(options or ())
            return listed[:count] if 0 <= count <= len(listed) else None
        pointer, size = core.host_memory(options)
    except (TypeError, ValueError, OverflowError, BufferError):
        return None
    if count == 0:
        return []
    if count < 0 or not pointer or 0 <= size < count * ctypes.sizeof(ctypes.c_char_p):
        return None
    return list((ctypes.c_char_p * count).from_address(int(pointer)))


def compile_program(call: Call, **given: Any) -> Result:
    program, count, options = given
    _library.address(call.__name__)  # a missing library is reported under the name of this function
    hiprtc_file = rocm_hiprtc_file()
    if hiprtc_file and (listed := _as_list(given[count], given[options])) is not None:
        listed += kernel_headers.options(hiprtc_file)
        given[count], given[options] = len(listed), listed
    result = call(**given)
    if result[0]:
        log = program_log(address_of(given[program]))
        advice = kernel_headers.advice(hiprtc_file, log) if hiprtc_file else ""
        core.explain(result, f"{log}\n{advice}".strip())
    return result
