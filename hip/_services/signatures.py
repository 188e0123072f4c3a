"""Where each kernel's signature comes from: a back end knows its own, and on ROCm the code object says."""

from __future__ import annotations

from collections.abc import Callable

from hip._loader import selection

Signature = list[tuple[int, int, str]]

# On ROCm, by the address of each function that was taken from a loaded module.
known: dict[int, Signature] = {}
# These are asked about any other function. The CUDA layer adds one for the code that it loads in C.
other_sources: list[Callable[[int], Signature | None]] = []


def lookup(function: int) -> Signature | None:
    if backend := selection.backend():
        return backend.kernel_signature(function)
    for source in (known.get, *other_sources):
        if (signature := source(function)) is not None:
            return signature
    return None
