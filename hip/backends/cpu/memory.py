"""Strided memory as NumPy arrays, given only when all of it lies in one allocation."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hip.backends._bridge.abi import DType, Pointer
from hip.backends._bridge.errors import Invalid
from hip.backends.cpu import services

Array = NDArray[Any]


@dataclass(frozen=True)
class Region:
    """Check it when the call is made, and view it when the work runs: by then a graph's memory may have been freed."""

    name: str
    address: int  # the lowest, as in BLAS: along an axis with a negative stride, that of the last element
    dtype: DType
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()  # in elements
    on_host: bool = False  # it may be pageable memory, whose extent nobody knows
    unused: int = 0  # elements at its end that are never accessed and need not exist, as in a band matrix

    @property
    def is_empty(self) -> bool:
        return 0 in self.shape

    def _reaches(self) -> list[int]:
        return [(n - 1) * stride * self.dtype.itemsize for n, stride in zip(self.shape, self.strides, strict=True)]

    @property
    def size(self) -> int:
        """In bytes, gaps included."""
        return sum(map(abs, self._reaches())) + self.dtype.itemsize

    def check(self) -> Region:
        if self.is_empty:
            return self
        if not self.address:
            raise Invalid(f"{self.name} is NULL")
        if self.address % self.dtype.alignment:
            raise Invalid(f"{self.name} is not aligned for {self.dtype}")
        found = services.accessible_bytes(self.address)
        needed = self.size - self.unused * self.dtype.itemsize
        if found < needed and (found or not self.on_host):
            lack = f"its allocation has {found}" if found else "it is not memory that a device can use"
            raise Invalid(f"{self.name} needs {needed} bytes, and {lack}")
        return self

    def view(self) -> Array:
        if self.check().is_empty:
            return np.empty(self.shape, self.dtype, order="F")
        interface = {"version": 3, "data": (int(self.address), False), "shape": (self.size,), "typestr": "|u1"}
        raw = np.asarray(SimpleNamespace(__array_interface__=interface))
        # The stride of an axis with one element may be anything, too large for NumPy included.
        strides = [s * self.dtype.itemsize if n > 1 else 0 for n, s in zip(self.shape, self.strides, strict=True)]
        return np.ndarray(self.shape, self.dtype, raw, -sum(min(each, 0) for each in self._reaches()), strides)


def vector(pointer: Pointer, count: int, dtype: DType | None = None, on_host: bool = False) -> Region:
    return Region(pointer.name, pointer, pointer.element if dtype is None else dtype, (count,), (1,), on_host).check()


def scalar(pointer: Pointer, dtype: DType, on_host: bool) -> Region | Array:
    """A host scalar's value now, or where a device scalar will be."""
    if on_host:
        return np.frombuffer(pointer.read(dtype.itemsize), dtype).reshape(())
    return Region(pointer.name, pointer, dtype).check()


def value(operand: Region | Array) -> Array:
    return operand.view() if isinstance(operand, Region) else operand


@dataclass(frozen=True)
class Batch:
    """Like regions, `stride` elements apart; with no stride, `first.address` is that of an array of their addresses."""

    first: Region
    count: int = 1
    stride: int | None = 0

    def _whole(self) -> Region:
        first = self.first
        if self.stride is None:
            return replace(first, dtype=np.dtype(np.uintp), shape=(self.count,), strides=(1,), unused=0)
        back = min(0, (self.count - 1) * self.stride * first.dtype.itemsize)
        lowest = first.address and max(0, first.address + back)
        on_host = first.on_host and not services.accessible_bytes(first.address)
        shape, strides = (self.count, *first.shape), (self.stride, *first.strides)
        return replace(first, address=lowest, shape=shape, strides=strides, on_host=on_host)

    def check(self) -> Batch:
        if not self.first.is_empty:
            self._whole().check()
        return self

    def views(self) -> Iterable[Array]:
        first = self.first
        if first.is_empty:
            return itertools.repeat(first.view(), self.count)
        whole = self._whole().view()
        if self.stride is not None:
            return (whole[index, ...] for index in range(self.count))
        return [replace(first, name=f"{first.name}[{i}]", address=int(each)).view() for i, each in enumerate(whole)]
