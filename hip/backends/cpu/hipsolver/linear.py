"""Systems of equations: LU, Cholesky and symmetric indefinite factors, and least squares."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hip.backends.cpu.dense import factors, fortran
from hip.backends.cpu.dense.operands import Operands
from hip.backends.cpu.hipsolver.context import info, routine
from hip.backends.cpu.memory import Array


@routine("getrf")
def lu(call: Operands) -> None:
    m, n = map(call.size, "mn")
    call.run(factors.lu, call.matrix("A", m, n), call.optional_array("ipiv", min(m, n)), info(call))


@routine("getrs")
def solve_with_lu(call: Operands) -> None:
    def step(a: Array, pivots: Array | None, b: Array, status: Array) -> None:
        factors.solve_with_lu(trans, a, pivots, b)
        status[0] = 0

    trans, n, nrhs = call.letter("trans"), call.size("n"), call.size("nrhs")
    call.run(step, call.matrix("A", n, n), call.optional_array("ipiv", n), call.matrix("B", n, nrhs), info(call))


@routine("potrf|potri")
def cholesky(call: Operands) -> None:
    n = call.size("n")
    call.lapack(call.letter("uplo"), n, call.matrix("A", n, n), info(call))


@routine("potrs")
def solve_with_cholesky(call: Operands) -> None:
    n, nrhs = call.size("n"), call.size("nrhs")
    # A batch has one status here, as nothing can go wrong in one of its systems alone.
    each = info(call)
    status = replace(each, batch=replace(each.batch, stride=0))
    call.lapack(call.letter("uplo"), n, nrhs, call.matrix("A", n, n), call.matrix("B", n, nrhs), status)


@routine("sytrf")
def symmetric_factors(call: Operands) -> None:
    def step(a: Array, pivots: Array, status: Array) -> None:
        own = np.empty_like(pivots)  # LAPACK indexes with them, so nothing else may write them meanwhile
        fortran.call(a.dtype, "sytrf", uplo, n, a, own, fortran.Workspace(a.dtype), status)
        pivots[:] = own

    uplo, n = call.letter("uplo"), call.size("n")
    call.run(step, call.matrix("A", n, n), call.array("ipiv", n), info(call))


@routine("gesv")
def solve(call: Operands) -> None:
    def step(a: Array, pivots: Array, b: Array, x: Array, status: Array) -> None:
        factors.lu(a, pivots, status)
        if not status[0]:
            x[:] = b
            factors.solve_with_lu("N", a, pivots, x)

    n, nrhs = call.size("n"), call.size("nrhs")
    b, x = (call.matrix(name, n, nrhs) for name in "BX")
    call.arguments["niters"].store(0)  # no refinement
    call.run(step, call.matrix("A", n, n), call.array("ipiv", n), b, x, info(call))


@routine("gels")
def least_squares(call: Operands) -> None:
    def step(a: Array, b: Array, x: Array, status: Array) -> None:
        both = np.zeros((max(m, n), nrhs), a.dtype, order="F")
        both[:m] = b
        factors.least_squares("N", a, both, status)
        if not status[0]:
            x[:] = both[:n]

    m, n, nrhs = map(call.size, ("m", "n", "nrhs"))
    call.arguments["niters"].store(0)
    call.run(step, call.matrix("A", m, n), call.matrix("B", m, nrhs), call.matrix("X", n, nrhs), info(call))
