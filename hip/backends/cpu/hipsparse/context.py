"""The library and its handles."""

from __future__ import annotations

from dataclasses import dataclass

from hip.backends.cpu.bridge.abi import Pointer, known
from hip.backends.cpu.bridge.errors import Failed, Invalid, Unsupported
from hip.backends.cpu.bridge.handles import Handles
from hip.backends.cpu.bridge.library import Library

library = Library(
    "hipsparse",
    "HIPSPARSE_STATUS_SUCCESS",
    {
        Invalid: "HIPSPARSE_STATUS_INVALID_VALUE",
        Unsupported: "HIPSPARSE_STATUS_NOT_SUPPORTED",
        Failed: "HIPSPARSE_STATUS_EXECUTION_FAILED",
        MemoryError: "HIPSPARSE_STATUS_ALLOC_FAILED",
        Exception: "HIPSPARSE_STATUS_INTERNAL_ERROR",
    },
)


@dataclass
class Context:
    stream: int = 0
    pointer_mode: str = "HIPSPARSE_POINTER_MODE_HOST"

    @property
    def scalars_on_host(self) -> bool:
        return self.pointer_mode == "HIPSPARSE_POINTER_MODE_HOST"


contexts = Handles[Context]("hipSPARSE handle")


@library.function("hipsparseCreate")
def create(handle: Pointer) -> None:
    contexts.create(handle, Context())


@library.function("hipsparseDestroy")
def destroy(handle: Pointer) -> None:
    contexts.destroy(handle)


@library.function("hipsparseSetStream")
def set_stream(handle: Pointer, stream: Pointer) -> None:
    contexts[handle].stream = stream


@library.function("hipsparseGetStream")
def get_stream(handle: Pointer, stream: Pointer) -> None:
    stream.store(contexts[handle].stream)


@library.function("hipsparseSetPointerMode")
def set_pointer_mode(handle: Pointer, mode: str) -> None:
    contexts[handle].pointer_mode = known("mode", mode)


@library.function("hipsparseGetPointerMode")
def get_pointer_mode(handle: Pointer, mode: Pointer) -> None:
    mode.store(contexts[handle].pointer_mode)


@library.function("hipsparseGetVersion")
def get_version(handle: Pointer, version: Pointer) -> None:
    contexts[handle]
    major, minor, patch = (library.abi.constants[f"hipsparseVersion{part}"] for part in ("Major", "Minor", "Patch"))
    version.store(major * 100000 + minor * 100 + patch)


@library.function("hipsparseGetErrorName")
def error_name(status: str) -> str:
    return status if status.isidentifier() else "unrecognized error code"


@library.function("hipsparseGetErrorString")
def error_string(status: str) -> str:
    return error_name(status).removeprefix("HIPSPARSE_STATUS_").replace("_", " ").lower()
