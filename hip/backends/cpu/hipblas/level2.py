"""Matrix-vector routines. A routine's second letter says how its matrix is stored: banded, packed or whole."""

from __future__ import annotations

import numpy as np

from hip.backends.cpu.dense.operands import Operand, Operands
from hip.backends.cpu.dense.products import shape, triangle
from hip.backends.cpu.hipblas.context import routine
from hip.backends.cpu.memory import Array


def _square(call: Operands) -> tuple[list[int], Operand]:
    """The sizes that Fortran takes, and the matrix."""
    n = call.size("n")
    if call.name[1] == "b":
        k = call.size("k")
        below, above = (0, k) if call.letter("uplo") == "U" else (k, 0)
        return [n, k], call.band("A", n, n, below, above)
    return [n], call.array("A", n * (n + 1) // 2) if call.name[1] == "p" else call.matrix("A", n, n)


@routine("gemv|gbmv")
def general_product(call: Operands) -> None:
    trans, m, n = call.letter("trans"), call.size("m"), call.size("n")
    bands = [call.size("kl"), call.size("ku")] if call.name == "gbmv" else []
    a = call.band("A", m, n, *bands) if bands else call.matrix("A", m, n)
    rows, columns = shape(trans, m, n)
    x, y = call.vector("x", columns), call.vector("y", rows)
    if m and n:
        call.blas(trans, m, n, *bands, call.scalar("alpha"), a, x, call.scalar("beta"), y)


@routine("symv|hemv|sbmv|hbmv|spmv|hpmv")
def symmetric_product(call: Operands) -> None:
    sizes, a = _square(call)
    x, y = (call.vector(name, sizes[0]) for name in "xy")
    call.blas(call.letter("uplo"), *sizes, call.scalar("alpha"), a, x, call.scalar("beta"), y)


@routine("t[rbp][ms]v")
def triangular(call: Operands) -> None:
    sizes, a = _square(call)
    call.blas(call.letter("uplo"), call.letter("trans"), call.letter("diag"), *sizes, a, call.vector("x", sizes[0]))


@routine("ger[uc]?")
def general_update(call: Operands) -> None:
    m, n = call.size("m"), call.size("n")
    call.blas(m, n, call.scalar("alpha"), call.vector("x", m), call.vector("y", n), call.matrix("A", m, n))


def _complex_syr2(uplo: str, n: int, alpha: Array, x: Array, y: Array, a: Array) -> None:
    """Neither BLAS nor LAPACK has it."""
    if alpha:
        np.add(a, alpha * (np.outer(x, y) + np.outer(y, x)), out=a, where=triangle(uplo, n))


@routine("(sy|he|sp|hp)r2?")
def symmetric_update(call: Operands) -> None:
    (n,), a = _square(call)
    vectors = [call.vector(name, n) for name in ("xy" if call.name.endswith("2") else "x")]
    arguments = call.letter("uplo"), n, call.scalar("alpha"), *vectors, a
    if call.name == "syr2" and a.dtype.kind == "c":
        call.update(_complex_syr2, *arguments)
    else:
        call.blas(*arguments)
