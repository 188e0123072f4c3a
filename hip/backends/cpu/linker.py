"""Linking what `-fgpu-rdc` compiled. The runtime and hiprtc have the same five calls under two names."""

from __future__ import annotations

import ctypes
import os
from dataclasses import dataclass, field
from pathlib import Path

from hip.backends._bridge.abi import Pointer
from hip.backends._bridge.errors import Failed, Invalid, InvalidHandle, Unsupported, raise_if_interrupted
from hip.backends._bridge.handles import Handles
from hip.backends._bridge.library import Library, current
from hip.backends.cpu import reports, shared_library
from hip.backends.cpu.compiler import toolchain

_MARKER = b"__hip_cpu_code_object"
_ELF_TYPE, _SHARED_LIBRARY = 16, 3


class Missing(Invalid):
    pass


@dataclass
class _State:
    error_log: tuple[int, int]  # the caller's buffer and its size
    inputs: list[bytes] = field(default_factory=list)
    results: list[ctypes.Array[ctypes.c_char]] = field(default_factory=list)  # the caller reads them in place


_states: Handles[_State] = Handles("link state")


def _create(count: int, options: Pointer, values: Pointer, result: Pointer) -> None:
    names = [options.abi.member("hipJitOption", each) for each in options.items(count)]
    given = dict(zip(names, values.items(count), strict=True))
    info, error = (
        (given.get(f"hipJitOption{log}LogBuffer", 0), given.get(f"hipJitOption{log}LogBufferSizeBytes", 0) % 2**32)
        for log in ("Info", "Error")
    )
    _write_log(info, "")
    _write_log(error, "")
    _states.create(result, _State(error))


def _write_log(buffer: tuple[int, int], text: str) -> None:
    address, size = buffer
    if address and size:
        data = text.encode()[: size - 1] + b"\0"
        ctypes.memmove(address, data, len(data))


def _add(state: _State, kind: str, data: bytes) -> None:
    if not data:
        raise Invalid("the input is empty")
    if not data.startswith(b"\x7fELF") or _MARKER not in data:
        raise Unsupported("the CPU back end links only what its own hiprtc compiled: no LLVM IR, PTX or SPIR-V")
    state.inputs.append(data)
    if not current.symbol.startswith("hiprtc"):
        reports.warn(current.symbol, "return hipErrorInvalidValue, because it links only SPIR-V; use hiprtc's linker")
    elif "LLVM" not in kind or data[_ELF_TYPE] == _SHARED_LIBRARY:
        reports.warn(current.symbol, "return HIPRTC_ERROR_INVALID_INPUT, because it links only LLVM bitcode")


def _add_data(handle: Pointer, kind: str, image: Pointer, size: int, *_: object) -> None:
    _add(_states[handle], kind, image.read(size))


def _add_file(handle: Pointer, kind: str, path: Pointer, *_: object) -> None:
    state = _states[handle]
    try:
        data = Path(os.fsdecode(ctypes.string_at(path.required()))).read_bytes()
    except OSError as error:
        raise_if_interrupted(error)
        raise Missing(f"{path.name}: {error}") from None
    _add(state, kind, data)


def _complete(handle: Pointer, code: Pointer, size: Pointer) -> None:
    state = _states[handle]
    if not state.inputs:
        raise Invalid("nothing was added")
    is_linked = [each[_ELF_TYPE] == _SHARED_LIBRARY for each in state.inputs]
    try:
        if any(is_linked) and len(is_linked) > 1:
            raise toolchain.CompileError("each of several inputs must be compiled with -fgpu-rdc")
        linked = state.inputs[0] if any(is_linked) else toolchain.link(state.inputs)
    except toolchain.CompileError as error:
        _write_log(state.error_log, str(error))
        raise Failed(str(error)) from None
    state.results.append(ctypes.create_string_buffer(linked, len(linked)))
    code.store(ctypes.addressof(state.results[-1]))
    size.store(len(linked))


def _destroy(handle: Pointer) -> None:
    _states.destroy(handle)


def export_to(library: Library) -> None:
    library.function(r"\w+LinkCreate")(_create)
    library.function(r"\w+LinkAddData")(_add_data)
    library.function(r"\w+LinkAddFile")(_add_file)
    library.function(r"\w+LinkComplete")(_complete)
    library.function(r"\w+LinkDestroy")(_destroy)


class _Runtime(Library):
    def status(self, error: BaseException) -> str:
        status = super().status(error)
        shared_library.library.hipCpuSetLastError(self.abi.values[status])
        return status


_runtime = _Runtime(
    "hip",
    "hipSuccess",
    {
        Missing: "hipErrorFileNotFound",
        InvalidHandle: "hipErrorInvalidHandle",
        Invalid: "hipErrorInvalidValue",
        Unsupported: "hipErrorNotSupported",
        Failed: "hipErrorInvalidImage",
        Exception: "hipErrorUnknown",
    },
)
export_to(_runtime)
resolve = _runtime.resolve
