import math

import numpy as np
import pytest
from scipy import special, stats

from hip import dnn
from hip.dnn import DataType
from tests.dnn.harness import DTYPES, KERNELS, Case, download, pointwise, upload, variants

ACTIVATIONS = {
    "ELU": lambda x, alpha=1: np.where(x > 0, x, alpha * (np.exp(x) - 1)),
    "GELU": lambda x: x * stats.norm.cdf(x),
    "GELU_APPROX_TANH": lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
    "RELU": lambda x, low=0, high=np.inf, slope=0: np.clip(x, low, high) + slope * np.minimum(x - low, 0),
    "SIGMOID": special.expit,
    "SOFTPLUS": lambda x, beta=1: np.logaddexp(0, beta * x) / beta,
    "SWISH": lambda x, beta=1: x * special.expit(beta * x),
    "TANH": np.tanh,
}
UNARY = {
    "ABS": np.abs, "CEIL": np.ceil, "ERF": np.vectorize(math.erf), "EXP": np.exp, "FLOOR": np.floor, "NEG": np.negative,
    "IDENTITY": np.copy, "SIN": np.sin, "TAN": np.tan, **{f"{name}_FWD": each for name, each in ACTIVATIONS.items()},
}  # fmt: skip
POSITIVE = {"LOG": np.log, "RECIPROCAL": np.reciprocal, "RSQRT": lambda x: x**-0.5, "SQRT": np.sqrt}
BINARY = {
    "ADD": np.add, "ADD_SQUARE": lambda a, b: a + b**2, "DIV": np.divide, "MAX": np.maximum, "MIN": np.minimum,
    "MUL": np.multiply, "SUB": np.subtract,
}  # fmt: skip
DISCRETE = {
    "CMP_EQ": np.equal, "CMP_GE": np.greater_equal, "CMP_GT": np.greater, "CMP_LE": np.less_equal, "CMP_LT": np.less,
    "CMP_NEQ": np.not_equal, "LOGICAL_AND": np.logical_and, "LOGICAL_OR": np.logical_or,
}  # fmt: skip
MODES = [mode.name for mode in dnn.PointwiseMode if mode.name != "NOT_SET"]


def slope(function, x):
    return (function(x + 1e-7) - function(x - 1e-7)) / 2e-7


class Operands:
    def __init__(self, case):
        self.case, self.dims = case, [*case.sizes((2, 3)), 8, *case.sizes((1, 4)), 8]
        self.real, self.positive = case.input(self.dims, -1.4, 1.4), case.input([1, 8, 1, 1], 0.5, 1)
        self.whole = case.given(case.random.integers(-1, 2, self.dims))
        self.other = case.given(case.random.integers(-1, 2, self.dims[-1:]))

    def add(self, mode):
        """Returns the result, and its reference."""
        graph, (x, xs), (p, ps), (n, ns), (m, ms) = self.case.graph, self.real, self.positive, self.whole, self.other
        if mode in UNARY:
            return pointwise(graph, mode, x), UNARY[mode](xs)
        if mode in POSITIVE:
            return pointwise(graph, mode, p), POSITIVE[mode](ps)
        if mode in BINARY:
            return pointwise(graph, mode, x, p), BINARY[mode](xs, ps)
        if mode in DISCRETE:
            return pointwise(graph, mode, n, m), DISCRETE[mode](ns, ms)
        if mode == "LOGICAL_NOT":
            return pointwise(graph, mode, n), np.logical_not(ns)
        if mode == "BINARY_SELECT":
            return pointwise(graph, mode, x, p, n), np.where(ns, xs, ps)
        if mode == "GEN_INDEX":
            attributes = dnn.PointwiseAttributes().set_mode(dnn.PointwiseMode.GEN_INDEX).set_axis(1)
            return graph.pointwise(x, attributes), np.indices(self.dims)[1]
        return pointwise(graph, mode, n, x), ns * slope(ACTIVATIONS[mode.removesuffix("_BWD")], xs)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("case", [("FLOAT", "packed"), ("HALF", "last"), ("BFLOAT16", "any")], indirect=True, ids=str)
def test_pointwise_mode(case, mode):
    case.expect(*Operands(case).add(mode))
    case.run()


def test_every_pointwise_mode_as_a_generated_kernel(handle):
    operands = Operands(case := Case(handle, "FLOAT", "any", KERNELS))
    for mode in MODES:
        case.expect(*operands.add(mode))
    case.run()


@pytest.mark.parametrize(
    ("family", "parameters"),
    [
        ("RELU", {"relu_lower_clip": -0.5, "relu_upper_clip": 0.75}),
        ("RELU", {"relu_lower_clip": 0, "relu_upper_clip": math.inf, "relu_lower_clip_slope": 0.25}),
        ("RELU", {"relu_lower_clip": 0.25, "relu_upper_clip": 0.75, "relu_lower_clip_slope": 0.5}),
        ("ELU", {"elu_alpha": 0.5}),
        ("SOFTPLUS", {"softplus_beta": 3}),
        ("SWISH", {"swish_beta": 2.5}),
    ],
)
@pytest.mark.parametrize("way", ["FWD", "BWD"])
def test_activation_parameters(case, family, parameters, way):
    (x, xs), (dy, dys) = case.input([2, 8, 4, 8]), case.input([2, 8, 4, 8])
    attributes = dnn.PointwiseAttributes().set_mode(dnn.PointwiseMode[f"{family}_{way}"])
    for name, value in parameters.items():
        getattr(attributes, f"set_{name}")(value)

    def function(x):
        return ACTIVATIONS[family](x, *parameters.values())

    if way == "FWD":
        case.expect(case.graph.pointwise(x, attributes), function(xs))
    else:
        case.expect(case.graph.pointwise(dy, x, attributes), dys * slope(function, xs))
    case.run()


@pytest.mark.parametrize("engine", ["", KERNELS])
def test_large_and_special_values(handle, engine):
    case = Case(handle, engine=engine)
    x, xs = case.given(np.resize([-200, 200, np.nan, -np.inf, 0, 1, -1, 30], [2, 8, 8]))
    for mode in ("RELU_FWD", "SIGMOID_FWD", "SOFTPLUS_FWD", "TANH_FWD"):
        with np.errstate(invalid="ignore"):
            case.expect(pointwise(case.graph, mode, x), np.maximum(xs, 0) if mode == "RELU_FWD" else UNARY[mode](xs))
    case.run()


@pytest.mark.parametrize("engine", ["", KERNELS])
def test_sixteen_bit_types_round_as_numpy_does(handle, engine):
    case, pack = Case(handle, engine=engine), {}
    every = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    with np.errstate(invalid="ignore"):
        exact = every.astype(np.float32)
        values = np.concatenate(
            [exact, (exact[1:] + exact[:-1]) / 2, [65520, 65519, 1e-8, 3e-8, 1e30]], dtype=np.float32
        )
    x = case.given(values)[0]
    for data_type in (DataType.HALF, DataType.BFLOAT16):
        narrow = pointwise(case.graph, "IDENTITY", x).set_output(True).set_data_type(data_type)
        wide = pointwise(case.graph, "IDENTITY", narrow).set_output(True)
        pack |= {narrow: dnn.DeviceBuffer(2 * len(values)), wide: dnn.DeviceBuffer(4 * len(values))}
    case.graph.set_preferred_engine_id_ext(engine).build(handle).check()
    case.graph.execute(handle, case.pack | pack, dnn.DeviceBuffer(case.graph.get_workspace_size())).check()
    for data_type, buffer in zip((DataType.HALF, DataType.BFLOAT16), list(pack.values())[1::2], strict=True):
        with np.errstate(all="ignore"):
            np.testing.assert_array_equal(download(buffer), values.astype(DTYPES[data_type]).astype(np.float32))


@pytest.mark.parametrize("engine", ["", KERNELS])
def test_integer_and_boolean_tensors(handle, engine):
    case = Case(handle, "DOUBLE", engine=engine)
    a, values = case.given([[-300, -2, 0, 1, 2**30 + 1]], DataType.INT32)
    two = dnn.Graph.tensor_scalar(2, dnn.ScalarType.COMPILE_TIME_CONST)
    case.expect(pointwise(case.graph, "ADD", a, two), values + 2, DataType.INT32)
    case.expect(pointwise(case.graph, "IDENTITY", a), np.clip(values, -128, 127), DataType.INT8)
    case.expect(pointwise(case.graph, "IDENTITY", a), np.clip(values, 0, 255), DataType.UINT8)
    case.expect(mask := pointwise(case.graph, "CMP_LT", a, two), values < 2, DataType.BOOLEAN)
    case.expect(pointwise(case.graph, "BINARY_SELECT", a, two, mask), np.minimum(values, 2))
    case.run()


@variants()
@pytest.mark.parametrize(("left", "right"), [([], []), ([3], [3]), ([2, 1], [3]), ([], [2])])
def test_matmul(case, left, right):
    m, n, k = case.sizes((1, 9), (1, 9), (1, 20)) if case.layout == "any" else (16, 24, 32)
    (a, first), (b, second) = case.input([*left, m, k]), case.input([*right, k, n])
    case.expect(case.graph.matmul(a, b, dnn.MatmulAttributes()), np.einsum("...ik,...kj->...ij", first, second))
    case.run()


@variants()
def test_two_layers_with_a_result_that_is_also_read(case):
    graph, layout = case.graph, "any" if case.layout == "any" else "packed"
    (x, xs), (w, ws), (bias, biases) = (case.input(dims, layout=layout) for dims in ([2, 16, 8], [1, 8, 8], [8]))
    hidden = pointwise(graph, "TANH_FWD", pointwise(graph, "ADD", graph.matmul(x, w, dnn.MatmulAttributes()), bias))
    output = pointwise(graph, "ADD", graph.matmul(hidden, w, dnn.MatmulAttributes()), x)
    case.expect(hidden, np.tanh(xs @ ws + biases))
    case.expect(output, np.tanh(xs @ ws + biases) @ ws + xs)
    case.run()


REDUCTIONS = {
    "ADD": np.sum, "MUL": np.prod, "MIN": np.min, "MAX": np.max, "AVG": np.mean,
    "AMAX": lambda x, **where: np.max(np.abs(x), **where),
    "NORM1": lambda x, **where: np.sum(np.abs(x), **where),
    "NORM2": lambda x, **where: np.sum(x**2, **where) ** 0.5,
    "MUL_NO_ZEROS": lambda x, **where: np.prod(x, where=x != 0, **where),
}  # fmt: skip


def expect_reduction(case, mode, x, values, axes):
    reference = REDUCTIONS[mode](values, axis=axes, keepdims=True)
    y = case.graph.reduction(x, dnn.ReductionAttributes().set_mode(dnn.ReductionMode[mode])).set_dim(reference.shape)
    case.expect(y, reference, DataType.FLOAT)


@variants()
@pytest.mark.parametrize("axes", [(3,), (0, 2, 3), (0, 1, 2, 3)])
def test_every_reduction(case, axes):
    values = case.random.uniform(0.9, 1.1, [2, 8, 3, 8]) * case.random.choice([-1, 1, 1], [2, 8, 3, 8])
    values[1, 0, 0, 0] = 0
    x, values = case.given(values)
    for mode in REDUCTIONS:
        expect_reduction(case, mode, x, values, axes)
    case.run()


def test_a_long_reduction_is_split_among_threads(handle):
    case = Case(handle, engine=KERNELS)
    expect_reduction(case, "ADD", *case.input([3, 1001, 7], 0, 1), (1, 2))
    case.run()
    assert len(case.graph.get_plan_steps()) == 2


@pytest.mark.parametrize("engine", ["", KERNELS])
def test_scalars_in_each_state(handle, engine):
    case = Case(handle, engine=engine)
    graph, (x, xs), result = case.graph, case.input([2, 4, 8]), upload(np.zeros(64, np.float32))
    constant = graph.tensor_scalar(0.1, dnn.ScalarType.COMPILE_TIME_CONST)
    default = graph.tensor_scalar(3, dnn.ScalarType.RUNTIME_PARAM)
    required = dnn.Tensor.create([1], DataType.HALF).set_as_runtime_parameter()
    y = pointwise(graph, "SUB", pointwise(graph, "MUL", pointwise(graph, "ADD", x, constant), default), required)
    graph.set_preferred_engine_id_ext(engine)
    y.set_output(True)
    graph.build(handle).check()
    workspace, pack = dnn.DeviceBuffer(graph.get_workspace_size()), case.pack | {y: result}
    for given, factor, term in [({}, 3, 0.5), ({default: np.array([-2], np.int32)}, -2, 4)]:
        graph.execute(handle, pack | given | {required: np.array([term], np.float16)}, workspace).check()
        case.compare(download(result).reshape(xs.shape), (xs + 0.1) * factor - term)
    assert "no memory for tensor" in graph.execute(handle, pack, workspace).get_message()
