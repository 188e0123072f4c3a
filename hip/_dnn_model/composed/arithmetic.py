"""Pointwise functions that hipDNN lacks. They work in DOUBLE, because their formulas lose digits on the way."""

from __future__ import annotations

import math

from hip._dnn_model import shapes
from hip._dnn_model.composed.composer import Composed, Composer
from hip._dnn_model.enums import DataType
from hip._dnn_model.operation import reads, writes
from hip._dnn_model.tensor import Tensor


class Function(Composed):
    x = reads()[0]
    out_0 = writes()[0]

    def infer(self) -> None:
        shapes.settle_broadcast(self.out_0, dict(self.tensors("input")))

    def evaluate(self, composer: Composer) -> Tensor:
        raise NotImplementedError

    def compose(self, composer: Composer) -> None:
        composer.work_type = DataType.DOUBLE
        composer.copy(self.evaluate(composer), self.out_0)


class Cosine(Function):
    label = "cos"

    def evaluate(self, composer: Composer) -> Tensor:
        # Halving is exact, whereas adding a quarter turn would round a large angle.
        sine = composer.apply("SIN", composer.apply("MUL", self.x, 0.5))
        return composer.apply("SUB", 1.0, composer.apply("MUL", composer.apply("MUL", sine, sine), 2.0))


class Power(Function):
    """C's `pow`."""

    label = "pow"

    y = reads()[0]

    def evaluate(self, composer: Composer) -> Tensor:
        apply, where, x, y = composer.apply, composer.where, self.x, self.y
        size = apply("ABS", x)
        is_one = apply("LOGICAL_OR", apply("CMP_EQ", y, 0.0), apply("CMP_EQ", size, 1.0))
        power = where(is_one, 1.0, apply("EXP", apply("MUL", y, apply("LOG", size))))
        half = apply("MUL", y, 0.5)
        is_whole = apply("CMP_EQ", apply("FLOOR", y), y)
        is_odd = apply("LOGICAL_AND", is_whole, apply("CMP_NEQ", apply("FLOOR", half), half))
        power = where(apply("LOGICAL_AND", is_odd, _has_sign_bit(composer, x)), apply("NEG", power), power)
        is_finite_negative = apply("LOGICAL_AND", apply("CMP_LT", x, 0.0), apply("CMP_GT", x, -math.inf))
        return where(apply("LOGICAL_AND", is_finite_negative, apply("LOGICAL_NOT", is_whole)), math.nan, power)


class Remainder(Function):
    """C's `fmod`. For FLOAT operands it is exact while the quotient is below 2**29."""

    label = "mod"

    y = reads()[0]

    def evaluate(self, composer: Composer) -> Tensor:
        apply, where = composer.apply, composer.where
        dividend, divisor = apply("ABS", self.x), apply("ABS", self.y)
        multiple = apply("MUL", apply("FLOOR", apply("DIV", dividend, divisor)), divisor)
        rest = where(apply("CMP_LT", dividend, divisor), dividend, apply("SUB", dividend, multiple))
        return where(apply("CMP_LT", self.x, 0.0), apply("NEG", rest), rest)


def _has_sign_bit(composer: Composer, x: Tensor) -> Tensor:
    """The reciprocal tells -0.0 from 0.0."""
    return composer.apply("CMP_LT", composer.apply("MIN", x, composer.apply("RECIPROCAL", x)), 0.0)
