"""An array's shape, strides and element type, and how indexing changes them."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from hip._runtime import elements
from hip._runtime.elements import Element

MAX_NDIM = 64
MAX_BYTES = 2**63 - 1


def _dense_strides(shape: Sequence[int], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * math.prod(max(n, 1) for n in shape[axis + 1 :]) for axis in range(len(shape)))


def _whole(value: Any, what: str) -> int:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{what} must be made of integers, not {value!r}") from None


class Geometry(NamedTuple):
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    element: Element

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.element.size

    def _dense(self, step: int) -> bool:
        expected = self.element.size
        for length, stride in list(zip(self.shape, self.strides, strict=True))[::step]:
            if length != 1 and stride != expected:
                return not self.size
            expected *= length
        return True

    @property
    def c_contiguous(self) -> bool:
        return self._dense(-1)

    @property
    def contiguous(self) -> bool:
        return self._dense(-1) or self._dense(1)

    def element_strides(self) -> tuple[int, ...]:
        if any(stride % self.element.size for stride in self.strides):
            raise BufferError("the strides are no whole number of elements")
        return tuple(stride // self.element.size for stride in self.strides)

    def reconfigured(self, shape: Any, typestr: object, itemsize: Any, any_size: bool) -> Geometry:
        if not self.contiguous:
            raise ValueError("the array is not contiguous")
        element = self.element
        if itemsize is not None and (itemsize := _whole(itemsize, "itemsize")) < 1:
            raise ValueError(f"itemsize must be positive, not {itemsize}")
        if typestr is not None:
            element = elements.named(typestr, itemsize)
        elif itemsize not in (None, element.size):
            element = elements.opaque(itemsize)
        if shape is None:
            flat = len(self.shape) == 1 and not any_size
            shape = (self.nbytes // element.size,) if flat else self.shape
        new = make(shape if isinstance(shape, Iterable) else (shape,), None, element)
        if new.nbytes != self.nbytes and not any_size:
            raise ValueError(
                f"shape {new.shape} of {element.given!r} takes {new.nbytes} bytes, and the array has {self.nbytes}"
            )
        return new

    def sliced(self, index: Any, bounded: bool) -> tuple[int, Geometry]:
        """The offset in bytes and the geometry of `array[index]`, by NumPy's basic indexing.

        An array that was made from a bare address is not `bounded`, so its integer indexes have no bounds check.
        """
        parts = list(index) if isinstance(index, tuple) else [index]
        taken = sum(part is not None and part is not ... for part in parts)
        ellipses = [place for place, part in enumerate(parts) if part is ...] or [len(parts)]
        if taken > len(self.shape) or len(ellipses) > 1:
            raise IndexError(f"too many indices for an array of shape {self.shape}")
        parts[ellipses[0] : ellipses[0] + 1] = [slice(None)] * (len(self.shape) - taken)
        offset, shape, strides = 0, [], []
        axes = iter(zip(self.shape, self.strides, strict=True))
        for part in parts:
            length, stride = (1, 0) if part is None else next(axes)
            if part is None or isinstance(part, slice):
                chosen = range(length)[part or slice(None)]
                offset += chosen.start * stride if chosen else 0
                shape.append(len(chosen))
                strides.append(stride * chosen.step if len(chosen) > 1 else stride)
            elif isinstance(part, bool) or not hasattr(part, "__index__"):
                raise TypeError(f"an index is an integer, a slice, None or '...', not {type(part).__name__}")
            elif -length <= (place := operator.index(part)) and (place < length or not bounded):
                offset += (place if place >= 0 else place + length) * stride
            else:
                raise IndexError(f"index {place} is outside an axis of length {length}")
        return offset, make(shape, strides, self.element)


def make(shape: Iterable[Any], strides: Iterable[Any] | None, element: Element) -> Geometry:
    lengths = tuple(_whole(each, "shape") for each in shape)
    if len(lengths) > MAX_NDIM:
        raise ValueError(f"the shape has {len(lengths)} axes, and the limit is {MAX_NDIM}")
    if any(length < 0 for length in lengths) or math.prod(max(n, 1) for n in lengths) * element.size > MAX_BYTES:
        raise ValueError(f"no array has the shape {lengths}")
    steps = _dense_strides(lengths, element.size) if strides is None else tuple(_whole(s, "strides") for s in strides)
    if len(steps) != len(lengths) or any(abs(step) > MAX_BYTES for step in steps):
        raise ValueError(f"the strides {steps} do not suit the shape {lengths}")
    return Geometry(lengths, steps, element)


def of_bytes(count: int) -> Geometry:
    return Geometry((count,), (1,), elements.named("|u1"))


def of_buffer(view: memoryview) -> Geometry:
    return make(view.shape or (), view.strides or None, elements.of_buffer(view.format, view.itemsize))


def of_interface(interface: Any) -> Geometry:
    """From a `__cuda_array_interface__`."""
    if not isinstance(interface, dict) or not {"shape", "typestr", "data"} <= interface.keys():
        raise TypeError("its __cuda_array_interface__ is no dict with shape, typestr and data")
    if interface.get("mask") is not None:
        raise ValueError("a masked array cannot be passed to C")
    return make(interface["shape"], interface.get("strides"), elements.named(interface["typestr"]))


def of_tensor(shape: list[int], strides: list[int] | None, code: int, bits: int, lanes: int) -> Geometry:
    """From DLPack's fields."""
    element = elements.of_dlpack(code, bits, lanes)
    return make(shape, None if strides is None else [stride * element.size for stride in strides], element)
