"""What the layer's C functions ask about a kernel's parameters."""

from __future__ import annotations

import contextlib

from hip._services import code_objects, signatures


def signature(function: int, name: str, image: memoryview) -> signatures.Signature | None:
    """Code that was loaded from C has passed no adapter, so on ROCm only its image tells of its kernels."""
    found = signatures.lookup(function)
    if found is None:
        with contextlib.suppress(ValueError):
            return code_objects.kernel_signatures(code_objects.metadata(image)).get(name)
    return found
