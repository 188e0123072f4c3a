import numpy as np
import pytest
from scipy import special

from hip import dnn
from hip.dnn import DataType
from tests.dnn.harness import DTYPES, KERNELS, Case, download, gradient, upload

SCALE = 0.375
BOTTOM_RIGHT = dnn.DiagonalAlignment.BOTTOM_RIGHT
# The setters' arguments, and whether query i of n sees key j of m.
MASKS = {
    "none": ({}, lambda i, j, n, m: True),
    "causal": ({"causal_mask": True}, lambda i, j, n, m: j <= i),
    "bottom-right": ({"causal_mask_bottom_right": True}, lambda i, j, n, m: m - j >= n - i),
    "window": ({"diagonal_band_left_bound": 2, "diagonal_band_right_bound": 1}, lambda i, j, n, m: j - i in (-1, 0, 1)),
    "bottom-right window": (
        {"diagonal_band_left_bound": 2, "diagonal_band_right_bound": 0, "diagonal_alignment": BOTTOM_RIGHT},
        lambda i, j, n, m: (m - j) - (n - i) in (0, 1),
    ),
}
CASES = pytest.mark.parametrize(
    "case", [("FLOAT", "any"), ("HALF", "packed"), ("BFLOAT16", "packed")], indirect=True, ids=lambda each: each[0]
)


def visibility(mask, queries, keys, lengths):
    return np.array(
        [
            [[[i < n and j < m and MASKS[mask][1](i, j, n, m) for j in range(keys)] for i in range(queries)]]
            for n, m in lengths
        ]
    )


def scores(q, k, bias, visible):
    products = np.einsum("bhid,bhjd->bhij", q, np.repeat(k, q.shape[1] // k.shape[1], 1))
    return np.where(visible, products * SCALE + bias, -np.inf)


def attend(q, k, v, bias, visible):
    powers = np.exp(scores(q, k, bias, visible))
    weights = powers / np.maximum(powers.sum(3, keepdims=True), 1e-300)
    return np.einsum("bhij,bhjd->bhid", weights, np.repeat(v, q.shape[1] // v.shape[1], 1))


def both_attributes(mask, **more):
    made = dnn.SdpaAttributes().set_generate_stats(True), dnn.SdpaBackwardAttributes()
    for attributes in made:
        for name, value in {"attn_scale": SCALE, **MASKS[mask][0], **more}.items():
            getattr(attributes, f"set_{name}")(value)
    return made


def check(case, mask, heads=(2, 2, 2), queries=4, keys=6, lengths=None, bias_dims=None, with_dbias=False, **more):
    shapes = [[2, heads[0], queries, 8], [2, heads[1], keys, 8], [2, heads[2], keys, 8], [2, heads[0], queries, 8]]
    (q, qs), (k, ks), (v, vs), (do, dos) = map(case.input, shapes)
    biases = np.zeros(1)
    if bias_dims:
        more["bias"], biases = case.input(bias_dims)
    if lengths:
        for name, column in zip(("seq_len_q", "seq_len_kv"), np.transpose(lengths), strict=True):
            more[name] = case.given(column.reshape(2, 1, 1, 1), DataType.INT32)[0]
    forward, backward = both_attributes(mask, padding_mask=bool(lengths), **more)
    if with_dbias:
        backward.set_dbias(dnn.Tensor())
    lengths = lengths or [(queries, keys)] * 2
    visible = visibility(mask, queries, keys, lengths)
    live = [
        np.arange(size)[:, None] < np.reshape(each, (2, 1, 1, 1))
        for size, each in zip((queries, keys), np.transpose(lengths), strict=True)
    ]
    o, stats = case.graph.sdpa(q, k, v, forward)
    case.expect(o, attend(qs, ks, vs, biases, visible), where=live[0])
    with np.errstate(divide="ignore"):
        logarithms = special.logsumexp(scores(qs, ks, biases, visible), 3, keepdims=True)
    case.expect(stats, logarithms, DataType.FLOAT, where=visible.any(3, keepdims=True))
    gradients = [*case.graph.sdpa_backward(q, k, v, o, do, stats, backward), backward.get_dbias()]
    for which, (tensor, where) in enumerate(zip(gradients, [live[0], live[1], live[1], True], strict=True)):
        if tensor:
            reference = gradient(lambda *given: attend(*given, visible), [qs, ks, vs, biases], which, dos)
            case.expect(tensor, reference, where=where)
    case.run()


@CASES
@pytest.mark.parametrize("mask", MASKS)
def test_masks(case, mask):
    check(case, mask)


@CASES
@pytest.mark.parametrize("heads", [(4, 2, 2), (3, 1, 1), (4, 1, 2)])
def test_grouped_heads(case, heads):
    check(case, "causal", heads)


@CASES
@pytest.mark.parametrize("mask", ["none", "causal", "bottom-right", "bottom-right window"])
def test_padded_sequences(case, mask):
    check(case, mask, lengths=[(2, 5), (4, 3)])


@CASES
@pytest.mark.parametrize(("dims", "with_dbias"), [([2, 2, 4, 8], False), ([1, 2, 4, 8], True), ([8], True)])
def test_bias(case, dims, with_dbias):
    check(case, "none", keys=8, bias_dims=dims, with_dbias=with_dbias)


@CASES
@pytest.mark.parametrize(("queries", "keys", "mask"), [(1, 5, "none"), (5, 3, "bottom-right"), (5, 3, "causal")])
def test_unequal_lengths(case, queries, keys, mask):
    check(case, mask, queries=queries, keys=keys)


def test_everything_at_once_in_generated_kernels(handle):
    case = Case(handle, "FLOAT", "any", KERNELS)
    check(case, "bottom-right window", (4, 1, 2), lengths=[(2, 5), (4, 3)], bias_dims=[4, 1, 6], with_dbias=True)


@CASES
@pytest.mark.parametrize("by_value", [True, False])
def test_the_scale_as_a_tensor_and_by_default(case, by_value):
    (q, qs), (k, ks), (v, vs) = (case.input([1, 2, 4, 8]) for _ in range(3))
    scale = dnn.Tensor().set_value(SCALE) if by_value else case.given([[[[SCALE]]]], DataType.FLOAT)[0]
    case.expect(case.graph.sdpa(q, k, v, dnn.SdpaAttributes().set_attn_scale(scale))[0], attend(qs, ks, vs, 0, True))
    case.expect(case.graph.sdpa(q, k, v, dnn.SdpaAttributes())[0], attend(qs / SCALE, ks, vs, 0, True))
    case.run()


@pytest.mark.parametrize(
    "case", [("FLOAT", "packed"), ("HALF", "packed"), ("FLOAT", "packed", KERNELS)], indirect=True, ids=str
)
@pytest.mark.parametrize(("mask", "key_heads", "with_lengths"), [("none", 2, True), ("bottom-right", 1, False)])
def test_ragged_batches(case, mask, key_heads, with_lengths):
    """Sequences lie back to back, token by token, in buffers with no room for padding."""
    lengths, graph, buffers = [(3, 5), (1, 2), (4, 4)], case.graph, {}
    sides = np.transpose(lengths)
    offsets = [case.given(np.cumsum([0, *each]).reshape(4, 1, 1, 1), DataType.INT32)[0] for each in sides]

    def packed(values, side):
        return np.concatenate(
            [each[:, :length].swapaxes(0, 1) for each, length in zip(values, sides[side], strict=True)]
        )

    def ragged(tensor, values, side, data_type=case.data_type):
        _, heads, longest, features = values.shape
        tensor.set_dim(values.shape).set_stride([longest * heads * features, features, heads * features, 1])
        tensor.set_ragged_offset(offsets[side]).set_ragged_offset_multiplier(heads * features).set_output(True)
        buffers[tensor.set_data_type(data_type)] = upload(packed(values, side).astype(DTYPES[data_type]))
        return tensor

    shapes = [[3, 2, 4, 8], [3, key_heads, 5, 8], [3, key_heads, 5, 8], [3, 2, 4, 8]]
    *arrays, dos = (case.random.uniform(-1, 1, each).astype(DTYPES[case.data_type]).astype(float) for each in shapes)
    q, k, v, do = map(ragged, [dnn.Tensor() for _ in range(4)], [*arrays, dos], [0, 1, 1, 0])
    given = [case.given(each.reshape(3, 1, 1, 1), DataType.INT32)[0] for each in sides[: 2 * with_lengths]]
    forward, backward = both_attributes(
        mask, padding_mask=with_lengths, **dict(zip(("seq_len_q", "seq_len_kv"), given, strict=False))
    )
    o, stats = graph.sdpa(q, k, v, forward)
    visible = visibility(mask, 4, 5, lengths)
    expected = {o: (attend(*arrays, 0, visible), 0)}
    for which, tensor in enumerate(graph.sdpa_backward(q, k, v, o, do, stats, backward)):
        expected[tensor] = gradient(lambda *given: attend(*given, 0, visible), arrays, which, dos), min(which, 1)
    for tensor, (reference, side) in expected.items():
        ragged(tensor, np.full_like(reference, np.nan), side)
    ragged(stats, np.zeros([3, 2, 4, 1]), 0, DataType.FLOAT)
    case.pack |= buffers
    case.run()
    for tensor, (reference, side) in expected.items():
        case.compare(download(buffers[tensor], DTYPES[case.data_type]).astype(float), packed(reference, side).ravel())
