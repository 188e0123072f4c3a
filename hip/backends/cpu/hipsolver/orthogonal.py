"""Reductions by Householder reflectors, and the orthogonal matrices that they stand for."""

from __future__ import annotations

from hip.backends.cpu.dense import factors
from hip.backends.cpu.dense.fortran import Workspace
from hip.backends.cpu.dense.operands import Operands
from hip.backends.cpu.hipsolver.context import info, routine


def _finish(call: Operands, *arguments: object) -> None:
    call.lapack(*arguments, Workspace(call.dtype("A")), info(call))


def _transposition(call: Operands) -> str:
    return call.letter("trans", "NC" if call.name.startswith("un") else "NT")


@routine("geqrf")
def qr(call: Operands) -> None:
    m, n = map(call.size, "mn")
    call.run(factors.qr, call.matrix("A", m, n), call.array("tau", min(m, n)), info(call))


@routine("orgqr|ungqr")
def form_from_qr(call: Operands) -> None:
    m = call.size("m")
    n = call.size("n", most=m)
    k = call.size("k", most=n)
    _finish(call, m, n, k, call.matrix("A", m, n), call.array("tau", k))


@routine("ormqr|unmqr")
def apply_from_qr(call: Operands) -> None:
    side, m, n = call.letter("side"), call.size("m"), call.size("n")
    order = m if side == "L" else n
    k = call.size("k", most=order)
    a, tau, c = call.matrix("A", order, k), call.array("tau", k), call.matrix("C", m, n)
    _finish(call, side, _transposition(call), m, n, k, a, tau, c)


@routine("sytrd|hetrd")
def tridiagonalise(call: Operands) -> None:
    n = call.size("n")
    beside = [call.array(name, max(n - 1, 0)) for name in ("E", "tau")]
    _finish(call, call.letter("uplo"), n, call.matrix("A", n, n), call.array("D", n), *beside)


@routine("orgtr|ungtr")
def form_from_tridiagonal(call: Operands) -> None:
    n = call.size("n")
    _finish(call, call.letter("uplo"), n, call.matrix("A", n, n), call.array("tau", max(n - 1, 0)))


@routine("ormtr|unmtr")
def apply_from_tridiagonal(call: Operands) -> None:
    side, m, n = call.letter("side"), call.size("m"), call.size("n")
    order = m if side == "L" else n
    a, tau, c = call.matrix("A", order, order), call.array("tau", max(order - 1, 0)), call.matrix("C", m, n)
    _finish(call, side, call.letter("uplo"), _transposition(call), m, n, a, tau, c)


@routine("gebrd")
def bidiagonalise(call: Operands) -> None:
    m, n = map(call.size, "mn")
    k = min(m, n)
    lengths = {"D": k, "E": max(k - 1, 0), "tauq": k, "taup": k}
    _finish(call, m, n, call.matrix("A", m, n), *(call.array(name, length) for name, length in lengths.items()))


@routine("orgbr|ungbr")
def form_from_bidiagonal(call: Operands) -> None:
    left, k = call.letter("side") == "L", call.size("k")
    longer = call.size("m" if left else "n")
    call.size("n" if left else "m", least=min(longer, k), most=longer)
    m, n = map(call.size, "mn")
    _finish(call, "Q" if left else "P", m, n, k, call.matrix("A", m, n), call.array("tau", min(longer, k)))
