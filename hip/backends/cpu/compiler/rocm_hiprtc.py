"""ROCm's own hiprtc, where it is installed, as the judge of whether source compiles for a GPU. It needs no GPU."""

from __future__ import annotations

import ctypes
import os
import re
from collections.abc import Iterable
from functools import cache

from hip._loader import discovery, rocm
from hip._services import kernel_headers
from hip.backends.cpu import settings
from hip.backends.cpu.compiler.options import Source

_TARGETS = {64: "gfx942", 32: "gfx1100"}  # by warp size, where the program names none


@cache
def library() -> ctypes.CDLL | None:
    try:
        return rocm.open_library("libhiprtc.so.7")
    except discovery.NotFound:
        return None


def identity(hiprtc: ctypes.CDLL) -> str:
    """Its file's name has its version."""
    return os.path.realpath(discovery.path_of(hiprtc))


def _strings(texts: Iterable[str | bytes]) -> ctypes.Array[ctypes.c_char_p]:
    encoded = list(map(os.fsencode, texts))
    return (ctypes.c_char_p * len(encoded))(*encoded)


def first_error(hiprtc: ctypes.CDLL, source: Source, given: list[str]) -> str:
    """Empty if it compiles."""
    options = [option for option in given if not option.endswith("=cpu") and option != "-fsanitize=address"]
    if not any(option.startswith(("--offload-arch", "--gpu-architecture")) for option in options):
        options.append(f"--offload-arch={_TARGETS[settings.WARP_SIZE]}")
    options += map(os.fsdecode, kernel_headers.options(discovery.path_of(hiprtc)))
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    headers = len(source.headers), _strings(source.headers.values()), _strings(source.headers)
    if hiprtc.hiprtcCreateProgram(ctypes.byref(program), source.text, os.fsencode(source.name), *headers):
        return "hiprtcCreateProgram refuses the source"
    try:
        for expression in source.expressions:
            hiprtc.hiprtcAddNameExpression(program, os.fsencode(expression))
        if not hiprtc.hiprtcCompileProgram(program, len(options), _strings(options)):
            return ""
        hiprtc.hiprtcGetProgramLogSize(program, ctypes.byref(size))
        hiprtc.hiprtcGetProgramLog(program, log := ctypes.create_string_buffer(size.value + 1))
    finally:
        hiprtc.hiprtcDestroyProgram(ctypes.byref(program))
    found = re.search(r"[^/\n]*\berror: .*", log.value.decode(errors="replace"))
    return found[0] if found else "it gives no reason"
