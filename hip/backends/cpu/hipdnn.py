"""hipDNN on the CPU: the operations' formulas, evaluated by NumPy in double precision."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hip._dnn_model.enums import DataType
from hip._dnn_model.operation import Operation
from hip._dnn_model.scalars import BY_DTYPE_NAME
from hip._dnn_model.tensor import Tensor, span
from hip._dnn_model.windows import Window
from hip.backends._bridge import abi
from hip.backends._bridge.errors import Invalid
from hip.backends._hipdnn import api, formulas, program
from hip.backends._hipdnn.algebra import Fold, Value
from hip.backends._hipdnn.engine import Arguments, Device, Engine, Launch
from hip.backends.cpu import services, streams
from hip.backends.cpu.memory import Array, Region

_DTYPE_NAMES = {data_type: name for name, data_type in BY_DTYPE_NAME.items()}
_FOLDS: dict[Fold, np.ufunc] = {"sum": np.add, "product": np.multiply, "maximum": np.maximum, "minimum": np.minimum}


def _dtype(data_type: DataType) -> abi.DType:
    return abi.number_type(_DTYPE_NAMES[data_type])


def _rounded(value: Value, dtype: abi.DType) -> Array:
    if dtype.kind in "iu":
        value = np.clip(np.nan_to_num(np.asarray(value, np.float64)), np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.asarray(value).astype(dtype)


def _taps(window: Window, counts: list[int]) -> Iterator[tuple[Any, ...]]:
    """For each tap, the part of the padded image that it meets."""
    taps = list(np.ndindex(*window.size))
    for tap in reversed(taps) if window.flipped else taps:
        axes = zip(tap, counts, window.stride, window.dilation, strict=True)
        yield (..., *(slice(t * gap, t * gap + (count - 1) * step + 1, step) for t, count, step, gap in axes))


def _padded(dims: Sequence[int], window: Window, padding: float) -> tuple[Array, Array]:
    """A padded image, and the view of it that leaves the padding out."""
    axes = list(zip(dims[2:], window.pre_padding, window.post_padding, strict=True))
    whole = np.full([*dims[:2], *map(sum, axes)], padding, np.float64)
    inner: Any = (..., *(slice(before, before + length) for length, before, _ in axes))
    return whole, whole[inner]


def _split_mix(seed: Array, place: Array) -> Array:
    bits = seed + (place + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    mixed: Array = bits ^ bits >> 31
    return mixed


class _NumPy:
    """An `Algebra` for one execution."""

    def __init__(self, arguments: Arguments) -> None:
        self._addresses = arguments.addresses
        self._held = {tensor: np.full(tensor.dims, value) for tensor, value in arguments.scalars.items()}

    def _view(self, tensor: Tensor) -> Array:
        if tensor in self._held:
            return self._held[tensor]
        layout = tuple(tensor.dims), tuple(tensor.strides)
        return Region(str(tensor), self._addresses[tensor], _dtype(tensor.data_type), *layout).view()

    def _sequences(self, tensor: Tensor, lengths: Array) -> Iterator[Array]:
        """A view of each sequence, as long as it is."""
        _, heads, _, features = tensor.dims
        dtype, strides = _dtype(tensor.data_type), tuple(tensor.strides[1:])
        for number, length in enumerate(map(int, lengths.flat)):
            if not tensor.ragged_offset:
                yield self._view(tensor)[number, :, :length]
                continue
            start = int(self._view(tensor.ragged_offset).flat[number]) * tensor.ragged_offset_multiplier
            dims, address = (heads, length, features), self._addresses[tensor]
            if length and not 0 <= start <= services.accessible_bytes(address) // dtype.itemsize - span(dims, strides):
                raise Invalid(f"the ragged offset of {tensor} puts sequence {number} outside its allocation")
            yield Region(str(tensor), address + start * dtype.itemsize, dtype, dims, strides).view()

    def load(self, tensor: Tensor, lengths: Value = None) -> Array:
        if lengths is None:
            return self._view(tensor).astype(np.float64)
        whole = np.zeros(tensor.dims)
        for rows, sequence in zip(whole, self._sequences(tensor, lengths), strict=True):
            rows[:, : sequence.shape[1]] = sequence
        return whole

    def store(self, tensor: Tensor, value: Value, lengths: Value = None) -> None:
        whole = np.broadcast_to(_rounded(value, _dtype(tensor.data_type)), tensor.dims)
        if tensor.virtual:
            self._held[tensor] = whole
        elif tensor.ragged_offset:
            for rows, sequence in zip(whole, self._sequences(tensor, lengths), strict=True):
                sequence[...] = rows[:, : sequence.shape[1]]
        else:
            self._view(tensor)[...] = whole

    def keep(self, value: Value) -> Value:
        return value

    def index(self, dims: Sequence[int], axis: int) -> Array:
        return np.arange(dims[axis], dtype=np.float64).reshape([-1 if a == axis else 1 for a in range(len(dims))])

    def apply(self, function: str, *operands: Value) -> Value:
        if function in ("erf", "erfc"):
            from scipy import special  # slow to import, and little else needs it

            return getattr(special, function)(*operands)
        return getattr(np, function)(*operands)

    def take(self, rows: Array, places: Array) -> Array:
        return rows[places.astype(np.intp)]

    def uniform(self, seed: Tensor, offset: Tensor, dims: Sequence[int]) -> Array:
        seed_bits, offset_bits = (self._view(each).reshape(1).astype(np.uint64) for each in (seed, offset))
        stream = _split_mix(_split_mix(seed_bits, np.zeros(1, np.uint64)), offset_bits)
        return (_split_mix(stream, np.arange(math.prod(dims), dtype=np.uint64)) >> 11).reshape(dims) / 2.0**53

    def reduce(self, fold: Fold, value: Array, dims: Sequence[int]) -> Value:
        return _FOLDS[fold].reduce(value, tuple(axis for axis, dim in enumerate(dims) if dim == 1), keepdims=True)

    def windows(self, image: Array, window: Window, padding: float) -> Array:
        whole, inner = _padded(image.shape, window, padding)
        inner[...] = image
        columns = np.stack([whole[part] for part in _taps(window, window.positions(image.shape))], axis=2)
        return columns.reshape(*image.shape[:2], math.prod(window.size), -1)

    def unwindow(self, columns: Array, window: Window, dims: Sequence[int]) -> Array:
        (whole, inner), counts = _padded(dims, window, 0), window.positions(dims)
        for tap, part in enumerate(_taps(window, counts)):
            whole[part] += columns[:, :, tap].reshape(*dims[:2], *counts)
        return inner


@dataclass
class _Plan:
    operations: list[Operation]
    workspace_size: int = 0

    def describe(self) -> list[str]:
        return [f"NumPy: {operation.label}" for operation in self.operations]

    def numerical_notes(self) -> list[str]:
        return ["STRICT_NAN_PROP"]

    def bind(self, arguments: Arguments) -> list[Launch]:
        def work() -> None:
            algebra = _NumPy(arguments)
            for operation in self.operations:
                formulas.compute(algebra, operation)

        return [lambda stream: streams.submit(stream, work)]


_NUMPY = Engine(1, "NUMPY", _Plan, ("SUPPORTS_GRAPH_CAPTURE", "EXTERNAL_LIBRARY_DEPENDENCY"))
_DEVICE = Device([_NUMPY, program.KERNELS], services.accessible_bytes)


def resolve(symbol: str) -> int | None:
    return api.resolve(symbol, _DEVICE)
