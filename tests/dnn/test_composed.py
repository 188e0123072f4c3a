"""cuDNN's operations that are composed from hipDNN's, against NumPy."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hip import check, hip
from hip_python_as_cuda import cudnn
from tests.dnn.harness import KERNELS, download, gradient, upload
from tests.dnn.program import Program

TRAINING, INFERENCE = cudnn.norm_forward_phase.TRAINING, cudnn.norm_forward_phase.INFERENCE
ENGINES = pytest.mark.parametrize("engine", ["", KERNELS])
SPECIAL = np.float32([-np.inf, -3, -2.5, -2, -1, -0.5, -0.0, 0, 0.5, 1, 2, 3, 10, np.inf, np.nan])
# The scale's dims, and the axes that are normalised, for x of dims (2, 3, 4, 2).
NORMS = [
    ("instancenorm", (1, 3, 1, 1), (2, 3)),
    ("adalayernorm", (2, 1, 4, 2), (2, 3)),
    ("adalayernorm", (1, 3, 4, 2), (1, 2, 3)),
]


def normalise(x, scale, bias, axes, epsilon):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + epsilon) * scale + bias


@pytest.mark.parametrize(
    ("name", "scale_dims", "axes", "engine"), [(*each, "") for each in NORMS] + [(*NORMS[0], KERNELS)]
)
def test_norms_and_their_gradients(name, scale_dims, axes, engine):
    graph = (program := Program(engine)).graph
    (x, xs), (dy, dys), (scale, scales), (bias, biases) = (
        program.input(*dims) for dims in [(2, 3, 4, 2), (2, 3, 4, 2), scale_dims, scale_dims]
    )
    y, mean, inverse = getattr(graph, name)(TRAINING, x, scale, bias, program.given(np.float32([[[[[0.125]]]]])))
    expected = {
        y: normalise(xs, scales, biases, axes, 0.125),
        mean: xs.mean(axes, keepdims=True),
        inverse: (xs.var(axes, keepdims=True) + 0.125) ** -0.5,
    }
    for which, tensor in enumerate(getattr(graph, f"{name}_backward")(dy, x, scale, mean, inverse)):
        expected[tensor] = gradient(lambda *given: normalise(*given, axes, 0.125), [xs, scales, biases], which, dys)
    program.run(expected, 1e-5)


def test_norms_without_statistics_or_a_bias():
    graph = (program := Program()).graph
    (x, xs), (dy, dys), (scale, scales), (row, rows) = (
        program.input(*dims) for dims in [(2, 3, 5), (2, 3, 5), (1, 3, 1), (2, 1, 5)]
    )
    epsilon = graph.tensor_scalar(0.25, cudnn.scalar_type.RUNTIME_PARAM)
    y, *statistics = graph.adalayernorm(INFERENCE, graph.neg(x), row, epsilon=epsilon)
    assert statistics == [None, None]
    dx = gradient(lambda x: normalise(x, scales, 0, 2, 1e-5), [xs], 0, dys)
    program.run({y: normalise(-xs, rows, 0, 2, 0.25), graph.instancenorm_backward(dy, x, scale)[0]: dx})


def test_genstats():
    x, xs = (program := Program()).input(2, 3, 4, 5)
    sums = [each.sum((0, 2, 3), keepdims=True) for each in (xs, xs**2)]
    program.run(dict(zip(program.graph.genstats(x), sums, strict=True)), 1e-6)


@ENGINES
def test_pow_mod_and_cos_at_special_values(engine):
    graph, left, right = (program := Program(engine)).graph, SPECIAL[:, None].copy(), SPECIAL[None, :].copy()
    x, y = program.given(left), program.given(right)
    with np.errstate(all="ignore"):
        expected = {
            graph.pow(x, y): np.power(left, right, dtype=float),
            graph.mod(x, y): np.fmod(left, right, dtype=float),
            graph.cos(x): np.cos(left, dtype=float),
        }
    program.run(expected, 1e-7)


def test_pow_and_cos_are_accurate_for_large_arguments():
    graph, values = (program := Program()).graph, np.float32([3, 1e6, 1e10])
    x = program.given(values)
    cube = graph.pow(x, graph.tensor_scalar(3, cudnn.scalar_type.COMPILE_TIME_CONST))
    program.run({cube: values.astype(float) ** 3, graph.cos(x): np.cos(values, dtype=float)}, 1e-7)


def rearranged(draw, graph, tensor, values):
    """One random operation on a tensor, and on its values."""
    kind = draw(st.sampled_from(["slice", "transpose", "reshape", "concatenate", "neg"]))
    if kind == "slice":
        slices = [
            draw(st.slices(dim).filter(lambda s, n=dim: (s.step or 1) > 0 and range(n)[s])) for dim in values.shape
        ]
        return graph.slice(tensor, slices), values[tuple(slices)]
    if kind == "transpose":
        order = draw(st.permutations(range(values.ndim)))
        return graph.transpose(tensor, order), values.transpose(order)
    if kind == "reshape":
        dims = draw(st.permutations([*values.shape[2:], int(np.prod(values.shape[:2])), 1]))
        return graph.reshape(tensor, reshape_mode=cudnn.reshape_mode.LOGICAL).set_dim(dims), values.reshape(dims)
    if kind == "concatenate":
        axis = draw(st.integers(0, values.ndim - 1))
        return graph.concatenate([tensor, graph.neg(tensor)], axis), np.concatenate([values, -values], axis)
    return graph.neg(tensor), -values


@settings(max_examples=40)
@given(st.data())
def test_chains_of_views(data):
    tensor, values = (program := Program()).input(3, 4, 5)
    expected = {}
    for _ in range(data.draw(st.integers(1, 4))):
        tensor, values = rearranged(data.draw, program.graph, tensor, values)
        if data.draw(st.booleans()):
            expected[tensor] = values
    program.run(expected | {tensor: values}, 0)


@ENGINES
def test_views_of_inputs_and_of_results(engine):
    graph = (program := Program(engine)).graph
    x, xs = program.input(2, 6, 4)
    left, right = graph.slice(x, [slice(None), slice(1, 4)]), graph.slice(x, [slice(2), slice(-3, None), slice(4)])
    product = graph.matmul(left, graph.transpose(right, [0, 2, 1]))
    flat = graph.reshape(product).set_dim([6, 3]).set_stride([3, 1])
    program.run({graph.relu(flat): (xs[:, 1:4] @ xs[:, 3:].swapaxes(1, 2)).reshape(6, 3)})
    assert len(graph.graph.get_plan_steps()) == 2 or engine == "", "a virtual view needs no copy"


def test_a_view_only_reshape_reads_memory_in_the_result_s_layout():
    x, xs = (program := Program()).input(2, 12)
    program.run({program.graph.reshape(x): xs.reshape(2, 4, 3).swapaxes(1, 2)}, 0)


def test_views_keep_their_input_s_type_and_every_bit():
    values = np.int32([[2**31 - 1, 2**24 + 1, -5]])
    graph = (program := Program()).graph
    (found,) = program.results({graph.transpose(program.given(values), [1, 0]): (3, 1)})
    assert found.dtype == np.int32 and (found == values.T).all()


def test_a_composed_graph_is_stored_and_runs_in_an_unaligned_workspace():
    graph, values = Program().graph, np.arange(6, dtype="f4").reshape(2, 3)
    x = graph.tensor([2, 3], [3, 1], uid=1)
    graph.transpose(graph.neg(x), [1, 0]).set_output(True).set_stride([2, 1]).set_uid(2)
    assert [node["type"] for node in json.loads(repr(graph))["nodes"]] == ["PointwiseAttributes", "Transpose"]
    (restored := cudnn.pygraph()).deserialize(graph.serialize())
    result, workspace = upload(values), check(hip.hipMalloc(restored.get_workspace_size() + 4))
    restored.execute({1: (source := upload(values)), 2: result}, workspace[4:])
    assert (download(result).reshape(3, 2) == -values.T).all() and (download(source) == values.ravel()).all()
    check(hip.hipFree(workspace))


@pytest.mark.parametrize(
    ("words", "make"),
    {
        "cannot be reshaped": lambda g, x: g.reshape(x).set_dim([5]),
        "call set_dim": lambda g, x: g.reshape(x),
        "reach beyond the memory": lambda g, x: g.reshape(x).set_dim([3, 2]).set_stride([4, 1]),
        "not an order of the axes": lambda g, x: g.transpose(x, [0, 0]),
        "steps must be positive": lambda g, x: g.slice(x, [slice(None, None, -1)]),
        "hold no element": lambda g, x: g.slice(x, [slice(2, 5)]),
        "3 slices for dims": lambda g, x: g.slice(x, [slice(1)] * 3),
        "differ in more than axis 0": lambda g, x: g.concatenate([x, g.transpose(x, [1, 0])], 0),
        "axis 2 is not": lambda g, x: g.concatenate([x, x], 2),
        "spatial axes": lambda g, x: g.instancenorm(INFERENCE, x, x, x, x)[0],
    }.items(),
)
def test_a_bad_operation_is_named(words, make):
    graph = Program().graph
    make(graph, graph.tensor([2, 3], [3, 1])).set_output(True)
    with pytest.raises((RuntimeError, ValueError), match=words):
        graph.build()


@pytest.mark.parametrize("activation", [0, 1])
def test_causal_convolution(activation):
    def convolve(x, weight, bias):
        y = np.stack(
            [[np.convolve(row, taps[::-1])[:5] for row, taps in zip(sample, weight, strict=True)] for sample in x]
        )
        y += bias[:, None]
        return y / (1 + np.exp(-y)) if activation else y

    random = np.random.default_rng(0)
    *inputs, dy = (random.normal(size=dims).astype("f4") for dims in [(2, 3, 5), (3, 4), (3,), (2, 3, 5)])
    given, y, gradients = [*map(upload, inputs)], upload(dy), [*map(upload, inputs)]
    cudnn.causal_conv1d_forward(0, *given, y, 2, 3, 5, 4, 0, activation)
    np.testing.assert_allclose(download(y), convolve(*inputs).ravel(), 1e-5, 1e-5)
    cudnn.causal_conv1d_backward(0, *given, seed := upload(dy), *gradients, 2, 3, 5, 4, 0, 0, activation)
    for which, found in enumerate(gradients):
        np.testing.assert_allclose(download(found), gradient(convolve, inputs, which, dy).ravel(), 1e-5, 1e-5)
    assert (download(seed) == dy.ravel()).all()
