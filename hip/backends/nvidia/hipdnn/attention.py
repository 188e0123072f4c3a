"""Attention as the graphs of products and pointwise operations that cuDNN recognises and runs as flash attention.

cuDNN matches these graphs by their exact form, so an equivalent one may find no engine.
"""

from __future__ import annotations

import ctypes
import math
from typing import Any

from hip._dnn_model.attention import KEY_SIDE, QUERY_SIDE, Attention, SdpaAttributes, SdpaBackwardAttributes
from hip._dnn_model.enums import DataType
from hip._dnn_model.tensor import Tensor
from hip.backends._hipdnn import attention, runtime
from hip.backends._hipdnn.program import Program
from hip.backends._hipdnn.support import is_token_major
from hip.backends._hipdnn.symbolic import temporary
from hip.backends.nvidia.hipdnn import cudnn
from hip.backends.nvidia.hipdnn.fusion import Fusion, Port, alignment_of
from hip.backends.nvidia.hipdnn.operations import REAL_TYPES, is_row_major, need

_FIRST_SOUND_VERSION = 91501  # earlier ones mishandle some windows, and keys that do not fill a tile
_INT32, _BOOLEAN = DataType.INT32, DataType.BOOLEAN


def _check_layouts(operation: Attention) -> None:
    half = operation.q.data_type
    need(half in (DataType.HALF, DataType.BFLOAT16), f"q is {half.name}")
    ragged = {role for role, tensor in operation.tensors() if tensor.ragged_offset}
    for role, tensor in operation.tensors():
        if role == "stats":
            need(tensor.data_type is DataType.FLOAT and alignment_of(tensor) == 16, "the type or alignment of stats")
            need(is_token_major(tensor) and "q" in ragged if role in ragged else is_row_major(tensor), "stats' layout")
        elif role in (*QUERY_SIDE, *KEY_SIDE):
            *outer, inner = tensor.strides
            need(tensor.data_type is half and alignment_of(tensor) == 16, f"the type or alignment of {role}")
            need(inner == 1 and min(outer) > 0 and math.gcd(8, tensor.dims[3], *outer) == 8, f"the layout of {role}")
            need(not ragged or (role in ragged and is_token_major(tensor)), f"{role} is not packed as the others are")
    if bias := operation.attn_mask:
        plain = len(bias.dims) == 4 and bias.dims[2:] == operation.score_dims[2:] and is_row_major(bias)
        need(plain and bias.data_type is half and alignment_of(bias) == 16, "the type or layout of the bias")
        need(not operation.band.bottom_right, "a bias with a bottom-right diagonal")


def _check(operation: Attention) -> None:
    need(cudnn.version() >= _FIRST_SOUND_VERSION, "attention needs cuDNN 9.15.1 or later")
    need(operation.compute_data_type in REAL_TYPES, f"the compute type is {operation.compute_data_type.name}")
    need(not (operation.dropout_probability or operation.dropout_mask or operation.values.get("rng_dump")), "dropout")
    _check_layouts(operation)
    (_, _, queries, keys), band, scale = operation.score_dims, operation.band, operation.scale
    need(queries <= keys or (band.left is None and not band.bottom_right), "a band with more queries than keys")
    need(not scale or scale.get_is_pass_by_value() or scale.data_type is DataType.FLOAT, "the scale's type")
    backward = isinstance(operation, SdpaBackwardAttributes)
    need(max(operation.q.dims[3], operation.v.dims[3]) <= (128 if backward else 256), "the heads are too large")
    if backward:
        need(not operation.values.get("dbias"), "the gradient of the bias")
        need(min(queries, keys) > 1, "a sequence of length 1")
        if operation.values["stats"].ragged_offset:
            major = ctypes.c_int()
            runtime.call(
                "hipDeviceGetAttribute", major, "hipDeviceAttributeComputeCapabilityMajor", runtime.current_device()
            )
            need(major.value in (9, 10), "ragged stats on this GPU")


class _Graph:
    """The parts that both passes have."""

    def __init__(self, program: Program, operation: Attention) -> None:
        self.operation, self.fusion, self.dims = operation, Fusion(4), operation.score_dims
        self._algebra = program.algebra
        self.prepared: list[tuple[Tensor, Any]] = []  # what kernels must compute before cuDNN runs
        self._offsets: dict[tuple[Tensor, int], Port] = {}
        self.queries = self.keys = None
        lengths = attention.sequence_lengths(self._algebra, operation)
        need((lengths[0] is None) == (lengths[1] is None), "only one side's sequences vary in length")
        if lengths[0] is not None:
            self.queries, self.keys = (self._prepare(each, _INT32) for each in lengths)

    def _prepare(self, value: Any, type_: DataType) -> Port:
        self.prepared.append((temporary(value.shape, type_), value))
        return self.fusion.port(self.prepared[-1][0])

    def offsets(self, tensor: Tensor) -> Port | None:
        """In elements, as cuDNN has no multiplier."""
        if not tensor.ragged_offset:
            return None
        key = tensor.ragged_offset, tensor.ragged_offset_multiplier
        if key not in self._offsets:
            value = self._algebra.load(key[0]).reshape([self.dims[0] + 1, 1, 1, 1]) * key[1]
            self._offsets[key] = self._prepare(value, DataType.INT64)
        return self._offsets[key]

    def port(self, tensor: Tensor, transposed: bool = False) -> Port:
        return self.fusion.port(tensor, transposed, self.offsets(tensor))

    def apply(self, mode: str, *inputs: Port, type_: DataType = DataType.FLOAT, **more: Any) -> Port:
        more.setdefault("compute", type_)
        return self.fusion.pointwise(mode, self.fusion.virtual(inputs[0].dims, type_), *inputs, **more)

    def rows(self) -> Port:
        return self.fusion.virtual([*self.dims[:3], 1])

    def scaled(self, scores: Port) -> Port:
        if self.operation.scale:
            return self.apply("MUL", scores, self.port(self.operation.scale))
        value = self.operation.attn_scale_value
        return scores if value is None else self.apply("MUL", scores, self.fusion.constant(value))

    def _places(self, scores: Port, compute: DataType) -> list[Port]:
        return [self.apply("GEN_INDEX", scores, type_=_INT32, compute=compute, AXIS=axis) for axis in (2, 3)]

    def _hide(self, scores: Port, visible: Port) -> Port:
        return self.apply("BINARY_SELECT", scores, self.fusion.constant(-math.inf), visible)

    def scores(self) -> Port:
        operation = self.operation
        q, k = self.port(operation.q), self.port(operation.k, transposed=True)
        scores = self.scaled(self.fusion.matmul(self.fusion.virtual(self.dims), q, k, M=self.queries, N=self.keys))
        if operation.attn_mask:
            scores = self.apply("ADD", scores, self.port(operation.attn_mask))
        if self.queries and self.keys:
            places = zip(self._places(scores, _INT32), (self.queries, self.keys), strict=True)
            inside = [self.apply("CMP_LT", place, length, type_=_BOOLEAN) for place, length in places]
            scores = self._hide(scores, self.apply("LOGICAL_AND", *inside, type_=_BOOLEAN))
        return scores

    def _shifted(self, place: Port, *terms: tuple[str, Port | int | None]) -> Port:
        for mode, term in terms:
            if term:
                port = term if isinstance(term, Port) else self.fusion.constant(term, _INT32)
                place = self.apply(mode, place, port, type_=_INT32)
        return place

    def banded(self, scores: Port) -> Port:
        band, (_, _, queries, keys) = self.operation.band, self.dims
        if band.right is not None:
            row, column = self._places(scores, DataType.FLOAT)
            if band.bottom_right:
                row = self._shifted(row, ("ADD", self.keys or keys), ("SUB", self.queries or queries))
            row = self._shifted(row, ("ADD", band.right))
            scores = self._hide(scores, self.apply("CMP_GE", row, column, type_=_BOOLEAN))
        if band.left is not None:
            row, column = self._places(scores, DataType.FLOAT)
            if band.bottom_right and self.keys:
                column = self._shifted(column, ("ADD", band.left), ("SUB", self.keys), ("ADD", self.queries))
            else:
                shift = keys - queries if band.bottom_right else 0
                column = self.apply("ADD", column, self.fusion.constant(band.left - shift))
            scores = self._hide(scores, self.apply("CMP_GT", column, row, type_=_BOOLEAN))
        return scores


def _forward(graph: _Graph, operation: SdpaAttributes) -> None:
    fusion, scores = graph.fusion, graph.banded(graph.scores())
    largest = fusion.reduction("MAX", graph.rows(), scores)
    powers = graph.apply("EXP", graph.apply("SUB", scores, largest))
    total = fusion.reduction("ADD", graph.rows(), powers)
    stats = graph.port(operation.stats) if operation.stats else graph.rows()
    fusion.pointwise("ADD", stats, largest, graph.apply("LOG", total))
    weights = graph.apply("DIV", powers, total, type_=operation.q.data_type, compute=DataType.FLOAT)
    fusion.matmul(graph.port(operation.o), weights, graph.port(operation.v), M=graph.queries, K=graph.keys)


def _key_gradient(graph: _Graph, gradient: Tensor, by_query: Port, right: Tensor) -> None:
    """`by_query.T @ right`, summed over each group of heads."""
    fusion, (batch, heads, _, keys), half = graph.fusion, graph.dims, gradient.data_type
    grouped = gradient.dims[1] != heads
    by_head = fusion.virtual([batch, heads, keys, gradient.dims[3]], half) if grouped else graph.port(gradient)
    fusion.matmul(by_head, fusion.transpose(by_query, half), graph.port(right), M=graph.keys, K=graph.queries)
    if grouped:
        fusion.reduction("ADD", graph.port(gradient), by_head)


def _backward(graph: _Graph, operation: SdpaBackwardAttributes) -> None:
    fusion, do, half = graph.fusion, graph.port(operation.do), operation.q.data_type
    expected = fusion.port(temporary(operation.stats.dims, DataType.FLOAT))
    total = fusion.reduction("ADD", graph.rows(), graph.apply("MUL", do, graph.port(operation.o)))
    fusion.pointwise("MUL", expected, total, fusion.constant(1.0))
    weights = graph.apply("EXP", graph.banded(graph.apply("SUB", graph.scores(), graph.port(operation.stats))))
    _key_gradient(graph, operation.dv, weights, operation.do)
    v = graph.port(operation.v, transposed=True)
    dweights = fusion.matmul(fusion.virtual(graph.dims), do, v, M=graph.queries, N=graph.keys)
    dscores = graph.scaled(graph.apply("MUL", graph.apply("SUB", dweights, expected), weights))
    _key_gradient(graph, operation.dk, dscores, operation.q)
    k = fusion.transpose(graph.port(operation.k, transposed=True), half, graph.offsets(operation.k))
    dq = fusion.port(temporary(operation.dq.dims, DataType.FLOAT))
    fusion.matmul(dq, dscores, k, M=graph.queries, K=graph.keys)
    fusion.pointwise("IDENTITY", graph.port(operation.dq), dq)


def add(program: Program, operation: Attention) -> None:
    """Adds the steps, or none if it raises `Declined`."""
    _check(operation)
    graph = _Graph(program, operation)
    if isinstance(operation, SdpaAttributes):
        _forward(graph, operation)
    elif isinstance(operation, SdpaBackwardAttributes):
        _backward(graph, operation)
    step = graph.fusion.finish(operation.label, [])
    program.algebra.description = "sequence lengths and offsets"
    for tensor, value in graph.prepared:
        program.algebra.store(tensor, value)
    program.add(step)
