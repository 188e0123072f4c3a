"""Vector routines. A length below zero counts as zero, and so does any length of a lone vector that steps backwards."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg

from hip.backends._bridge.abi import data_type
from hip.backends._bridge.errors import Unsupported
from hip.backends.cpu.dense.operands import Operand, Operands
from hip.backends.cpu.dense.products import widened
from hip.backends.cpu.hipblas.context import routine
from hip.backends.cpu.memory import Array


def _lone(call: Operands) -> Operand:
    return call.vector("x", max(call.arguments["n"], 0) if call.arguments["incx"] > 0 else 0, may_repeat=True)


def _pair(call: Operands) -> tuple[Operand, Operand]:
    x, y = (call.vector(name, max(call.arguments["n"], 0), may_repeat=True) for name in "xy")
    if x.dtype != y.dtype:
        raise Unsupported(f"x is {x.dtype} and y is {y.dtype}")
    return x, y


def _fitting(call: Operands, other: Operand, x: Operand) -> Operand:
    """A scalar or the result. The `Ex` forms can name types that do not go together."""
    if "executionType" in call.arguments:
        execution, sample = data_type("executionType", call.arguments["executionType"]), np.zeros(0, x.dtype)
        own = sample.real if call.name == "Nrm2" else sample
        others = [own.dtype] if other.is_written else [own.dtype, own.real.dtype, execution]
        if x.dtype.kind in "iu" or execution not in (own.dtype, widened(own).dtype) or other.dtype not in others:
            raise Unsupported(f"x is {x.dtype}, {other.first.name} is {other.dtype} and executionType is {execution}")
    return other


def _reduce(call: Operands, reduction: Callable[..., Any], *vectors: Operand) -> None:
    def step(result: Array, *views: Array) -> None:
        result[0] = reduction(*map(widened, views)) if len(views[0]) else 0

    call.run(step, _fitting(call, call.array("result", on_host=call.scalars_on_host), vectors[0]), *vectors)


def _magnitudes(x: Array) -> Array:
    """As BLAS measures them."""
    return np.asarray(abs(x.real) + abs(x.imag) if x.dtype.kind == "c" else abs(x))


@routine("amax|amin")
def extreme(call: Operands) -> None:
    find = np.argmax if call.name == "amax" else np.argmin

    def step(result: Array, x: Array) -> None:
        result[0] = find(_magnitudes(x)) + 1 if len(x) else 0

    call.run(step, call.array("result", on_host=call.scalars_on_host), _lone(call))


@routine("asum")
def absolute_sum(call: Operands) -> None:
    _reduce(call, lambda x: _magnitudes(x).sum(), _lone(call))


@routine("nrm2", extended="Nrm2")
def norm(call: Operands) -> None:
    _reduce(call, lambda x: scipy.linalg.norm(x, check_finite=False), _lone(call))


@routine("dot|dotu|dotc", extended="Dot|Dotc")
def dot(call: Operands) -> None:
    product: Any = np.vdot if call.name.endswith("c") else np.dot
    _reduce(call, product, *_pair(call))


@routine("axpy", extended="Axpy")
def axpy(call: Operands) -> None:
    def step(alpha: Array, x: Array, y: Array) -> None:
        if alpha:
            y[:] = widened(y) + widened(alpha) * widened(x)

    x, y = _pair(call)
    call.update(step, _fitting(call, call.scalar("alpha"), x), x, y)


@routine("scal", extended="Scal")
def scale(call: Operands) -> None:
    def step(alpha: Array, x: Array) -> None:
        x[:] = widened(alpha) * widened(x)

    x = _lone(call)
    call.update(step, _fitting(call, call.scalar("alpha"), x), x)


@routine("copy")
def copy(call: Operands) -> None:
    call.update(lambda x, y: np.copyto(y, x), *_pair(call))


@routine("swap")
def swap(call: Operands) -> None:
    def step(x: Array, y: Array) -> None:
        x[:], y[:] = y, x.copy()

    call.update(step, *_pair(call))


@routine("rot", extended="Rot")
def rotate(call: Operands) -> None:
    def step(*views: Array) -> None:
        x, y, c, s = map(widened, views)
        views[0][:], views[1][:] = c.real * x + s * y, c.real * y - s.conj() * x

    x, y = _pair(call)
    dtype = data_type("csType", call.arguments["csType"]) if "csType" in call.arguments else None
    call.update(step, x, y, *(_fitting(call, call.scalar(name, dtype), x) for name in "cs"))


@routine("rotm")
def rotate_modified(call: Operands) -> None:
    def step(x: Array, y: Array, param: Array) -> None:
        flag, h11, h21, h12, h22 = param
        if flag == 0:
            h11 = h22 = 1
        elif flag > 0:
            h21, h12 = -1, 1
        if flag != -2:
            x[:], y[:] = h11 * x + h12 * y, h21 * x + h22 * y

    call.update(step, *_pair(call), call.array("param", 5, call.scalars_on_host and "batchCount" not in call.arguments))


@routine("rotg")
def make_rotation(call: Operands) -> None:
    call.blas(*(call.array(name, on_host=call.scalars_on_host) for name in "abcs"))


@routine("rotmg")
def make_modified_rotation(call: Operands) -> None:
    lengths = {"d1": 1, "d2": 1, "x1": 1, "y1": 1, "param": 5}
    call.blas(*(call.array(name, length, call.scalars_on_host) for name, length in lengths.items()))
