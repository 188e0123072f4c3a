"""Parts of matrix products, for the routines that Fortran lacks."""

from __future__ import annotations

import re

import numpy as np

from hip.backends._bridge.abi import DType, data_type, known
from hip.backends._bridge.errors import Unsupported
from hip.backends.cpu.memory import Array

# The types of the inputs and of the output that each precision of computation takes.
_COMBINATIONS = {
    "16F": {("float16", "float16")},
    "32F": {
        ("float16", "float16"), ("float16", "float32"), ("bfloat16", "bfloat16"), ("bfloat16", "float32"),
        ("float32", "float32"), ("complex64", "complex64"),
    },
    "64F": {("float64", "float64"), ("complex128", "complex128")},
    "32I": {("int8", "int32")},
}  # fmt: skip


def scalar_type(compute: str, a: DType, b: DType, c: DType) -> DType:
    """The type of `alpha` and `beta`."""
    found = re.search(r"_(\d\d[FI])(_PEDANTIC|_FAST_(16F|16BF|TF32))?$", known("computeType", compute))
    if not found or a != b or (a.name, c.name) not in _COMBINATIONS.get(found[1], ()):
        raise Unsupported(f"{compute} does not multiply {a} by {b} into {c}")
    return c if c.kind == "c" else data_type("computeType", f"HIP_R_{found[1]}")


def widened(array: Array) -> Array:
    """NumPy has fast and exact enough arithmetic only from 32 bits on."""
    return array if array.itemsize >= 4 else array.astype(np.int32 if array.dtype.kind in "iu" else np.float32)


def oriented(trans: str, matrix: Array) -> Array:
    return matrix if trans == "N" else matrix.T if trans == "T" else matrix.T.conj()


def shape(trans: str, rows: int, columns: int) -> tuple[int, int]:
    """That of the matrix which `trans` turns into one of `rows` by `columns`."""
    return (rows, columns) if trans == "N" else (columns, rows)


def triangle(uplo: str, n: int) -> Array:
    """A mask that includes the diagonal."""
    lower = np.tri(n, dtype=bool)
    return lower if uplo == "L" else lower.T


def scaled_sum(alpha: Array, x: Array, beta: Array, y: Array) -> Array:
    """A term whose factor is zero is left out, so that its NaNs do not spread."""
    first = widened(alpha) * widened(x) if alpha.any() else np.zeros(x.shape, widened(alpha).dtype)
    return first + widened(beta) * widened(y) if beta.any() else first
