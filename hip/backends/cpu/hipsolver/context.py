"""The library, its handles and option objects, and the way that a family of routines is exported."""

from __future__ import annotations

from collections.abc import Callable

from hip.backends._bridge.abi import data_type, known
from hip.backends._bridge.contexts import export_contexts
from hip.backends._bridge.errors import Failed, Invalid, InvalidEnum, InvalidHandle, Unsupported
from hip.backends._bridge.handles import Handles
from hip.backends._bridge.library import Call, Library
from hip.backends.cpu.dense.operands import Operand, Operands

library = Library(
    "hipsolver",
    "HIPSOLVER_STATUS_SUCCESS",
    {
        Invalid: "HIPSOLVER_STATUS_INVALID_VALUE",
        InvalidEnum: "HIPSOLVER_STATUS_INVALID_ENUM",
        InvalidHandle: "HIPSOLVER_STATUS_NOT_INITIALIZED",
        Unsupported: "HIPSOLVER_STATUS_NOT_SUPPORTED",
        Failed: "HIPSOLVER_STATUS_EXECUTION_FAILED",
        MemoryError: "HIPSOLVER_STATUS_ALLOC_FAILED",
        Exception: "HIPSOLVER_STATUS_INTERNAL_ERROR",
    },
)
Routine = Callable[[Operands], None]
# The routines bring their own workspace. Programs allocate what they are told, and may not expect zero.
_WORKSPACE = 256
_MODES = {"Deterministic": "HIPSOLVER_DETERMINISTIC_RESULTS"}
_contexts = export_contexts(library, "hipsolver(Dn)?", _MODES, "HIPSOLVER_STATUS_HANDLE_IS_NULLPTR")
# They hold nothing: LAPACK's results are sorted and meet any tolerance.
_options = {kind: Handles[str](f"hipsolver{kind}_t", Invalid) for kind in ("SyevjInfo", "GesvdjInfo", "Params")}


def _operands(call: Call) -> Operands:
    operands = Operands(call, _contexts[call.arguments["handle"]].stream)
    if operands.name.endswith("j"):
        _options["GesvdjInfo" if operands.name == "gesvdj" else "SyevjInfo"][call.arguments["params"]]
    types = {data_type(name, member) for name, member in call.arguments.items() if "Type" in name}
    if len(types) > 1 or any(each.char not in "fdFD" for each in types):
        raise Unsupported("the data types must all be one of HIP_R_32F, HIP_R_64F, HIP_C_32F and HIP_C_64F")
    return operands


def _buffer_size(call: Call) -> None:
    operands = _operands(call)
    for name, argument in call.arguments.items():
        if name in ("m", "n", "k", "nrhs", "lda", "ldb", "ldc"):
            operands.size(name)
        elif isinstance(argument, str):
            known(name, argument)
    for name, argument in call.arguments.items():
        if name.startswith("lwork"):
            argument.store(_WORKSPACE)


def routine(names: str) -> Callable[[Routine], Routine]:
    """Exports `names` and their size queries, in every precision, in both APIs, and in their 64-bit forms."""

    def register(function: Routine) -> Routine:
        pattern = f"hipsolver(Dn)?([SDCZX]|SS|DD|CC|ZZ)(?P<name>{names})(Batched)?"
        library.family(pattern)(lambda call: function(_operands(call)))
        library.family(pattern + "_bufferSize")(_buffer_size)
        return function

    return register


def info(call: Operands) -> Operand:
    return call.array("devInfo" if "devInfo" in call.arguments else "info")


@library.family("hipsolver(?:Dn)?(Create|Destroy)(SyevjInfo|GesvdjInfo|Params)")
def create_or_destroy_options(call: Call) -> None:
    (pointer,) = call.arguments.values()
    if call.match[1] == "Create":
        _options[call.match[2]].create(pointer, call.match[2])
    else:
        _options[call.match[2]].destroy(pointer)


@library.family("hipsolver(?:Dn)?X(syevj|gesvdj)Set(MaxSweeps|SortEig|Tolerance)")
def set_option(call: Call) -> None:
    _options[f"{call.match[1].capitalize()}Info"][call.arguments["info"]]
    if call.arguments.get("max_sweeps", 1) <= 0:
        raise Invalid("max_sweeps must be positive")
