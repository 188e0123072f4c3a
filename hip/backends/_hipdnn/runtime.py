"""Calls to the chosen back end's own HIP runtime and hiprtc."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from hip._loader import selection
from hip.backends._bridge import abi
from hip.backends._bridge.errors import Failed, Unsupported


@cache
def _function(library: str, symbol: str) -> Any:
    backend = selection.backend()
    address = backend and backend.resolve(library, symbol)
    if not address:
        raise Unsupported(f"the back end has no {symbol}")
    # On the CPU, hiprtc is written in Python, where a signal handler may interrupt it.
    return abi.load(library).prototype(symbol, raises=library == "hiprtc")(address)


def _plain(argument: Any) -> int:
    """A ctypes object is passed by reference, and a string names a member of an enum."""
    if isinstance(argument, str):
        return abi.load("hip").values[argument]
    return argument if isinstance(argument, int) else ctypes.addressof(argument)


def bound(symbol: str, *leading: Any) -> Callable[..., None]:
    """The function with its first arguments filled in. The caller keeps those alive, and gives the rest as ints."""
    library, statuses = ("hiprtc", "hiprtcResult") if symbol.startswith("hiprtc") else ("hip", "hipError_t")
    function = partial(_function(library, symbol), *map(_plain, leading))

    def checked(*rest: int) -> None:
        if status := function(*rest):
            raise Failed(f"{symbol} gave {abi.load(library).member(statuses, status)}")

    return checked


def call(symbol: str, *arguments: Any) -> None:
    bound(symbol, *arguments)()


def current_device() -> int:
    call("hipGetDevice", device := ctypes.c_int())
    return device.value


def is_capturing(stream: int) -> bool:
    call("hipStreamIsCapturing", stream, status := ctypes.c_int())
    return bool(status.value)


def _fetch(program: int, what: str) -> ctypes.Array[ctypes.c_char]:
    call(f"hiprtcGet{what}Size", program, size := ctypes.c_size_t())
    call(f"hiprtcGet{what}", program, buffer := ctypes.create_string_buffer(size.value + 1))
    return buffer


@cache
def _module(source: str, device: int) -> int:
    """It is never unloaded, as streams and captured graphs may hold its kernels for longer than a plan lives."""
    program, module = ctypes.c_size_t(), ctypes.c_size_t()
    text, name = ctypes.create_string_buffer(source.encode()), ctypes.create_string_buffer(b"hipdnn.hip")
    call("hiprtcCreateProgram", program, text, name, 0, 0, 0)
    try:
        try:
            call("hiprtcCompileProgram", program.value, 0, 0)
        except Failed as error:
            raise Failed(f"{error}: {_fetch(program.value, 'ProgramLog').value.decode(errors='replace')}") from None
        call("hipModuleLoadData", module, _fetch(program.value, "Code"))
    finally:
        call("hiprtcDestroyProgram", program)
    return module.value


def kernel(source: str, name: str) -> int:
    """The `hipFunction_t` for the current device."""
    module = _module(source, current_device())
    call("hipModuleGetFunction", function := ctypes.c_size_t(), module, ctypes.create_string_buffer(name.encode()))
    return function.value
