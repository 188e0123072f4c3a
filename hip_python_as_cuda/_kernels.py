"""The signatures of kernels that the layer's C functions have loaded, which pass through no adapter."""

from __future__ import annotations

import functools

from hip._services import code_objects, signatures


@functools.lru_cache(maxsize=2)
def signatures_in(image: bytes) -> dict[str, signatures.Signature]:
    """By the kernel's name. It is empty for an image whose metadata cannot be read."""
    try:
        return code_objects.kernel_signatures(code_objects.metadata(memoryview(image)))
    except ValueError:
        return {}
