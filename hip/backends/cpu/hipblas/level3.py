"""Matrix-matrix routines."""

from __future__ import annotations

import numpy as np

from hip.backends._bridge.abi import known
from hip.backends._bridge.errors import Invalid
from hip.backends.cpu.dense import fortran
from hip.backends.cpu.dense.operands import Operands
from hip.backends.cpu.dense.products import oriented, scalar_type, scaled_sum, shape, triangle, widened
from hip.backends.cpu.hipblas.context import routine
from hip.backends.cpu.memory import Array


@routine("gemm", extended="Gemm")
def general_product(call: Operands) -> None:
    trans_a, trans_b = call.letter("trans"), call.letter("transB")
    m, n, k = map(call.size, "mnk")
    a, b, c = call.matrix("A", *shape(trans_a, m, k)), call.matrix("B", *shape(trans_b, k, n)), call.matrix("C", m, n)
    scalars = c.dtype
    if "computeType" in call.arguments:
        known("algo", call.arguments["algo"])
        scalars = scalar_type(call.arguments["computeType"], a.dtype, b.dtype, c.dtype)
    alpha, beta = call.scalar("alpha", scalars), call.scalar("beta", scalars)

    def mixed(alpha: Array, a: Array, b: Array, beta: Array, c: Array) -> None:
        c[:] = scaled_sum(alpha, oriented(trans_a, widened(a)) @ oriented(trans_b, widened(b)), beta, c)

    if a.dtype.itemsize < 4:
        call.update(mixed, alpha, a, b, beta, c)
    else:
        call.blas(trans_a, trans_b, m, n, k, alpha, a, b, beta, c, name="gemm")


@routine("symm|hemm")
def symmetric_product(call: Operands) -> None:
    side = call.letter("side")
    m, n = map(call.size, "mn" if "m" in call.arguments else "nk")
    order = m if side == "L" else n
    a, b, c = call.matrix("A", order, order), call.matrix("B", m, n), call.matrix("C", m, n)
    call.blas(side, call.letter("uplo"), m, n, call.scalar("alpha"), a, b, call.scalar("beta"), c)


@routine("(sy|he)r(k|2k|kx)")
def rank_update(call: Operands) -> None:
    hermitian = call.name.startswith("he")
    allowed = "NC" if hermitian else "NT" if call.dtype("C").kind == "c" else "NTC"
    uplo, trans, n, k = call.letter("uplo"), call.letter("trans", allowed), call.size("n"), call.size("k")
    inputs = [call.matrix(name, *shape(trans, n, k)) for name in "AB" if name in call.arguments]
    operands = call.scalar("alpha"), *inputs, call.scalar("beta"), call.matrix("C", n, n)

    def of_two_factors(alpha: Array, a: Array, b: Array, beta: Array, c: Array) -> None:
        product = oriented(trans, a) @ oriented("C" if hermitian else "T", oriented(trans, b))
        np.copyto(c, scaled_sum(alpha, product, beta, c), where=triangle(uplo, n))
        if hermitian:
            np.fill_diagonal(c.imag, 0)

    if call.name.endswith("x"):
        call.update(of_two_factors, *operands)
    else:
        call.blas(uplo, trans, n, k, *operands)


@routine("trmm|trsm")
def triangular(call: Operands) -> None:
    letters = [call.letter(name) for name in ("side", "uplo", "trans", "diag")]
    m, n = map(call.size, "mn")
    order = m if letters[0] == "L" else n

    def step(alpha: Array, a: Array, b: Array, c: Array) -> None:
        c[:] = b
        fortran.call(c.dtype, call.name, *letters, m, n, alpha, a, c)

    b = call.matrix("B", m, n)
    c = call.matrix("C", m, n) if "C" in call.arguments else b
    call.update(step, call.scalar("alpha"), call.matrix("A", order, order), b, c)


@routine("trtri")
def triangular_inverse(call: Operands) -> None:
    uplo, diag, n = call.letter("uplo"), call.letter("diag"), call.size("n")

    def step(a: Array, result: Array) -> None:
        # Solving, unlike LAPACK's inversion, gives infinities for a singular matrix, as a GPU does.
        inverse = np.eye(n, dtype=a.dtype, order="F")
        fortran.call(a.dtype, "trsm", "L", uplo, "N", diag, n, n, np.ones((), a.dtype), a, inverse)
        result[:] = np.where(triangle(uplo, n), inverse, 0)

    call.update(step, call.matrix("A", n, n), call.matrix("invA", n, n))


@routine("geam")
def add(call: Operands) -> None:
    trans_a, trans_b = call.letter("trans"), call.letter("transB")
    m, n = map(call.size, "mn")
    a, b, c = call.matrix("A", *shape(trans_a, m, n)), call.matrix("B", *shape(trans_b, m, n)), call.matrix("C", m, n)
    for trans, source in ((trans_a, a.first), (trans_b, b.first)):
        if source.address and source.address == c.first.address and (trans, source.strides) != ("N", c.first.strides):
            raise Invalid(
                f"{source.name} is also the result, so it must have its leading dimension and no transposition"
            )

    def step(alpha: Array, a: Array, beta: Array, b: Array, c: Array) -> None:
        c[:] = scaled_sum(alpha, oriented(trans_a, a), beta, oriented(trans_b, b))

    call.update(step, call.scalar("alpha"), a, call.scalar("beta"), b, c)


@routine("dgmm")
def diagonal_product(call: Operands) -> None:
    left, m, n = call.letter("side") == "L", call.size("m"), call.size("n")

    def step(a: Array, x: Array, c: Array) -> None:
        c[:] = a * (x[:, None] if left else x)

    call.update(
        step, call.matrix("A", m, n), call.vector("x", m if left else n, may_repeat=True), call.matrix("C", m, n)
    )
