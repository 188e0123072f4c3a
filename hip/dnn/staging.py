"""Copying host arrays to the device for one execution, and the results back."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import NamedTuple

import hip
from hip import hip as runtime
from hip._dnn_model.enums import ErrorCode
from hip._dnn_model.errors import require
from hip.dnn.memory import DeviceBuffer


class Result(NamedTuple):
    """A host array that the graph writes."""

    label: str
    address: int
    size: int  # in bytes, gaps included
    item_size: int
    layout: list[tuple[int, int]]  # the dim and stride of each axis of its tensor
    on_device: DeviceBuffer

    def byte_mask(self) -> int:
        """An integer whose little-endian bytes are 0xFF where the tensor has an element, and 0 in its gaps."""
        mask = (1 << 8 * self.item_size) - 1
        for dim, stride in self.layout:
            covered = 1
            while covered < dim:
                more = min(covered, dim - covered)
                mask |= mask << 8 * self.item_size * stride * more
                covered += more
        return mask


def _copy(target: int | bytearray, source: int, size: int, stream: int) -> None:
    hip.check(runtime.hipMemcpyAsync(target, source, size, runtime.hipMemcpyKind.hipMemcpyDefault, stream))
    hip.check(runtime.hipStreamSynchronize(stream))


def upload(address: int, size: int, stream: int) -> DeviceBuffer:
    buffer = DeviceBuffer(size)
    _copy(buffer.ptr(), address, size, stream)
    return buffer


def _interleaved(results: list[Result]) -> Iterator[list[Result]]:
    """Groups the results whose ranges of addresses overlap."""
    group: list[Result] = []
    for result in sorted(results, key=lambda each: each.address):
        if group and result.address >= max(each.address + each.size for each in group):
            yield group
            group = []
        group.append(result)
    if group:
        yield group


def check_disjoint(results: list[Result]) -> None:
    for group in _interleaved(results):
        if len(group) == 1:
            continue
        earlier: list[tuple[str, int]] = []
        for result in group:
            mask = result.byte_mask() << 8 * (result.address - group[0].address)
            for label, taken in earlier:
                message = f"the host arrays of {label} and {result.label} overlap"
                require(not mask & taken, message, ErrorCode.INVALID_VARIANT_PACK)
            earlier.append((result.label, mask))


def _download_elements(result: Result, stream: int) -> None:
    """Leaves the gaps as they are now, because they hold other results."""
    fresh = bytearray(result.size)
    _copy(fresh, result.on_device.ptr(), result.size, stream)
    mask, present = result.byte_mask(), int.from_bytes(ctypes.string_at(result.address, result.size), "little")
    merged = int.from_bytes(fresh, "little") & mask | present & ~mask
    ctypes.memmove(result.address, merged.to_bytes(result.size, "little"), result.size)


def download(results: list[Result], stream: int) -> None:
    """Waits for the stream, even if there are no results."""
    hip.check(runtime.hipStreamSynchronize(stream))
    for first, *others in _interleaved(results):
        _copy(first.address, first.on_device.ptr(), first.size, stream)
        for result in others:
            _download_elements(result, stream)
