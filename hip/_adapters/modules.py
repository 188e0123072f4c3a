"""Loaded code: its image is checked and kept, and on ROCm its kernels' signatures are noted."""

from __future__ import annotations

import contextlib
import ctypes
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from hip._adapters import Call, Result, address_of, converted, releasing
from hip._loader import selection
from hip._runtime import core, lifetimes
from hip._services import code_objects, signatures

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


TABLE = "modules"


def _notes(data: memoryview) -> list[bytes]:
    with contextlib.suppress(ValueError):
        return [] if selection.backend() else code_objects.metadata(data)
    return []


def _remember(result: Result, loaded: _Loaded) -> Result:
    if not result[0] and result[1]:
        lifetimes.hold(TABLE, int(result[1]), "loaded", loaded)
    return result


def _copy(image: Any) -> bytes | core.Pointer:
    """A copy ends in a NUL, which text needs, and cannot change under the library. A bare address stays as it is."""
    pointer, size = core.host_memory(image.encode() if isinstance(image, str) else image)
    if size < 0:
        return pointer
    copy = ctypes.string_at(int(pointer), size)
    code_objects.require_whole(memoryview(copy))
    return copy


def load_image(call: Call, **given: Any) -> Result:
    name = next(name for name in ("image", "fatbin", "fatCubin", "code") if name in given)
    given[name] = image = converted(_copy, call, name, given[name])
    result = call(**given)
    if result[0] or not image:
        return result
    # If the library has just read it from a bare address, its own tables can be trusted for its size.
    data = image if isinstance(image, bytes) else (ctypes.c_char * _UNBOUNDED).from_address(int(image))
    return _remember(result, _Loaded(_notes(memoryview(data).cast("B")), image))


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
    if not result[0] and result[1] and (loaded := lifetimes.held(TABLE, address_of(owner), "loaded")):
        signature = loaded.signatures.get(core.CStr(name).decode(errors="surrogateescape"))
        if signature is not None and int(result[1]) not in loaded.functions:
            signatures.known[int(result[1])] = signature
            loaded.functions.append(int(result[1]))
    return result


def unload(call: Call, **given: Any) -> Result:
    module = address_of(*given.values())
    loaded = lifetimes.held(TABLE, module, "loaded")
    forgotten = {function: signatures.known.pop(function, []) for function in loaded.functions} if loaded else {}
    result = releasing(TABLE, [module], call, given)
    signatures.known.update(forgotten if result[0] else {})
    return result
