"""The factorisations that hipBLAS offers. Without `ipiv`, LU does not pivot."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from hip.backends._bridge.errors import Invalid
from hip.backends.cpu.dense import factors
from hip.backends.cpu.dense.operands import Operands
from hip.backends.cpu.hipblas.context import routine
from hip.backends.cpu.memory import Array


@contextmanager
def _reporting_on_host(call: Operands) -> Iterator[None]:
    """`info` becomes zero, or minus the position after the handle of the argument that is refused."""
    info = call.arguments["info"]
    info.store(0)
    try:
        yield
    except Invalid as error:
        names = list(call.arguments)
        info.store(-next((names.index(word) for word in re.findall(r"\w+", str(error)) if word in names), 1))
        raise


@routine("getrf")
def factorise(call: Operands) -> None:
    n = call.size("n")
    call.run(factors.lu, call.matrix("A", n, n), call.optional_array("ipiv", n), call.array("info"))


@routine("getrs")
def solve(call: Operands) -> None:
    with _reporting_on_host(call):
        trans, n, nrhs = call.letter("trans"), call.size("n"), call.size("nrhs")
        a, b = call.matrix("A", n, n), call.matrix("B", n, nrhs)
        call.update(factors.solve_with_lu, trans, a, call.optional_array("ipiv", n), b)


@routine("getri")
def invert(call: Operands) -> None:
    def step(a: Array, pivots: Array | None, c: Array, info: Array) -> None:
        zeros = np.flatnonzero(a.diagonal() == 0)
        info[0] = zeros[0] + 1 if len(zeros) else 0
        if not len(zeros):
            c[:] = np.eye(n)
            factors.solve_with_lu("N", a, pivots, c)

    n = call.size("n")
    call.run(step, call.matrix("A", n, n), call.optional_array("ipiv", n), call.matrix("C", n, n), call.array("info"))


@routine("geqrf")
def orthogonalise(call: Operands) -> None:
    with _reporting_on_host(call):
        m, n = map(call.size, "mn")
        call.update(factors.qr, call.matrix("A", m, n), call.array("ipiv", min(m, n)))


@routine("gels")
def least_squares(call: Operands) -> None:
    with _reporting_on_host(call):
        trans = call.letter("trans", "NC" if call.dtype("A").kind == "c" else "NT")
        m, n, nrhs = map(call.size, ("m", "n", "nrhs"))
        a, b = call.matrix("A", m, n), call.matrix("B", max(m, n), nrhs)
        call.run(factors.least_squares, trans, a, b, call.array("deviceInfo"))
