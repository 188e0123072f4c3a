"""Loading code. The image is checked and kept alive, and on ROCm each kernel's signature is read from it."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hip._adapters import Call, Result, address_of, converted, releasing
from hip._loader import selection
from hip._runtime import core, lifetimes
from hip._services import code_objects, compression, signatures

TABLE = "modules"
_UNBOUNDED = 2**40


@dataclass
class _Loaded:
    """What is kept for a module or a library."""

    kernels: code_objects.Kernels
    image: object = None  # a library may read its image only when a kernel is asked for
    functions: set[int] = field(default_factory=set)  # its keys in `signatures.known`

    def note(self, function: object, name: bytes) -> None:
        if (signature := self.kernels.signature(name)) is not None:
            signatures.known[address_of(function)] = signature
            self.functions.add(address_of(function))


def _loaded(handle: object) -> _Loaded | None:
    found: _Loaded | None = lifetimes.held(TABLE, address_of(handle), "loaded")
    return found


def _remember(result: Result, loaded: _Loaded) -> Result:
    if not result[0] and result[1]:
        lifetimes.hold(TABLE, int(result[1]), "loaded", loaded)
    return result


def _checked_kernels(image: Any) -> code_objects.Kernels:
    """Raises ValueError if the image is truncated. With damaged metadata, the kernels have no signatures."""
    contents = compression.unpacked(memoryview(image).cast("B"))
    code_objects.require_whole(contents)
    if not selection.backend():
        with contextlib.suppress(ValueError):
            return code_objects.Kernels(code_objects.metadata(contents))
    return code_objects.Kernels([])


def _copy(image: Any) -> bytes | core.Pointer:
    """A copy ends in a NUL, which text needs, and cannot change under the library. A bare address stays as it is."""
    pointer, size = core.host_memory(image.encode() if isinstance(image, str) else image)
    if size < 0:
        return pointer
    return bytes((ctypes.c_char * size).from_address(int(pointer)))


def load_image(call: Call, **given: Any) -> Result:
    name = next(name for name in ("image", "fatbin", "fatCubin", "code") if name in given)
    given[name] = image = converted(_copy, call, name, given[name])
    if isinstance(image, bytes):
        kernels = converted(_checked_kernels, call, name, image)
        return _remember(call(**given), _Loaded(kernels, image))
    result = call(**given)
    kernels = code_objects.Kernels([])
    if not result[0] and image and not selection.backend():
        # The library has accepted the image at this bare address, so its own tables can be trusted for its size.
        with contextlib.suppress(ValueError):
            kernels = _checked_kernels((ctypes.c_char * _UNBOUNDED).from_address(int(image)))
    return _remember(result, _Loaded(kernels, image))


def _file_contents(name: Any) -> bytes:
    """Empty if there is no such regular file, or `name` is no name. The call itself reports that."""
    with contextlib.suppress(OSError, TypeError, ValueError, OverflowError):
        path = Path(os.fsdecode(core.CStr(name).encode()))
        if path.is_file():
            return path.read_bytes()
    return b""


def load_file(call: Call, **given: Any) -> Result:
    if selection.backend():
        return call(**given)
    name = "fname" if "fname" in given else "fileName"
    kernels = converted(_checked_kernels, call, name, _file_contents(given[name]))
    return _remember(call(**given), _Loaded(kernels))


def get_kernel(call: Call, **given: Any) -> Result:
    result = call(**given)
    owner, name = given.values()
    if not result[0] and (loaded := _loaded(owner)):
        loaded.note(result[1], core.CStr(name).encode())
    return result


def enumerate_kernels(call: Call, **given: Any) -> Result:
    """The list may have gone into the program's own memory, so a second one is asked for."""
    result = call(**given)
    library, hip = given["library"], sys.modules[call.__module__]
    if not result[0] and (loaded := _loaded(library)) and loaded.kernels.notes:
        _, count = hip.hipLibraryGetKernelCount(library)
        for kernel in call(numKernels=count, library=library)[1] or []:
            status, name = hip.hipKernelGetName(kernel)
            if not status:
                loaded.note(kernel, bytes(name))
    return result


def function_of_symbol(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0] and not selection.backend():
        signature = signatures.lookup(int(core.Pointer(*given.values())))
        if signature is not None:
            signatures.known[int(result[1])] = signature
    return result


def unload(call: Call, **given: Any) -> Result:
    """The signatures go first, since another thread may be given the same addresses as soon as the call returns."""
    (handle,) = given.values()
    loaded = _loaded(handle)
    forgotten = {}
    for function in loaded.functions.copy() if loaded else ():
        if (signature := signatures.known.pop(function, None)) is not None:
            forgotten[function] = signature
    try:
        return releasing(TABLE, [address_of(handle)], call, given)
    finally:
        if loaded and _loaded(handle) is loaded:  # the call failed
            signatures.known.update(forgotten)
