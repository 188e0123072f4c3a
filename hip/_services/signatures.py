"""Where each kernel's signature comes from: a back end knows its own, and on ROCm the code object says."""

from __future__ import annotations

from hip._loader import selection

Signature = list[tuple[int, int, str]]

# On ROCm, by the address of each function that was taken from a loaded module.
known: dict[int, Signature] = {}


def lookup(function: int) -> Signature | None:
    backend = selection.backend()
    return backend.kernel_signature(function) if backend else known.get(function)
