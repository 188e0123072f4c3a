"""Just enough MessagePack to read a code object's metadata, since importing `hip` may need no other package."""

from __future__ import annotations

import struct
from typing import Any

MAX_DEPTH = 32

_CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True}
_NUMBERS = dict(zip(range(0xCA, 0xD4), "fdBHIQbhiq", strict=True))
# The kind that each tag starts, and the format of its length.
_SIZED = {
    0xC4: ("bytes", "B"), 0xC5: ("bytes", "H"), 0xC6: ("bytes", "I"),
    0xD9: ("text", "B"), 0xDA: ("text", "H"), 0xDB: ("text", "I"),
    0xDC: ("list", "H"), 0xDD: ("list", "I"), 0xDE: ("map", "H"), 0xDF: ("map", "I"),
}  # fmt: skip


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.place = data, 0

    def take(self, count: int) -> bytes:
        self.place += count
        if self.place > len(self.data):
            raise ValueError("the metadata ends early")
        return self.data[self.place - count : self.place]

    def number(self, code: str) -> Any:
        return struct.unpack(">" + code, self.take(struct.calcsize(">" + code)))[0]

    def value(self, depth: int) -> Any:
        tag = self.take(1)[0]
        if tag < 0x80:
            return tag
        if tag >= 0xE0:
            return tag - 0x100
        if tag in _CONSTANTS:
            return _CONSTANTS[tag]
        if tag in _NUMBERS:
            return self.number(_NUMBERS[tag])
        if tag < 0x90:
            kind, length = "map", tag - 0x80
        elif tag < 0xA0:
            kind, length = "list", tag - 0x90
        elif tag < 0xC0:
            kind, length = "text", tag - 0xA0
        elif tag in _SIZED:
            kind, length = _SIZED[tag][0], self.number(_SIZED[tag][1])
        else:
            raise ValueError(f"the metadata has the unknown tag {tag:#x}")
        if kind == "bytes":
            return self.take(length)
        if kind == "text":
            return self.take(length).decode(errors="surrogateescape")
        if depth == MAX_DEPTH:
            raise ValueError(f"the metadata is nested deeper than {MAX_DEPTH}")
        if kind == "list":
            return [self.value(depth + 1) for _ in range(length)]
        return {str(self.value(depth + 1)): self.value(depth + 1) for _ in range(length)}


def unpack(data: bytes) -> Any:
    """Raises ValueError, and nothing else, on damaged data."""
    return _Reader(data).value(0)
