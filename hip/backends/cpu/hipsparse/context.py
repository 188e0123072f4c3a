"""The library and its handles."""

from __future__ import annotations

from hip.backends._bridge.abi import Pointer
from hip.backends._bridge.contexts import export_contexts
from hip.backends._bridge.errors import Failed, Invalid, Unsupported
from hip.backends._bridge.library import Library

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
_MODES = {"Pointer": "HIPSPARSE_POINTER_MODE_HOST"}
contexts = export_contexts(library, "hipsparse", _MODES, "HIPSPARSE_STATUS_INVALID_VALUE")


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
