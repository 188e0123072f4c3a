"""The arguments of a BLAS or LAPACK call, by their usual names, whatever its precision and its form of batch."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hip.backends._bridge.abi import DType, Pointer, data_type, known
from hip.backends._bridge.errors import Invalid, Unsupported
from hip.backends._bridge.library import Call
from hip.backends.cpu import streams
from hip.backends.cpu.dense import fortran
from hip.backends.cpu.memory import Array, Batch, Region

_SYNONYMS = {
    "AP": "A", "BP": "B", "CP": "C", "transA": "trans", "batch_count": "batchCount", "devIpiv": "ipiv",
    "strideP": "strideipiv", "stride_invA": "strideinvA", "strideParam": "strideparam",
}  # fmt: skip
_LETTERS = {
    "OP_N": "N", "OP_T": "T", "OP_C": "C", "FILL_MODE_UPPER": "U", "FILL_MODE_LOWER": "L", "DIAG_UNIT": "U",
    "DIAG_NON_UNIT": "N", "SIDE_LEFT": "L", "SIDE_RIGHT": "R", "EIG_MODE_NOVECTOR": "N", "EIG_MODE_VECTOR": "V",
    "EIG_RANGE_ALL": "A", "EIG_RANGE_V": "V", "EIG_RANGE_I": "I", "EIG_TYPE_1": "1", "EIG_TYPE_2": "2",
    "EIG_TYPE_3": "3",
}  # fmt: skip


def letter(name: str, member: str, allowed: str = "") -> str:
    """What Fortran calls an enum's member."""
    found = _LETTERS.get(known(name, member).partition("_")[2])
    if not found or found not in (allowed or found):
        raise Invalid(f"{name} cannot be {member} here")
    return found


@dataclass(frozen=True)
class Operand:
    batch: Batch
    is_written: bool
    with_increment: bool = False  # for Fortran
    factor: str = ""  # the scalar that multiplies it: when that is zero it is not read, and may be NULL

    @property
    def first(self) -> Region:
        return self.batch.first

    @property
    def dtype(self) -> DType:
        return self.first.dtype

    @property
    def is_host_input(self) -> bool:
        """Whether it is one value for the whole batch, to be read before the call returns."""
        is_shared = self.batch.stride == 0 or (self.batch.count == 1 and self.batch.stride is not None)
        return self.first.on_host and not self.is_written and is_shared


def _operands(arguments: tuple[Any, ...]) -> list[Operand]:
    return [each for each in arguments if isinstance(each, Operand)]


class Operands:
    """Describing an operand checks its sizes; its memory is checked when the work is queued, if there is any."""

    def __init__(self, call: Call, stream: int, scalars_on_host: bool = True) -> None:
        self.name: str = call.match["name"]
        self.stream, self.scalars_on_host = stream, scalars_on_host
        self.arguments = {_SYNONYMS.get(name, name): value for name, value in call.arguments.items()}
        # These declare an array of vectors' addresses as a plain `void *`.
        self._hides_indirection = "BatchedEx" in call.match.string and "Strided" not in call.match.string
        self.count = self.size("batchCount") if "batchCount" in self.arguments else 1

    def size(self, name: str, least: int = 0, most: int | None = None) -> int:
        value: int = self.arguments[name]
        if value < least or (most is not None and value > most):
            bounds = f"at least {least}" if value < least else f"at most {most}"
            raise Invalid(f"{name} is {value}; it must be {bounds}")
        return value

    def letter(self, name: str, allowed: str = "") -> str:
        return letter(name, self.arguments[name], allowed)

    def dtype(self, name: str) -> DType:
        """The type that the signature declares, or else the one that a sibling argument names."""
        for sibling in (f"{name.lower()}Type", f"dataType{name.capitalize()}"):
            if sibling in self.arguments:
                return data_type(sibling, self.arguments[sibling])
        pointer: Pointer = self.arguments[name]
        return pointer.element

    def _operand(self, name: str, region: Region, packed: int, with_increment: bool = False) -> Operand:
        pointer: Pointer = self.arguments[name]
        is_indirect = pointer.is_indirect or (self._hides_indirection and with_increment)
        stride = None if is_indirect else self.arguments.get(f"stride{name}", packed)
        factor = "beta" if (self.name, name) == ("geam", "B") else "alpha"
        is_scaled = pointer.is_const and bool(region.shape) and factor in self.arguments
        batch = Batch(region, self.count, stride)
        return Operand(batch, not pointer.is_const, with_increment, factor if is_scaled else "")

    def scalar(self, name: str, dtype: DType | None = None) -> Operand:
        """One input for the whole batch, where the pointer mode says."""
        dtype = self.dtype(name) if dtype is None else dtype
        return self._operand(name, Region(name, self.arguments[name], dtype, on_host=self.scalars_on_host), 0)

    def array(self, name: str, length: int = 1, on_host: bool = False) -> Operand:
        """`length` adjacent elements for each of the batch."""
        pointer = self.arguments[name]
        return self._operand(name, Region(pointer.name, pointer, self.dtype(name), (length,), (1,), on_host), length)

    def optional_array(self, name: str, length: int) -> Operand | None:
        return self.array(name, length) if self.arguments[name] else None

    def vector(self, name: str, length: int, may_repeat: bool = False) -> Operand:
        pointer, increment, dtype = self.arguments[name], self.arguments[f"inc{name}"], self.dtype(name)
        if not increment and not may_repeat:
            raise Invalid(f"inc{name} is 0")
        region = Region(pointer.name, pointer, dtype, (length,), (increment,))
        return self._operand(name, region, 0, with_increment=True)

    def matrix(self, name: str, rows: int, columns: int) -> Operand:
        pointer = self.arguments[name]
        leading = self.size(f"ld{name.lower() if len(name) == 1 else name}", least=rows)
        region = Region(pointer.name, pointer, self.dtype(name), (rows, columns), (1, leading))
        return self._operand(name, region, leading * columns)

    def band(self, name: str, rows: int, columns: int, below: int, above: int) -> Operand:
        """A matrix in band storage, which may end at its last element that lies within the matrix."""
        operand = self.matrix(name, below + above + 1, columns)
        leading, used_columns = operand.first.strides[1], min(columns, rows + above)
        unused = (columns - used_columns) * leading + below - min(rows - used_columns, below)
        return replace(operand, batch=replace(operand.batch, first=replace(operand.first, unused=unused)))

    def run(self, step: Callable[..., None], *arguments: Any) -> None:
        """Queues `step` for each of the batch, with an array in the place of each operand."""
        if not self.count:
            return
        for first in (each.first for each in _operands(arguments)):
            if any(abs(extent) > fortran.LARGEST for extent in first.shape + first.strides):
                raise Unsupported(f"a size or a stride of {first.name} is over {fortran.LARGEST}")
        read = {each.first.name: each.first.view().copy() for each in _operands(arguments) if each.is_host_input}

        def bind(operand: Operand) -> Batch | Array:
            first = operand.first
            if first.name in read:
                return read[first.name]
            if not first.address and operand.factor in read and not read[operand.factor]:
                return np.zeros(first.shape, first.dtype, order="F")
            return operand.batch.check()

        bound = [bind(each) if isinstance(each, Operand) else each for each in arguments]

        def work() -> None:
            columns = [each.views() if isinstance(each, Batch) else itertools.repeat(each) for each in bound]
            for row in itertools.islice(zip(*columns, strict=False), self.count):
                step(*row)

        waits = any(isinstance(each, Batch) and each.first.on_host for each in bound)
        (streams.run_now if waits else streams.submit)(self.stream, work)

    def update(self, step: Callable[..., None], *arguments: Any) -> None:
        """`run`, unless there is nothing to write: BLAS then looks at no pointer."""
        if not any(each.is_written and each.first.is_empty for each in _operands(arguments)):
            self.run(step, *arguments)

    def _routine(self, *arguments: Any, name: str = "") -> tuple[Any, ...]:
        """For `run` or `update`: the Fortran routine of this function's name and precision, and its arguments."""
        dtype = np.result_type(*(each.dtype for each in _operands(arguments) if each.dtype.kind != "i"))
        vectors = {i: each for i, each in enumerate(arguments) if isinstance(each, Operand) and each.with_increment}

        def step(*row: Any) -> None:
            # Vectors go with an increment of 1: given a negative one, OpenBLAS's complex `spr` crashes.
            packed = {i: np.ascontiguousarray(row[i]) for i in vectors}
            passed = (part for i, each in enumerate(row) for part in ((packed[i], 1) if i in packed else (each,)))
            fortran.call(dtype, name or self.name, *passed)
            for i, vector in vectors.items():
                if vector.is_written:
                    row[i][:] = packed[i]

        return step, *arguments

    def blas(self, *arguments: Any, name: str = "") -> None:
        self.update(*self._routine(*arguments, name=name))

    def lapack(self, *arguments: Any, name: str = "") -> None:
        self.run(*self._routine(*arguments, name=name))
