"""`__pyx_capi__`, the table in which a module that was compiled against NVIDIA's `cuda.bindings` finds C functions."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Callable

from hip_python_as_cuda import _native

_SIGNATURES = os.path.join(os.path.dirname(__file__), "bindings", "_plans", "capsules.json")


@functools.cache
def _table(library: str) -> dict[str, object]:
    with open(_SIGNATURES, "rb") as file:
        signatures = json.load(file)[library]
    return {name: _native.capsule(name, signature.encode()) for name, signature in signatures.items()}


def attribute_getter(library: str) -> Callable[[str], object]:
    """A module's `__getattr__`, which makes the table when it is first asked for."""

    def attribute(name: str) -> object:
        if name != "__pyx_capi__":
            raise AttributeError(f"module 'cuda.bindings.cy{library}' has no attribute {name!r}")
        return _table(library)

    return attribute
