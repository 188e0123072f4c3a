"""Reading AMDGPU code objects, alone or in clang's bundles, plain or compressed. Damage raises ValueError."""

from __future__ import annotations

import contextlib
import mmap
import re
import struct
from collections.abc import Iterator
from typing import Any

from hip._services import compression, message_pack

Signature = list[tuple[int, int, str]]  # each parameter's offset, size and kind

ELF = b"\x7fELF\x02\x01"  # of 64 bits, little-endian
BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
MAX_BUNDLE_ENTRIES = 1024

_AMDGPU = 224  # EM_AMDGPU
_NOTE_SEGMENT, _METADATA_NOTE = 4, 32  # PT_NOTE and NT_AMDGPU_METADATA
_NOTE_HEADER = 12
_SECTIONS_WITH_BYTES = (1, 2, 3)  # code and data, symbols, strings


def _read(format_: str, data: memoryview, offset: int) -> tuple[Any, ...]:
    return struct.unpack("<" + format_, _part(data, offset, struct.calcsize("<" + format_)))


def _part(data: memoryview, offset: int, size: int) -> memoryview:
    if offset + size > len(data):
        raise ValueError(f"the code object is cut short: it has {len(data)} bytes, and refers to byte {offset + size}")
    return data[offset : offset + size]


def _members(data: memoryview) -> Iterator[memoryview]:
    """Each ELF file in `data`."""
    data = compression.unpacked(data)
    if data[: len(ELF)] == ELF:
        yield data
    if data[: len(BUNDLE)] != BUNDLE:
        return
    (count,), place = _read("Q", data, len(BUNDLE)), len(BUNDLE) + 8
    if count > MAX_BUNDLE_ENTRIES:
        raise ValueError(f"the bundle claims {count} entries, and the limit is {MAX_BUNDLE_ENTRIES}")
    for _ in range(count):
        offset, size, name_size = _read("QQQ", data, place)
        place += 24 + len(_part(data, place + 24, name_size))
        if (member := _part(data, offset, size))[: len(ELF)] == ELF:
            yield member


def _tables(elf: memoryview) -> tuple[list[tuple[Any, ...]], list[tuple[Any, ...]]]:
    """The type, offset and size of each segment, and of each section."""
    segments_at, sections_at, segment_size, segments, section_size, sections = _read("QQ6x4H", elf, 32)
    _part(elf, segments_at, segments * segment_size)
    _part(elf, sections_at, sections * section_size)
    return (
        [_read("I4xQ16xQ", elf, segments_at + i * segment_size) for i in range(segments)],
        [_read("4xI16xQQ", elf, sections_at + i * section_size) for i in range(sections)],
    )


def require_whole(data: memoryview) -> None:
    """Refuses a truncated code object. HIP's loaders take no size, so they would read past its end."""
    for elf in _members(data):
        segments, sections = _tables(elf)
        for _, offset, size in segments + [each for each in sections if each[0] in _SECTIONS_WITH_BYTES]:
            _part(elf, offset, size)


def _padded(size: int) -> int:
    return (size + 3) // 4 * 4


def _metadata_notes(segment: memoryview) -> Iterator[bytes]:
    place = 0
    while place + _NOTE_HEADER <= len(segment):
        name_size, body_size, note_type = _read("III", segment, place)
        name, body = place + _NOTE_HEADER, place + _NOTE_HEADER + _padded(name_size)
        if note_type == _METADATA_NOTE and bytes(_part(segment, name, name_size)) == b"AMDGPU\0":
            yield bytes(_part(segment, body, body_size))
        place = body + _padded(body_size)


def metadata(data: memoryview) -> list[bytes]:
    """The metadata note of each AMDGPU code object in `data`, still in MessagePack."""
    found: list[bytes] = []
    for elf in _members(data):
        (machine,) = _read("H", elf, 18)
        if machine != _AMDGPU:
            continue
        segments, _ = _tables(elf)
        for segment_type, offset, size in segments:
            if segment_type == _NOTE_SEGMENT:
                found += _metadata_notes(_part(elf, offset, size))
    return found


def embedded_metadata(file: str) -> list[bytes]:
    """The metadata notes of all the bundles that are linked into a program or a shared library."""
    with open(file, "rb") as opened:
        data = memoryview(mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ))
    found: list[bytes] = []
    for match in re.finditer(BUNDLE + b"|" + compression.MAGIC, data):
        with contextlib.suppress(ValueError):  # other data may contain the same bytes
            found += metadata(data[match.start() :])
    return found


def _signature(arguments: list[dict[str, Any]]) -> Signature:
    signature, end = [], 0
    for argument in arguments:
        offset, size, kind = argument[".offset"], argument[".size"], argument[".value_kind"]
        if not kind.startswith("hidden_"):
            if type(offset) is not int or type(size) is not int or offset < end or size < 0:
                raise ValueError("a kernel's parameters overlap")
            signature.append((offset, size, "pointer" if kind == "global_buffer" else "value"))
            end = offset + size
    return signature


def kernel_signatures(notes: list[bytes]) -> dict[str, Signature]:
    """The signatures by kernel name. A kernel whose signature differs between a bundle's members is left out."""
    found: dict[str, list[Signature]] = {}
    try:
        for note in notes:
            for kernel in message_pack.unpack(note)["amdhsa.kernels"]:
                found.setdefault(kernel[".name"], []).append(_signature(kernel.get(".args", [])))
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"the code object's metadata is malformed: {error!r}") from None
    return {name: each[0] for name, each in found.items() if each.count(each[0]) == len(each)}


class Kernels:
    """The kernels that some metadata notes describe. A note is parsed only when one of its kernels is asked for."""

    def __init__(self, notes: list[bytes]) -> None:
        self.notes = notes
        self._parsed: dict[tuple[bytes, ...], dict[str, Signature]] = {}

    def signature(self, name: bytes) -> Signature | None:
        notes = tuple(note for note in self.notes if name in note)
        if notes not in self._parsed:
            try:
                self._parsed[notes] = kernel_signatures(list(notes))
            except ValueError:
                self._parsed[notes] = {}
        return self._parsed[notes].get(name.decode(errors="surrogateescape"))
