"""Reading AMDGPU code objects, alone or in clang's bundles. Damage raises ValueError, and nothing else."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any

from hip._services import message_pack
from hip._services.signatures import Signature

ELF = b"\x7fELF\x02\x01"  # of 64 bits, little-endian
BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
MAX_BUNDLE_ENTRIES = 1024
MAX_KERNEL_BYTES = 32768

_AMDGPU = 224
_NOTE_SEGMENT, _METADATA_NOTE = 4, 32
_SECTIONS_WITH_BYTES = (1, 2, 3)  # code and data, symbols, strings


def _read(format_: str, data: memoryview, offset: int) -> tuple[Any, ...]:
    return struct.unpack("<" + format_, _part(data, offset, struct.calcsize("<" + format_)))


def _part(data: memoryview, offset: int, size: int) -> memoryview:
    if offset + size > len(data):
        raise ValueError(f"the code object is cut short: it has {len(data)} bytes, and refers to byte {offset + size}")
    return data[offset : offset + size]


def _members(data: memoryview) -> Iterator[memoryview]:
    """Each ELF file in `data`."""
    if data[: len(BUNDLE)] != BUNDLE:
        yield from [data] * (data[: len(ELF)] == ELF)
        return
    (count,), place = _read("Q", data, len(BUNDLE)), len(BUNDLE) + 8
    if count > MAX_BUNDLE_ENTRIES:
        raise ValueError(f"the bundle claims {count} entries, and the limit is {MAX_BUNDLE_ENTRIES}")
    for _ in range(count):
        offset, size, name_size = _read("QQQ", data, place)
        place += 24 + name_size
        if (member := _part(data, offset, size))[: len(ELF)] == ELF:
            yield member


def _tables(elf: memoryview) -> tuple[list[tuple[Any, ...]], list[tuple[Any, ...]]]:
    """The type, offset and size of each segment, and of each section."""
    segments_at, sections_at, segment_size, segments, section_size, sections = _read("QQ6x4H", elf, 32)
    return (
        [_read("I4xQ16xQ", elf, segments_at + i * segment_size) for i in range(segments)],
        [_read("4xI16xQQ", elf, sections_at + i * section_size) for i in range(sections)],
    )


def require_whole(data: memoryview) -> None:
    """A loader is given no size, so it would read past the end of a code object that was cut short."""
    for elf in _members(data):
        segments, sections = _tables(elf)
        for _, offset, size in segments + [each for each in sections if each[0] in _SECTIONS_WITH_BYTES]:
            _part(elf, offset, size)


def metadata(data: memoryview) -> list[bytes]:
    """The metadata notes, still packed."""
    found = []
    for elf in _members(data):
        for kind, offset, size in _tables(elf)[0] if _read("H", elf, 18) == (_AMDGPU,) else []:
            notes, place = _part(elf, offset, size) if kind == _NOTE_SEGMENT else elf[:0], 0
            while place + 12 <= len(notes):
                name_size, body_size, note_kind = _read("III", notes, place)
                body = place + 12 + -(-name_size // 4) * 4
                if note_kind == _METADATA_NOTE and bytes(_part(notes, place + 12, name_size)) == b"AMDGPU\0":
                    found.append(bytes(_part(notes, body, body_size)))
                place = body + -(-body_size // 4) * 4
    return found


def _signature(arguments: list[dict[str, Any]]) -> Signature:
    signature, end = [], 0
    for argument in arguments:
        offset, size, kind = argument[".offset"], argument[".size"], argument[".value_kind"]
        if not kind.startswith("hidden_"):
            if (
                type(offset) is not int
                or type(size) is not int
                or not end <= offset <= offset + size <= MAX_KERNEL_BYTES
            ):
                raise ValueError("a kernel's parameters overlap, or pass the limit")
            signature.append((offset, size, "pointer" if kind == "global_buffer" else "value"))
            end = offset + size
    return signature


def kernel_signatures(notes: list[bytes]) -> dict[str, Signature]:
    """By the kernel's name. One whose signature differs between a bundle's members is left out."""
    found: dict[str, list[Signature]] = {}
    try:
        for note in notes:
            for kernel in message_pack.unpack(note)["amdhsa.kernels"]:
                found.setdefault(kernel[".name"], []).append(_signature(kernel.get(".args", [])))
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"the code object's metadata is malformed: {error!r}") from None
    return {name: each[0] for name, each in found.items() if each.count(each[0]) == len(each)}
