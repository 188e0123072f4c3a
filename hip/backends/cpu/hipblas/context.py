"""The library, its handles, and the way that a family of routines is exported."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from hip.backends.cpu.bridge.abi import Pointer, known
from hip.backends.cpu.bridge.errors import Failed, Invalid, InvalidEnum, InvalidHandle, Unsupported
from hip.backends.cpu.bridge.handles import Handles
from hip.backends.cpu.bridge.library import Call, Library
from hip.backends.cpu.dense.operands import Operands

STATUSES: dict[type[BaseException], str] = {
    Invalid: "HIPBLAS_STATUS_INVALID_VALUE",
    InvalidEnum: "HIPBLAS_STATUS_INVALID_ENUM",
    InvalidHandle: "HIPBLAS_STATUS_NOT_INITIALIZED",
    Unsupported: "HIPBLAS_STATUS_NOT_SUPPORTED",
    Failed: "HIPBLAS_STATUS_EXECUTION_FAILED",
    MemoryError: "HIPBLAS_STATUS_ALLOC_FAILED",
    Exception: "HIPBLAS_STATUS_INTERNAL_ERROR",
}
library = Library("hipblas", "HIPBLAS_STATUS_SUCCESS", STATUSES)
Routine = Callable[[Operands], None]


@dataclass
class Context:
    stream: int = 0
    # The last two only allow less exact or less repeatable results, which this back end never gives.
    modes: dict[str, str] = field(
        default_factory=lambda: {
            "Pointer": "HIPBLAS_POINTER_MODE_HOST",
            "Math": "HIPBLAS_DEFAULT_MATH",
            "Atomics": "HIPBLAS_ATOMICS_NOT_ALLOWED",
        }
    )


_contexts = Handles[Context]("hipBLAS handle")


def routine(names: str, extended: str = "") -> Callable[[Routine], Routine]:
    """Exports every precision, batched form and integer width of `names`, and the `Ex` forms of `extended`."""

    def register(function: Routine) -> Routine:
        def entry(call: Call) -> None:
            context = _contexts[call.arguments["handle"]]
            function(Operands(call, context.stream, context.modes["Pointer"] == "HIPBLAS_POINTER_MODE_HOST"))

        batched, suffix = "(Batched|StridedBatched)?", "(_64)?"
        library.family(f"hipblas(I[sdcz]|[SDCZH]|Bf|Sc|Dz|Cs|Zd)(?P<name>{names}){batched}{suffix}")(entry)
        if extended:
            library.family(f"hipblas(?P<name>{extended}){batched}Ex(WithFlags)?{suffix}")(entry)
        return function

    return register


@library.function("hipblasCreate")
def create(handle: Pointer) -> str | None:
    if not handle:
        return "HIPBLAS_STATUS_HANDLE_IS_NULLPTR"
    _contexts.create(handle, Context())
    return None


@library.function("hipblasDestroy")
def destroy(handle: Pointer) -> None:
    _contexts.destroy(handle)


@library.function("hipblasSetStream")
def set_stream(handle: Pointer, stream: Pointer) -> None:
    _contexts[handle].stream = stream


@library.function("hipblasGetStream")
def get_stream(handle: Pointer, stream: Pointer) -> None:
    stream.store(_contexts[handle].stream)


@library.family("hipblas([GS])et(Pointer|Math|Atomics)Mode")
def access_mode(call: Call) -> None:
    handle, mode = call.arguments.values()
    modes = _contexts[handle].modes
    if call.match[1] == "G":
        mode.store(modes[call.match[2]])
    else:
        modes[call.match[2]] = known("mode", mode)


@library.function("hipblasSetWorkspace")
def set_workspace(handle: Pointer, _workspace: Pointer, _size: int) -> None:
    """No routine here uses one."""
    _contexts[handle]


@library.function("hipblasStatusToString")
def status_to_string(status: str) -> str:
    return status if status.isidentifier() else "<undefined hipblasStatus_t value>"
