"""Attention, with the whole matrix of scores at once."""

from __future__ import annotations

import math

from hip._dnn_model.attention import KEY_SIDE, QUERY_SIDE, Attention, SdpaAttributes, SdpaBackwardAttributes
from hip._dnn_model.tensor import Tensor
from hip.backends._hipdnn.algebra import Algebra, Value


def _lengths(m: Algebra, given: Tensor | None, ragged: Tensor | None, limit: int) -> Value:
    if given:
        lengths = m.load(given).reshape([given.dims[0], 1, 1, 1])
    elif ragged and ragged.ragged_offset:
        offsets = m.load(ragged.ragged_offset).reshape([ragged.dims[0] + 1, 1, 1, 1])
        elements = (offsets[1:] - offsets[:-1]) * ragged.ragged_offset_multiplier
        lengths = m.apply("floor", elements / ragged.strides[2])
    else:
        return None
    return m.apply("maximum", m.apply("minimum", lengths, limit), 0.0)


def sequence_lengths(m: Algebra, operation: Attention) -> tuple[Value, Value]:
    """Of the queries and of the keys, kept within the tensors' dims; None where every sequence is whole."""
    return (
        _lengths(m, operation.seq_len_q, operation.ragged(QUERY_SIDE), operation.q.dims[2]),
        _lengths(m, operation.seq_len_kv, operation.ragged(KEY_SIDE), operation.key_count),
    )


def key_rows(m: Algebra, operation: Attention, role: str, lengths: Value) -> Value:
    """The keys or the values of each sequence, gathered from their pages if they are paged."""
    tensor, keys = operation.values[role], operation.key_count
    table = operation.values.get(f"page_table_{role}")
    if not table:
        return _first_rows(m.load(tensor, lengths), keys)
    (pages, heads, page_size, features), (batch, _, entries, _) = tensor.dims, table.dims
    used = None if lengths is None else m.apply("ceil", lengths / page_size)
    numbers = m.load(table, used).reshape([batch * entries])
    # A page number that is out of bounds is not followed. Its rows are NaN, so that the mistake shows.
    valid = (numbers >= 0) & (numbers < pages)
    gathered = m.take(m.load(tensor), m.apply("where", valid, numbers, 0.0))
    gathered = m.apply("where", valid.reshape([batch * entries, 1, 1, 1]), gathered, math.nan)
    by_head = gathered.reshape([batch, entries, heads, page_size, features]).swapaxes(1, 2)
    rows = _first_rows(by_head.reshape([batch, heads, entries * page_size, features]), keys)
    return rows if lengths is None else m.apply("where", m.index(rows.shape, 2) < lengths, rows, 0.0)


def _first_rows(value: Value, count: int) -> Value:
    return value if value.shape[2] == count else value.swapaxes(0, 2)[:count].swapaxes(0, 2)


def _dropout(m: Algebra, operation: Attention) -> tuple[Value, Value]:
    """The mask, which is 1 for each weight that is kept, and the factor for those. Both are None without dropout."""
    if operation.dropout_mask and operation.dropout_scale:
        return m.load(operation.dropout_mask), m.load(operation.dropout_scale).reshape([1])
    if operation.dropout_probability and operation.seed and operation.offset:
        drawn = m.uniform(operation.seed, operation.offset, operation.score_dims)
        return drawn >= operation.dropout_probability, 1 / (1 - operation.dropout_probability)
    return None, None


def _grouped(left: Value, right: Value) -> Value:
    """`left @ right`, where each head of `right` serves a group of `left`'s."""
    (batch, heads, rows, inner), groups, columns = left.shape, right.shape[1], right.shape[3]
    left = left.reshape([batch, groups, heads // groups, rows, inner])
    return (left @ right.reshape([batch, groups, 1, inner, columns])).reshape([batch, heads, rows, columns])


class _Scores:
    def __init__(self, m: Algebra, operation: Attention) -> None:
        self.queries, self.keys = sequence_lengths(m, operation)
        self.q = m.load(operation.q, self.queries)
        self.k, self.v = (key_rows(m, operation, role, self.keys) for role in "kv")
        self.scale = 1.0 if operation.attn_scale_value is None else operation.attn_scale_value
        if operation.scale:
            self.scale = m.load(operation.scale).reshape([1])
        scores = _grouped(self.q, self.k.swapaxes(2, 3)) * self.scale
        if operation.attn_mask:
            scores = scores + m.load(operation.attn_mask)
        self.kept, self._factor = _dropout(m, operation)
        self.masked = m.keep(m.apply("where", self._visible(m, operation), scores, -math.inf))

    def _visible(self, m: Algebra, operation: Attention) -> Value:
        dims, band = operation.score_dims, operation.band
        row, column = m.index(dims, 2), m.index(dims, 3)
        queries = dims[2] if self.queries is None else self.queries
        keys = dims[3] if self.keys is None else self.keys
        visible = (row < queries) & (column < keys)
        diagonal = row + keys - queries if band.bottom_right else row
        if band.left is not None:
            visible = visible & (column > diagonal - band.left)
        return visible if band.right is None else visible & (column <= diagonal + band.right)

    def dropped_out(self, value: Value) -> Value:
        return value if self.kept is None else value * self.kept * self._factor

    def weights(self, m: Algebra, logarithm: Value) -> Value:
        """A query that sees no key gives every key the weight 0."""
        return m.keep(m.apply("where", self.masked == -math.inf, 0.0, m.apply("exp", self.masked - logarithm)))


def forward(m: Algebra, operation: SdpaAttributes) -> None:
    scores, rows = _Scores(m, operation), [*operation.q.dims[:3], 1]
    largest = m.keep(m.reduce("maximum", scores.masked, rows))
    shift = m.apply("where", largest == -math.inf, 0.0, largest)
    logarithm = m.keep(shift + m.apply("log", m.reduce("sum", m.apply("exp", scores.masked - shift), rows)))
    m.store(operation.o, _grouped(scores.dropped_out(scores.weights(m, logarithm)), scores.v), scores.queries)
    if operation.rng_dump:
        m.store(operation.rng_dump, 1.0 if scores.kept is None else scores.kept)
    if operation.stats:
        m.store(operation.stats, logarithm, scores.queries)


def backward(m: Algebra, operation: SdpaBackwardAttributes) -> None:
    scores = _Scores(m, operation)
    o, do, logarithm = (m.load(each, scores.queries) for each in (operation.o, operation.do, operation.stats))
    weights = scores.weights(m, logarithm)
    expected = m.keep(m.reduce("sum", do * o, operation.stats.dims))
    dscores = m.keep(weights * (scores.dropped_out(_grouped(do, scores.v.swapaxes(2, 3))) - expected))
    for tensor, by_head in (
        (operation.dv, scores.dropped_out(weights).swapaxes(2, 3) @ do),
        (operation.dk, dscores.swapaxes(2, 3) @ scores.q * scores.scale),
    ):
        batch, groups, *matrix = tensor.dims
        by_group = by_head.reshape([batch, groups, by_head.shape[1] // groups, *matrix])
        m.store(tensor, m.reduce("sum", by_group, [batch, groups, 1, *matrix]).reshape(tensor.dims), scores.keys)
    m.store(operation.dq, _grouped(dscores, scores.k) * scores.scale, scores.queries)
    if operation.dbias:
        dims = operation.dbias.dims
        m.store(operation.dbias, m.reduce("sum", dscores, [1] * (4 - len(dims)) + dims).reshape(dims))
