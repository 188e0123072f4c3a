"""Python objects behind C handles."""

from __future__ import annotations

import ctypes
from collections import deque
from typing import Generic, TypeVar

from hip.backends._bridge.abi import Pointer
from hip.backends._bridge.errors import InvalidHandle, Refused

T = TypeVar("T")

# A handle is the address of a zeroed block, as some headers give its struct a size. Destroyed ones stay allocated for
# a while, so that a stale handle is refused rather than taken for a new object.
_Block = ctypes.c_char * 128
_destroyed: deque[object] = deque(maxlen=4096)


class Handles(Generic[T]):
    def __init__(self, kind: str, refusal: type[Refused] = InvalidHandle) -> None:
        self._kind, self._refusal = kind, refusal
        self._live: dict[int, tuple[T, object]] = {}

    def add(self, value: T) -> int:
        block = _Block()
        self._live[ctypes.addressof(block)] = value, block
        return ctypes.addressof(block)

    def create(self, result: Pointer, value: T) -> None:
        result.required().store(self.add(value))

    def get(self, address: int) -> T | None:
        found = self._live.get(address)
        return found[0] if found else None

    def __getitem__(self, handle: Pointer) -> T:
        return self._required(handle, self._live.get(handle))[0]

    def destroy(self, handle: Pointer) -> T:
        """Of several threads that destroy one handle, all but one are refused."""
        value, block = self._required(handle, self._live.pop(handle, None))
        _destroyed.append(block)
        return value

    def _required(self, handle: Pointer, found: tuple[T, object] | None) -> tuple[T, object]:
        if found is None:
            raise self._refusal(f"{handle.name} is not a live {self._kind}")
        return found
