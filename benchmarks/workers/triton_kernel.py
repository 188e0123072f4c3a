"""The axpy kernel in Triton, which reads a kernel's source from its file."""

import triton
import triton.language as tl


# Triton gives a meaning to a kernel's annotations, so this one has none.
@triton.jit
def axpy(x, y, a, n):  # type: ignore[no-untyped-def]
    index = tl.arange(0, 64)
    inside = index < n
    tl.store(y + index, tl.load(y + index, inside) + a * tl.load(x + index, inside), inside)
