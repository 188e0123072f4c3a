"""What each routine computes, on whole matrices. The parts of a stored matrix that must not be read hold noise."""

import numpy as np
import scipy.linalg

from tests.support.blas.problem import ANYTHING, defines


def op(trans, a):
    return {"N": a, "T": a.T, "C": a.T.conj()}[trans]


def operand(p, name, trans, rows, columns):
    """A matrix as the routine is to see it, after `trans`."""
    return op(trans, p.matrix(name, op(trans, p.random(rows, columns))))


def result(p, value, dtype):
    p.array("result", np.zeros(1, dtype), "mode")[0] = value


@defines("amax", "amin", "asum", "nrm2")
def measures(p):
    x = p.vector("x", p.size("n", most=40), backwards=False)
    sizes = abs(x.real) + abs(x.imag)
    if p.name in ("amax", "amin"):
        result(p, 1 + np.argsort(sizes)[-(p.name == "amax")], np.int32)
    else:
        result(p, sizes.sum() if p.name == "asum" else np.sqrt((abs(x) ** 2).sum()), p.real)


@defines("scal")
def scal(p):
    p.vector("x", p.size("n"), backwards=False)[:] *= p.scalar("alpha", real=p.prefix in ("Cs", "Zd"))


@defines("axpy", "copy", "swap", "dot", "dotu", "dotc", "rot", "rotm")
def pairs(p):
    n = p.size("n")
    x, y = p.vector("x", n), p.vector("y", n)
    if p.name == "axpy":
        y += p.scalar("alpha") * x
    elif p.name == "copy":
        y[:] = x
    elif p.name == "swap":
        x[:], y[:] = y.copy(), x.copy()
    elif p.name == "rot":
        # RotEx has one type for both, so there the sine is real too.
        c, s = p.scalar("c", real=True), p.scalar("s", real=p.prefix in ("Cs", "Zd", ""))
        x[:], y[:] = np.array([[c, s], [-np.conj(s), c]]) @ [x, y]
    elif p.name == "rotm":
        flag = p.plan.choice([-2, -1, 0, 1])
        _, a, c, b, d = p.array("param", np.array([flag, *p.random(4)], p.dtype), "mode")
        x[:], y[:] = {-2: np.eye(2), -1: [[a, b], [c, d]], 0: [[1, b], [c, 1]], 1: [[a, 1], [-1, d]]}[flag] @ np.array(
            [x, y]
        )
    else:
        result(p, ((x.conj() if p.name == "dotc" else x) * y).sum(), p.dtype)


@defines("rotg")
def rotg(p):
    a, b, s = (p.array(name, p.random(1), "mode") for name in "abs")
    c = p.array("c", np.zeros(1, p.real), "mode")
    leader = a if p.dtype.kind == "c" or abs(a) > abs(b) else b
    r = leader / abs(leader) * np.hypot(abs(a), abs(b))
    c[:], s[:] = (a / r).real, (b / r).conj()
    a[:], b[:] = r, ANYTHING if p.dtype.kind == "c" else s if leader is a else 1 / c


@defines("rotmg")
def rotmg(p):
    near = {"d1": 4, "d2": 2, "x1": 5, "y1": 2}  # the first row outweighs the second, which gives the flag 0
    d1, d2, x1, y1 = (p.array(name, value + p.random(1) / 2, "mode") for name, value in near.items())
    below, above = -y1[0] / x1[0], d2[0] * y1[0] / (d1[0] * x1[0])
    p.array("param", np.zeros(5, p.dtype), "mode")[:] = 0, ANYTHING, below, above, ANYTHING
    determinant = 1 - below * above
    d1[:], d2[:], x1[:] = d1 / determinant, d2 / determinant, x1 * determinant


def banded(p, a, below, above):
    """Stores the band of `a`, and returns it with zeros outside."""
    a, band = np.triu(np.tril(a, above), -below), p.random(below + above + 1, a.shape[1])
    rows, columns = np.nonzero(a)
    band[above + rows - columns, columns] = a[rows, columns]
    p.matrix("A", band)
    return a


def half(p, n):
    lower = np.tri(n, dtype=bool)
    return lower if p.choice("uplo", "LOWER", "UPPER") == "LOWER" else lower.T


def with_real_diagonal(a):
    np.fill_diagonal(a, a.diagonal().real)
    return a


def stored_triangle(p, n, a):
    """Stores a triangle of `a` as the routine's second letter says, and returns it with zeros outside."""
    mask = half(p, n)
    if p.name[1] == "b":
        k = p.size("k", 0, n - 1)
        return banded(p, a, *((k, 0) if mask[-1, 0] else (0, k)))
    if p.name[1] == "p":
        p.array("A", a.T[mask.T])
    else:
        p.matrix("A", a)
    return a * mask


def symmetric(p, n):
    hermitian = p.name[0] == "h"
    a = stored_triangle(p, n, with_real_diagonal(p.random(n, n)) if hermitian else p.random(n, n))
    return a + op("C" if hermitian else "T", a) - np.diag(a.diagonal())


def triangular(p, n):
    a = stored_triangle(p, n, p.random(n, n) / 2 + 2 * np.eye(n, dtype=p.dtype))
    if p.choice("diag", "UNIT", "NON_UNIT") == "UNIT":
        np.fill_diagonal(a, 1)
    return a


def accumulate(p, a):
    x, y = p.vector("x", a.shape[1]), p.vector("y", len(a))
    y[:] = p.scalar("alpha") * a @ x + p.scalar("beta") * y


@defines("gemv", "gbmv")
def gemv(p):
    m, n = p.size("m"), p.size("n")
    a = p.random(m, n)
    a = p.matrix("A", a) if p.name == "gemv" else banded(p, a, p.size("kl", 0, m - 1), p.size("ku", 0, n - 1))
    accumulate(p, op(p.choice("trans", *"NTC"), a))


@defines("symv", "hemv", "sbmv", "hbmv", "spmv", "hpmv")
def symv(p):
    accumulate(p, symmetric(p, p.size("n")))


@defines("trmv", "tbmv", "tpmv", "trsv", "tbsv", "tpsv")
def trmv(p):
    n = p.size("n")
    a, x = op(p.choice("trans", *"NTC"), triangular(p, n)), p.vector("x", n)
    x[:] = a @ x if p.name.endswith("mv") else np.linalg.solve(a, x)


@defines("ger", "geru", "gerc")
def ger(p):
    m, n = p.size("m"), p.size("n")
    x, y = p.vector("x", m), p.vector("y", n)
    p.matrix("A", p.random(m, n))[:] += p.scalar("alpha") * np.outer(x, y.conj() if p.name == "gerc" else y)


def rank_update(p, x, y):
    """The term that the routine adds; `y` is None in those of one factor."""
    mirror = "C" if p.name[0] == "h" else "T"
    term = p.scalar("alpha", real=mirror == "C" and y is None) * x @ op(mirror, x if y is None else y)
    return term + op(mirror, term) if "2" in p.name else term


@defines("syr", "her", "spr", "hpr", "syr2", "her2", "spr2", "hpr2")
def syr(p):
    n = p.size("n")
    mask, a = half(p, n), with_real_diagonal(p.random(n, n))
    term = rank_update(p, p.vector("x", n)[:, None], p.vector("y", n)[:, None] if "2" in p.name else None)
    if p.name[1] == "p":
        p.array("A", a.T[mask.T])[:] += term.T[mask.T]
    else:
        p.matrix("A", a)[:] += term * mask


@defines("gemm")
def gemm(p):
    m, n, k = map(p.size, "mnk")
    a, b = operand(p, "A", p.choice("trans", *"NTC"), m, k), operand(p, "B", p.choice("transB", *"NTC"), k, n)
    c = p.matrix("C", p.random(m, n))
    c[:] = p.scalar("alpha") * a @ b + p.scalar("beta") * c


@defines("symm", "hemm")
def symm(p):
    # hemm's header calls its sizes n and k.
    m, n = map(p.size, "nk" if p.name == "hemm" else "mn")
    b, c = p.matrix("B", p.random(m, n)), p.matrix("C", p.random(m, n))
    product = symmetric(p, m) @ b if p.choice("side", "LEFT", "RIGHT") == "LEFT" else b @ symmetric(p, n)
    c[:] = p.scalar("alpha") * product + p.scalar("beta") * c


@defines("syrk", "herk", "syr2k", "her2k", "syrkx", "herkx")
def syrk(p):
    n, k, hermitian = p.size("n"), p.size("k"), p.name[0] == "h"
    trans = p.choice("trans", *("NC" if hermitian else "NT"))
    a, b = operand(p, "A", trans, n, k), None if p.name.endswith("rk") else operand(p, "B", trans, n, k)
    c = p.matrix("C", with_real_diagonal(p.random(n, n)))
    np.copyto(c, rank_update(p, a, b) + p.scalar("beta", real=hermitian) * c, where=half(p, n))
    if p.name == "herkx":
        np.fill_diagonal(c, ANYTHING)  # defined only for factors whose product is Hermitian


@defines("trmm", "trsm")
def trmm(p):
    m, n, left = p.size("m"), p.size("n"), p.choice("side", "LEFT", "RIGHT") == "LEFT"
    a, b = op(p.choice("trans", *"NTC"), triangular(p, m if left else n)), p.matrix("B", p.random(m, n))
    a, c = (a, p.matrix("C", p.random(m, n))) if p.name == "trmm" else (np.linalg.inv(a), b)
    c[:] = p.scalar("alpha") * (a @ b if left else b @ a)


@defines("trtri")
def trtri(p):
    n = p.size("n")
    p.matrix("invA", p.random(n, n))[:] = np.linalg.inv(triangular(p, n))


@defines("geam")
def geam(p):
    m, n = map(p.size, "mn")
    a, b = operand(p, "A", p.choice("trans", *"NTC"), m, n), operand(p, "B", p.choice("transB", *"NTC"), m, n)
    p.matrix("C", p.random(m, n))[:] = p.scalar("alpha") * a + p.scalar("beta") * b


@defines("dgmm")
def dgmm(p):
    m, n = map(p.size, "mn")
    a, c = p.matrix("A", p.random(m, n)), p.matrix("C", p.random(m, n))
    c[:] = (
        np.diag(p.vector("x", m)) @ a if p.choice("side", "LEFT", "RIGHT") == "LEFT" else a @ np.diag(p.vector("x", n))
    )


def succeeds(p, name="info", place="device"):
    p.array(name, np.full(1, -77, np.int32), place)[0] = 0


@defines("getrf", "getrs", "getri")
def lu(p):
    n = p.size("n")
    a = p.random(n, n) + 9 * np.eye(n, dtype=p.dtype)[p.data.permutation(n)]  # no doubt about any pivot
    factors, pivots = scipy.linalg.lu_factor(a)
    p.matrix("A", a if p.name == "getrf" else factors)[:] = factors
    p.array("ipiv", (pivots + 1).astype(np.int32) * (p.name != "getrf"))[:] = pivots + 1
    succeeds(p, place="host" if p.name == "getrs" else "device")
    if p.name == "getrs":
        b = p.matrix("B", p.random(n, p.size("nrhs")))
        b[:] = np.linalg.solve(op(p.choice("trans", *"NTC"), a), b)
    elif p.name == "getri":
        p.matrix("C", p.random(n, n))[:] = np.linalg.inv(a)


@defines("geqrf", "gels")
def qr(p):
    n = p.size("n", most=5)
    m = p.size("m", n + 1, n + 5)
    a = p.matrix("A", p.random(m, n) + 3 * np.eye(m, n, dtype=p.dtype))
    succeeds(p, place="host")
    if p.name == "geqrf":
        a[:], p.array("ipiv", p.random(n))[:] = scipy.linalg.qr(a, mode="raw")[0]
        return
    p.choice("trans", "N")
    b = p.matrix("B", p.random(m, p.size("nrhs")))
    b[:n], b[n:], a[:] = np.linalg.pinv(a) @ b, ANYTHING, ANYTHING
    succeeds(p, "deviceInfo")
