"""Loaded code: its image is checked and kept, and on ROCm its kernels' signatures are noted."""

from __future__ import annotations

import contextlib
import ctypes
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from hip._adapters import Call, Result, address_of
from hip._runtime import code_objects, core, selection, signatures

_UNBOUNDED = 2**40


@dataclass
class _Loaded:
    notes: list[bytes]
    image: object = None  # a library may load its code only when a kernel is asked for
    functions: list[int] = field(default_factory=list)

    @cached_property
    def signatures(self) -> dict[str, signatures.Signature]:
        try:
            return code_objects.kernel_signatures(self.notes)
        except ValueError:
            return {}


_loaded: dict[int, _Loaded] = {}


def _notes(data: memoryview) -> list[bytes]:
    with contextlib.suppress(ValueError):
        return [] if selection.backend() else code_objects.metadata(data)
    return []


def _remember(result: Result, loaded: _Loaded) -> Result:
    if not result[0] and result[1]:
        _loaded[int(result[1])] = loaded
    return result


def load_image(call: Call, **given: Any) -> Result:
    name = next(name for name in ("image", "fatbin", "code") if name in given)
    try:
        pointer, size = core.host_memory(given[name].encode() if isinstance(given[name], str) else given[name])
        if size >= 0:
            # A copy ends in a NUL, which text needs, and cannot change under the library.
            given[name] = image = ctypes.string_at(int(pointer), size)
            code_objects.require_whole(memoryview(image))
    except (TypeError, ValueError, BufferError) as error:
        raise type(error)(f"{call.__name__}() argument {name!r}: {error}") from None
    result = call(**given)
    if result[0] or not result[1]:
        return result
    if size >= 0:
        return _remember(result, _Loaded(_notes(memoryview(image)), image))
    # The library has just read it from a bare address, so its own tables can be trusted for its size.
    return _remember(result, _Loaded(_notes(memoryview((ctypes.c_char * _UNBOUNDED).from_address(int(pointer))).cast("B"))))


def load_file(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0] and not selection.backend():
        with contextlib.suppress(OSError):
            path = core.CStr(given.get("fname", given.get("fileName"))).encode()
            _remember(result, _Loaded(_notes(memoryview(Path(os.fsdecode(path)).read_bytes()))))
    return result


def get_kernel(call: Call, **given: Any) -> Result:
    result = call(**given)
    owner, name = given.values()
    if not result[0] and result[1] and (loaded := _loaded.get(address_of(owner))):
        signature = loaded.signatures.get(core.CStr(name).decode(errors="surrogateescape"))
        if signature is not None and int(result[1]) not in loaded.functions:
            signatures.known[int(result[1])] = signature
            loaded.functions.append(int(result[1]))
    return result


def unload(call: Call, **given: Any) -> Result:
    # First, since another thread may be given the same addresses as soon as the call returns.
    address = address_of(*given.values())
    loaded = _loaded.pop(address, None)
    forgotten = {function: signatures.known.pop(function, []) for function in loaded.functions} if loaded else {}
    result = call(**given)
    if result[0] and loaded:
        _loaded[address] = loaded
        signatures.known.update(forgotten)
    return result
