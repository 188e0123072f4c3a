"""Convolutions and pooling, as products and reductions of the image's windows."""

from __future__ import annotations

import math

from hip._dnn_model.enums import PaddingMode, ResampleMode
from hip._dnn_model.windows import Convolution, Resample, ResampleBwdAttributes, ResampleFwdAttributes
from hip.backends._hipdnn.algebra import Algebra, Value


def convolution(m: Algebra, operation: Convolution) -> None:
    x, w, y = operation.operands
    window = operation.geometry
    (batch, channels), groups = x.dims[:2], x.dims[1] // w.dims[1]
    filters, depth, positions = w.dims[0] // groups, math.prod(w.dims[1:]), math.prod(y.dims[2:])
    (output,) = operation.outputs

    def columns() -> Value:
        return m.windows(m.load(x), window, 0).reshape([batch, groups, depth, positions])

    def weights() -> Value:
        return m.load(w).reshape([groups, filters, depth])

    def results() -> Value:
        return m.load(y).reshape([batch, groups, filters, positions])

    if output is y:
        value = weights() @ columns()
    elif output is w:
        value = m.reduce("sum", results() @ columns().swapaxes(2, 3), [1, groups, filters, depth])
    else:
        spread = (weights().swapaxes(1, 2) @ results()).reshape([batch, channels, math.prod(window.size), positions])
        value = m.unwindow(spread, window, x.dims)
    m.store(output, value.reshape(output.dims))


def _places(m: Algebra, operation: Resample, image: list[int]) -> Value:
    """The windows of an image that holds each element's row-major place; padding has -1."""
    places = m.index([math.prod(image[2:])], 0).reshape([1, 1, *image[2:]])
    return m.windows(places, operation.geometry, -1)


def _divisor(m: Algebra, operation: Resample, image: list[int]) -> Value:
    if operation.resample_mode is ResampleMode.AVGPOOL_INCLUDE_PADDING:
        return math.prod(operation.window)
    places = _places(m, operation, image)
    return m.keep(m.apply("maximum", m.reduce("sum", 1.0 * (places >= 0), [1, 1, 1, places.shape[3]]), 1.0))


def pool(m: Algebra, operation: ResampleFwdAttributes) -> None:
    x, y = operation.x, operation.y
    pooled = [*y.dims[:2], 1, math.prod(y.dims[2:])]
    if operation.resample_mode is not ResampleMode.MAXPOOL:
        total = m.reduce("sum", m.windows(m.load(x), operation.geometry, 0), pooled)
        m.store(y, (total / _divisor(m, operation, x.dims)).reshape(y.dims))
        return
    padding_counts = operation.padding_mode is not PaddingMode.NEG_INF_PAD
    columns = m.windows(m.load(x), operation.geometry, 0 if padding_counts else -math.inf)
    largest = m.reduce("maximum", columns, pooled)
    if operation.index:
        largest, places, taps = m.keep(largest), _places(m, operation, x.dims), m.index(columns.shape, 2)
        winners = ((columns == largest) | (columns != columns)) & ((places >= 0) | padding_counts)
        first = m.keep(m.reduce("minimum", m.apply("where", winners, taps, math.inf), pooled))
        index = m.reduce("maximum", m.apply("where", taps == first, places, -1.0), pooled)
        m.store(operation.index, index.reshape(y.dims))
    m.store(y, largest.reshape(y.dims))


def unpool(m: Algebra, operation: ResampleBwdAttributes) -> None:
    image = operation.dx.dims
    pooled = [*image[:2], 1, math.prod(operation.dy.dims[2:])]
    dy, places = m.load(operation.dy).reshape(pooled), _places(m, operation, image)
    if operation.index and operation.resample_mode is ResampleMode.MAXPOOL:
        shares = m.apply("where", places == m.load(operation.index).reshape(pooled), dy, 0.0)
    else:
        shares = m.apply("where", places >= 0, dy / _divisor(m, operation, image), 0.0)
    m.store(operation.dx, m.unwindow(shares, operation.geometry, image))
