"""LU, QR and least squares, which both hipBLAS and hipSOLVER offer. Each function is a step for `Operands.run`."""

from __future__ import annotations

import numpy as np

from hip.backends._bridge.errors import Invalid
from hip.backends.cpu.dense import fortran
from hip.backends.cpu.memory import Array


def no_info() -> Array:
    """For LAPACK's `info` where it can only report bad arguments, which have been refused by then."""
    return np.zeros(1, np.int32)


def _lu_without_pivots(a: Array, info: Array) -> None:
    info[0] = 0
    for j in range(min(a.shape)):
        if a[j, j]:
            a[j + 1 :, j] /= a[j, j]
        elif not info[0]:
            info[0] = j + 1
        a[j + 1 :, j + 1 :] -= np.outer(a[j + 1 :, j], a[j, j + 1 :])


def lu(a: Array, pivots: Array | None, info: Array) -> None:
    if pivots is None:
        _lu_without_pivots(a, info)
        return
    narrow = np.empty(len(pivots), np.int32)
    fortran.call(a.dtype, "getrf", *a.shape, a, narrow, info)
    pivots[:] = narrow


def solve_with_lu(trans: str, a: Array, pivots: Array | None, b: Array) -> None:
    n = len(a)
    rows = np.arange(1, n + 1) if pivots is None else pivots.copy()
    if ((rows < 1) | (rows > n)).any():
        raise Invalid(f"a pivot is outside 1 to {n}")
    fortran.call(a.dtype, "getrs", trans, n, b.shape[1], a, rows.astype(np.int32), b, no_info())


def qr(a: Array, tau: Array, info: Array | None = None) -> None:
    fortran.call(a.dtype, "geqrf", *a.shape, a, tau, fortran.Workspace(a.dtype), no_info() if info is None else info)


def least_squares(trans: str, a: Array, b: Array, info: Array) -> None:
    fortran.call(a.dtype, "gels", trans, *a.shape, b.shape[1], a, b, fortran.Workspace(a.dtype), info)
