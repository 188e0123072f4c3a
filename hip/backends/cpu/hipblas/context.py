"""The library, its handles, and the way that a family of routines is exported."""

from __future__ import annotations

from collections.abc import Callable

from hip.backends._bridge.abi import Pointer
from hip.backends._bridge.contexts import export_contexts
from hip.backends._bridge.errors import Failed, Invalid, InvalidEnum, InvalidHandle, Unsupported
from hip.backends._bridge.library import Call, Library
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
# The last two only allow less exact or less repeatable results, which this back end never gives.
_MODES = {
    "Pointer": "HIPBLAS_POINTER_MODE_HOST",
    "Math": "HIPBLAS_DEFAULT_MATH",
    "Atomics": "HIPBLAS_ATOMICS_NOT_ALLOWED",
}
_contexts = export_contexts(library, "hipblas", _MODES, "HIPBLAS_STATUS_HANDLE_IS_NULLPTR")


def routine(names: str, extended: str = "") -> Callable[[Routine], Routine]:
    """Exports every precision, batched form and integer width of `names`, and the `Ex` forms of `extended`."""

    def register(function: Routine) -> Routine:
        def entry(call: Call) -> None:
            context = _contexts[call.arguments["handle"]]
            function(Operands(call, context.stream, context.scalars_on_host))

        batched, suffix = "(Batched|StridedBatched)?", "(_64)?"
        library.family(f"hipblas(I[sdcz]|[SDCZH]|Bf|Sc|Dz|Cs|Zd)(?P<name>{names}){batched}{suffix}")(entry)
        if extended:
            library.family(f"hipblas(?P<name>{extended}){batched}Ex(WithFlags)?{suffix}")(entry)
        return function

    return register


@library.function("hipblasSetWorkspace")
def set_workspace(handle: Pointer, _workspace: Pointer, _size: int) -> None:
    """No routine here uses one."""
    _contexts[handle]


@library.function("hipblasStatusToString")
def status_to_string(status: str) -> str:
    return status if status.isidentifier() else "<undefined hipblasStatus_t value>"
