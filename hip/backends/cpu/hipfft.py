"""hipFFT on SciPy's FFT. Neither direction is normalised."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.fft

from hip.backends._bridge.abi import DType, Pointer, data_type, known
from hip.backends._bridge.errors import Failed, Invalid, InvalidHandle, Refused, Unsupported
from hip.backends._bridge.handles import Handles
from hip.backends._bridge.library import Call, Library
from hip.backends.cpu import streams
from hip.backends.cpu.memory import Region


class InvalidSize(Refused):
    pass


library = Library(
    "hipfft",
    "HIPFFT_SUCCESS",
    {
        Invalid: "HIPFFT_INVALID_VALUE",
        InvalidHandle: "HIPFFT_INVALID_PLAN",
        InvalidSize: "HIPFFT_INVALID_SIZE",
        Unsupported: "HIPFFT_NOT_SUPPORTED",
        Failed: "HIPFFT_EXEC_FAILED",
        MemoryError: "HIPFFT_ALLOC_FAILED",
        Exception: "HIPFFT_INTERNAL_ERROR",
    },
)
resolve = library.resolve
_CONSTANTS = library.abi.constants
_LETTERS: dict[str, DType] = {"R": np.dtype("f4"), "C": np.dtype("c8"), "D": np.dtype("f8"), "Z": np.dtype("c16")}
_SHAPES = "(1d|2d|3d|Many|Many64)"


@dataclass(frozen=True)
class Side:
    """The input or the output of a transform."""

    dtype: DType
    lengths: tuple[int, ...]
    strides: tuple[int, ...] | None  # the batch's first; None for the basic layout


def _strides(embedding: list[int], stride: int, distance: int | None = None) -> tuple[int, ...]:
    inner = [stride * math.prod(embedding[axis:]) for axis in range(len(embedding) + 1)]
    return inner[0] if distance is None else distance, *inner[1:]


@dataclass(frozen=True)
class Transform:
    lengths: tuple[int, ...]
    batch: int
    source: Side
    target: Side

    def region(self, side: Side, pointer: Pointer, in_place: bool) -> Region:
        *outer, last = side.lengths
        if in_place and side.dtype.kind == "f":
            last = 2 * (last // 2 + 1)  # each row leaves room for its spectrum
        strides = side.strides or _strides([*outer, last], 1)
        return Region(pointer.name, pointer, side.dtype, (self.batch, *side.lengths), strides).check()


@dataclass
class Plan:
    transform: Transform | None = None
    stream: int = 0
    scale: float = 1.0


_plans = Handles[Plan]("hipFFT plan")


def _types(arguments: dict[str, Any]) -> tuple[DType, DType]:
    if "type" in arguments:
        kind = known("type", arguments["type"])
        return _LETTERS[kind[-3]], _LETTERS[kind[-1]]
    source, target, inner = (data_type(name, arguments[name]) for name in ("inputType", "outputType", "executionType"))
    if not {source.char, target.char} <= set("fdFD"):
        raise Unsupported("inputType and outputType must be of single or double precision")
    if inner not in (source, target) or inner.kind != "c" or np.finfo(source) != np.finfo(target):
        raise Invalid("executionType must be complex, and of the precision of inputType and outputType")
    return source, target


def _transform(arguments: dict[str, Any]) -> Transform:
    rank, batch = arguments.get("rank"), arguments.get("batch", 1)
    if rank is not None and not 1 <= rank <= 3:
        raise Invalid(f"rank is {rank}; it must be 1, 2 or 3")
    lengths = arguments["n"].items(rank) if rank else [arguments[n] for n in ("nx", "ny", "nz") if n in arguments]
    if min(*lengths, batch) < 1:
        raise InvalidSize(f"the lengths {lengths} and batch {batch} must be positive")
    if bool(arguments.get("inembed")) != bool(arguments.get("onembed")):
        raise Invalid("inembed and onembed must both be given, or neither")

    def side(dtype: DType, other: DType, prefix: str) -> Side:
        own = (*lengths[:-1], lengths[-1] // 2 + 1 if other.kind == "f" else lengths[-1])
        if not (pointer := arguments.get(f"{prefix}nembed")):
            return Side(dtype, own, None)
        embedding, stride, distance = pointer.items(rank), arguments[f"{prefix}stride"], arguments[f"{prefix}dist"]
        if stride < 1 or distance < 0:
            raise Invalid(f"{prefix}stride must be positive, and {prefix}dist cannot be negative")
        if any(room < length for room, length in zip(embedding[1:], own[1:], strict=True)):
            raise InvalidSize(f"{pointer.name} is {embedding}, too small for the lengths {list(own)}")
        return Side(dtype, own, _strides(embedding, stride, distance))

    source, target = _types(arguments)
    return Transform(tuple(lengths), batch, side(source, target, "i"), side(target, source, "o"))


@library.family(f"hipfftCreate|hipfftPlan{_SHAPES}")
def create(call: Call) -> None:
    _plans.create(call.arguments["plan"], Plan(_transform(call.arguments) if call.match[1] else None))


@library.family(f"hipfft(?:Xt)?(MakePlan|GetSize|Estimate){_SHAPES}?")
def make_or_measure(call: Call) -> None:
    """No transform needs a work area."""
    plan = _plans[call.arguments["plan"]] if "plan" in call.arguments else Plan()
    transform = _transform(call.arguments) if call.match[2] else None
    if call.match[1] == "MakePlan":
        plan.transform = transform
    if call.match[1] != "MakePlan" or call.arguments["workSize"]:
        call.arguments["workSize"].store(0)


@library.function("hipfftSetAutoAllocation|hipfftSetWorkArea")
def configure_work_area(plan: Pointer, _value: int) -> None:
    _plans[plan]


@library.function("hipfftExtPlanScaleFactor")
def set_scale(plan: Pointer, factor: float) -> None:
    if not math.isfinite(factor):
        raise Invalid(f"scalefactor is {factor}")
    _plans[plan].scale = factor


@library.function("hipfftSetStream")
def set_stream(plan: Pointer, stream: Pointer) -> None:
    _plans[plan].stream = stream


@library.function("hipfftDestroy")
def destroy(plan: Pointer) -> None:
    if plan:
        _plans.destroy(plan)


@library.function("hipfftExec[CRZD]2[CRZD]|hipfftXtExec")
def execute(handle: Pointer, source: Pointer, target: Pointer, direction: int = 0) -> None:
    plan = _plans[handle]
    transform, scale = plan.transform, plan.scale
    if not transform:
        raise InvalidHandle("plan has not been made yet")
    for pointer, side in ((source, transform.source), (target, transform.target)):
        if not pointer.spelling.endswith("void") and pointer.element != side.dtype:
            raise Invalid(f"{pointer.name} is {pointer.element}, and the plan's is {side.dtype}")
    read = transform.region(transform.source, source, in_place=source == target)
    written = transform.region(transform.target, target, in_place=source == target)
    if read.dtype.kind == "f":
        function, norm = scipy.fft.rfftn, "backward"
    elif written.dtype.kind == "f":
        function, norm = scipy.fft.irfftn, "forward"
    elif direction == _CONSTANTS["HIPFFT_FORWARD"]:
        function, norm = scipy.fft.fftn, "backward"
    elif direction == _CONSTANTS["HIPFFT_BACKWARD"]:
        function, norm = scipy.fft.ifftn, "forward"
    else:
        raise Invalid(f"direction is {direction}; it must be HIPFFT_FORWARD or HIPFFT_BACKWARD")

    def work() -> None:
        # Given only lengths, SciPy transforms that many of the last axes.
        np.multiply(function(read.view(), transform.lengths, norm=norm), scale, out=written.view())

    streams.submit(plan.stream, work)


_VERSION = {
    "HIPFFT_MAJOR_VERSION": _CONSTANTS["hipfftVersionMajor"],
    "HIPFFT_MINOR_VERSION": _CONSTANTS["hipfftVersionMinor"],
    "HIPFFT_PATCH_LEVEL": _CONSTANTS["hipfftVersionPatch"],
}


@library.function("hipfftGetVersion")
def get_version(version: Pointer) -> None:
    major, minor, patch = _VERSION.values()
    version.store(major * 10000 + minor * 100 + patch)


@library.function("hipfftGetProperty")
def get_property(kind: str, value: Pointer) -> None:
    value.store(_VERSION[known("type", kind)])
