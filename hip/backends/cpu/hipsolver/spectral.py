"""Eigenvalues of Hermitian matrices, and singular values. The Jacobi routines use LAPACK's own methods too."""

from __future__ import annotations

from typing import Any

import numpy as np

from hip.backends._bridge.errors import Invalid, InvalidEnum
from hip.backends.cpu.dense import fortran
from hip.backends.cpu.dense.fortran import Workspace
from hip.backends.cpu.dense.operands import Operands
from hip.backends.cpu.dense.products import triangle
from hip.backends.cpu.hipsolver.context import info, routine
from hip.backends.cpu.memory import Array


def _converges(values: Array, status: Array, *inputs: Array) -> bool:
    """Given a NaN, some of LAPACK's routines never return and some end the process."""
    if all(np.isfinite(each).all() for each in inputs):
        return True
    values[:], status[0] = np.nan, 1
    return False


def _eigen(kind: int, job: str, uplo: str, a: Array, b: Array | None, w: Array, status: Array) -> None:
    n, is_complex = len(a), a.dtype.kind == "c"
    matrices = [a] if b is None else [a, b]
    if _converges(w, status, *(each[triangle(uplo, n)] for each in matrices)):
        real_space = [Workspace(w.dtype)] if is_complex else []
        spaces = [Workspace(a.dtype), *real_space, Workspace(status.dtype)]
        problem_type = [] if b is None else [kind]
        name = ("he" if is_complex else "sy") + ("evd" if b is None else "gvd")
        fortran.call(a.dtype, name, *problem_type, job, uplo, n, *matrices, w, *spaces, status)


def _problem(call: Operands) -> tuple[Any, ...]:
    """The arguments of `_eigen`."""
    n, general = call.size("n"), "B" in call.arguments
    kind, b = (int(call.letter("itype")), call.matrix("B", n, n)) if general else (0, None)
    w = call.array("W" if "W" in call.arguments else "D", n)
    return kind, call.letter("jobz"), call.letter("uplo"), call.matrix("A", n, n), b, w, info(call)


@routine("(sy|he)[eg]v[dj]")
def all_eigenvalues(call: Operands) -> None:
    call.run(_eigen, *_problem(call))


@routine("(sy|he)[eg]vdx")
def some_eigenvalues(call: Operands) -> None:
    n, by, low, high = call.size("n"), call.letter("range"), call.arguments["vl"], call.arguments["vu"]
    if by == "V" and not low < high:
        raise Invalid(f"vl is {low}; it must be below vu")
    first = call.size("il", least=1, most=max(n, 1)) if by == "I" else 1
    last = call.size("iu", least=min(n, first), most=n) if by == "I" else n

    def step(kind: int, job: str, uplo: str, a: Array, b: Array | None, w: Array, status: Array, found: Array) -> None:
        _eigen(kind, job, uplo, a, b, w, status)
        chosen = np.flatnonzero((w > low) & (w <= high)) if by == "V" else np.arange(first - 1, last)
        found[0], w[: len(chosen)] = len(chosen), w[chosen]
        if job == "V":
            a[:, : len(chosen)] = a[:, chosen]

    call.run(step, *_problem(call), call.array("nev", on_host=True))


def _svd(job_u: str, job_v: str, a: Array, s: Array, u: Array | None, vh: Array | None, status: Array) -> None:
    if _converges(s, status, a):
        unused = np.zeros((1, 1), a.dtype)
        vectors = [unused if each is None else each for each in (u, vh)]
        real_space = [np.empty(5 * len(s) + 1, s.dtype)] if a.dtype.kind == "c" else []
        fortran.call(a.dtype, "gesvd", job_u, job_v, *a.shape, a, s, *vectors, Workspace(a.dtype), *real_space, status)


def _job(call: Operands, name: str) -> str:
    job = chr(call.arguments[name] & 0xFF)
    if job not in "ASON":
        raise InvalidEnum(f"{name} is {job!r}; it must be one of A, S, O and N")
    return job


@routine("gesvd")
def singular_values(call: Operands) -> None:
    job_u, job_v, m, n = _job(call, "jobu"), _job(call, "jobv"), call.size("m"), call.size("n")
    if job_u == job_v == "O":
        raise Invalid("jobu and jobv cannot both be O")
    k = min(m, n)
    u = call.matrix("U", m, m if job_u == "A" else k) if job_u in "AS" else None
    vh = call.matrix("V", n if job_v == "A" else k, n) if job_v in "AS" else None
    call.run(_svd, job_u, job_v, call.matrix("A", m, n), call.array("S", k), u, vh, info(call))


@routine("gesvdj")
def singular_values_by_jacobi(call: Operands) -> None:
    """Unlike `gesvd`, it gives V rather than its adjoint."""
    m, n = map(call.size, "mn")
    job = "N" if call.letter("jobz") == "N" else "S" if call.arguments.get("econ") else "A"
    k = min(m, n)

    def step(a: Array, s: Array, u: Array | None, v: Array | None, status: Array) -> None:
        vh = np.zeros((0, 0) if v is None else v.T.shape, a.dtype, order="F")
        _svd(job, job, a, s, u, vh, status)
        if v is not None:
            v[:] = vh.T.conj()

    u, v = (
        call.matrix(name, rows, rows if job == "A" else k) if job != "N" else None
        for name, rows in (("U", m), ("V", n))
    )
    call.run(step, call.matrix("A", m, n), call.array("S", k), u, v, info(call))
