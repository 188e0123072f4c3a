"""What each operation computes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hip._dnn_model.attention import SdpaAttributes, SdpaBackwardAttributes
from hip._dnn_model.elementary import MatmulAttributes, PointwiseAttributes, ReductionAttributes
from hip._dnn_model.norms import NormBackward, NormForward
from hip._dnn_model.operation import Operation
from hip._dnn_model.windows import Convolution, ResampleBwdAttributes, ResampleFwdAttributes
from hip.backends._hipdnn import attention, norms, pointwise, sliding
from hip.backends._hipdnn.algebra import Algebra, Fold

_FOLDS: dict[str, Fold] = {
    "MUL": "product",
    "MUL_NO_ZEROS": "product",
    "MIN": "minimum",
    "MAX": "maximum",
    "AMAX": "maximum",
}


def _matmul(m: Algebra, operation: MatmulAttributes) -> None:
    m.store(operation.c, m.load(operation.a) @ m.load(operation.b))


def _reduction(m: Algebra, operation: ReductionAttributes) -> None:
    mode, x, y = operation.mode.name, m.load(operation.x), operation.y
    if mode in ("AMAX", "NORM1"):
        x = m.apply("fabs", x)
    elif mode == "NORM2":
        x = x * x
    elif mode == "MUL_NO_ZEROS":
        x = m.apply("where", x == 0, 1.0, x)
    result = m.reduce(_FOLDS.get(mode, "sum"), x, y.dims)
    if mode == "AVG":
        result = result / (operation.x.get_volume() // y.get_volume())
    m.store(y, m.apply("sqrt", result) if mode == "NORM2" else result)


_FORMULAS: dict[type[Operation], Callable[[Algebra, Any], None]] = {
    PointwiseAttributes: pointwise.compute,
    MatmulAttributes: _matmul,
    ReductionAttributes: _reduction,
    Convolution: sliding.convolution,
    ResampleFwdAttributes: sliding.pool,
    ResampleBwdAttributes: sliding.unpool,
    NormForward: norms.forward,
    NormBackward: norms.backward,
    SdpaAttributes: attention.forward,
    SdpaBackwardAttributes: attention.backward,
}


def compute(m: Algebra, operation: Operation) -> None:
    next(formula for class_, formula in _FORMULAS.items() if isinstance(operation, class_))(m, operation)
