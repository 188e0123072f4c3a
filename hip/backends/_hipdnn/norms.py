"""Batch, layer and RMS normalisation."""

from __future__ import annotations

import math

from hip._dnn_model.norms import BatchnormAttributes, Norm, NormBackward, NormForward
from hip.backends._hipdnn.algebra import Algebra, Value


def _count(operation: Norm) -> int:
    return operation.x.get_volume() // math.prod(operation.statistic_dims)


def _average(m: Algebra, operation: Norm, value: Value) -> Value:
    return m.keep(m.reduce("sum", value, operation.statistic_dims) / _count(operation))


def _scalar(m: Algebra, operation: Norm, name: str) -> Value:
    tensor = operation.tensor(name)
    return m.load(tensor).reshape([1]) if tensor else operation.default_epsilon


def _statistics(m: Algebra, operation: Norm, x: Value) -> tuple[Value, Value, Value]:
    """The mean, the variance (None if it is not needed) and the inverse deviation: as given, or else those of `x`."""
    given = {
        name: m.load(tensor) for name, tensor in operation.tensors("input") if name.startswith(("mean", "inv", "var"))
    }
    mean = 0.0 if operation.family == "rms" else given["mean"] if given else _average(m, operation, x)
    if given and "variance" not in given:
        return mean, None, given["inv_rms" if operation.family == "rms" else "inv_variance"]
    variance = given["variance"] if given else _average(m, operation, (x - mean) * (x - mean))
    return mean, variance, 1 / m.apply("sqrt", variance + _scalar(m, operation, "epsilon"))


def forward(m: Algebra, operation: NormForward) -> None:
    x = m.load(operation.x)
    mean, variance, inverse = _statistics(m, operation, x)
    y = (x - mean) * inverse * m.load(operation.scale)
    bias = operation.tensor("bias")
    results = {"y": y + m.load(bias) if bias else y, "mean": mean, "inv_variance": inverse, "inv_rms": inverse}
    if isinstance(operation, BatchnormAttributes) and operation.momentum:
        momentum, count = _scalar(m, operation, "momentum"), _count(operation)
        for name, now in (("running_mean", mean), ("running_variance", variance * count / (count - 1))):
            results[f"next_{name}"] = (1 - momentum) * m.load(operation.values[f"prev_{name}"]) + momentum * now
    for name, tensor in operation.tensors("output"):
        m.store(tensor, results[name])


def backward(m: Algebra, operation: NormBackward) -> None:
    x, dy = m.load(operation.x), m.load(operation.dy)
    mean, _, inverse = _statistics(m, operation, x)
    normalised, scaled = (x - mean) * inverse, dy * m.load(operation.scale)
    dx = scaled - normalised * _average(m, operation, scaled * normalised)
    if operation.family != "rms":
        dx = dx - _average(m, operation, scaled)
    for tensor, terms in ((operation.dscale, dy * normalised), (operation.tensor("dbias"), dy)):
        if tensor:
            m.store(tensor, m.reduce("sum", terms, operation.scale_dims).reshape(tensor.dims))
    m.store(operation.dx, dx * inverse)
