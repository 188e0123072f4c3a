"""The pointwise modes."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from hip._dnn_model.elementary import PointwiseAttributes
from hip.backends._hipdnn.algebra import Algebra, Value

_MATH = {
    "ABS": "fabs", "CEIL": "ceil", "ERF": "erf", "EXP": "exp", "FLOOR": "floor", "LOG": "log", "MAX": "maximum",
    "MIN": "minimum", "SIN": "sin", "SQRT": "sqrt", "TAN": "tan", "TANH_FWD": "tanh",
}  # fmt: skip
_OPERATORS: dict[str, Callable[..., Value]] = {
    "ADD": lambda a, b: a + b,
    "ADD_SQUARE": lambda a, b: a + b * b,
    "CMP_EQ": lambda a, b: a == b,
    "CMP_GE": lambda a, b: a >= b,
    "CMP_GT": lambda a, b: a > b,
    "CMP_LE": lambda a, b: a <= b,
    "CMP_LT": lambda a, b: a < b,
    "CMP_NEQ": lambda a, b: a != b,
    "DIV": lambda a, b: a / b,
    "IDENTITY": lambda a: a,
    "LOGICAL_AND": lambda a, b: (a != 0) & (b != 0),
    "LOGICAL_NOT": lambda a: a == 0,
    "LOGICAL_OR": lambda a, b: (a != 0) | (b != 0),
    "MUL": lambda a, b: a * b,
    "NEG": lambda a: -a,
    "RECIPROCAL": lambda a: 1 / a,
    "SUB": lambda a, b: a - b,
}
_GELU_SCALE, _GELU_CUBIC = math.sqrt(2 / math.pi), 0.044715


def _activations(m: Algebra, constants: dict[str, float], x: Value) -> dict[str, Callable[[], Value]]:
    """For a backward mode, the derivative."""
    exp, tanh, where = (partial(m.apply, name) for name in ("exp", "tanh", "where"))
    low, high, slope = (constants[f"relu_{name}"] for name in ("lower_clip", "upper_clip", "lower_clip_slope"))
    alpha, swish, softplus = constants["elu_alpha"], constants["swish_beta"], constants["softplus_beta"]

    def sigmoid(beta: float = 1) -> Value:
        return 1 / (1 + exp(-beta * x))

    def normal_cdf() -> Value:
        return 0.5 * m.apply("erfc", -x / math.sqrt(2))

    def gelu_tanh() -> Value:
        return tanh(_GELU_SCALE * (x + _GELU_CUBIC * x * x * x))

    def gelu_tanh_slope() -> Value:
        t = gelu_tanh()
        return 0.5 * (1 + t + x * (1 - t * t) * _GELU_SCALE * (1 + 3 * _GELU_CUBIC * x * x))

    return {
        "ELU_BWD": lambda: where(x > 0, 1.0, alpha * exp(x)),
        "ELU_FWD": lambda: where(x > 0, x, alpha * m.apply("expm1", x)),
        "GELU_APPROX_TANH_BWD": gelu_tanh_slope,
        "GELU_APPROX_TANH_FWD": lambda: 0.5 * x * (1 + gelu_tanh()),
        "GELU_BWD": lambda: normal_cdf() + x * exp(-0.5 * x * x) / math.sqrt(2 * math.pi),
        "GELU_FWD": lambda: x * normal_cdf(),
        "RELU_BWD": lambda: where(x <= low, slope, where(x > high, 0.0, 1.0)),
        "RELU_FWD": lambda: where(x <= low, low + slope * (x - low) if slope else low, where(x > high, high, x)),
        "RSQRT": lambda: 1 / m.apply("sqrt", x),
        "SIGMOID_BWD": lambda: sigmoid() * sigmoid(-1),
        "SIGMOID_FWD": sigmoid,
        "SOFTPLUS_BWD": lambda: sigmoid(softplus),
        "SOFTPLUS_FWD": lambda: (
            (m.apply("maximum", softplus * x, 0.0) + m.apply("log1p", exp(-m.apply("fabs", softplus * x)))) / softplus
        ),
        "SWISH_BWD": lambda: sigmoid(swish) * (1 + swish * x * sigmoid(-swish)),
        "SWISH_FWD": lambda: x * sigmoid(swish),
        "TANH_BWD": lambda: 1 - tanh(x) * tanh(x),
    }


def compute(m: Algebra, operation: PointwiseAttributes) -> None:
    mode, inputs = operation.mode.name, [m.load(each) for each in operation.inputs]
    if mode in _MATH:
        result = m.apply(_MATH[mode], *inputs)
    elif mode in _OPERATORS:
        result = _OPERATORS[mode](*inputs)
    elif mode == "GEN_INDEX":
        result = m.index(operation.out_0.dims, operation.axis or 0)
    elif mode == "BINARY_SELECT":
        result = m.apply("where", inputs[2] != 0, inputs[0], inputs[1])
    else:
        result = _activations(m, operation.constants(), inputs[-1])[mode]()
        result = inputs[0] * result if mode.endswith("_BWD") else result
    m.store(operation.out_0, result)
