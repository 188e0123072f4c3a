"""Seeded graphs on the best engine against generated kernels, which the other tests hold to independent references.

cuDNN accepts some layouts and broadcasts that it then computes wrongly. This is how those are found.
"""

import copy

import numpy as np
import pytest

from hip import dnn
from hip.dnn import DataType
from tests.dnn.harness import DTYPES, Case, download, pointwise, upload

pytestmark = pytest.mark.gpu
SIZES = [1, 2, 3, 8, 8, 16, 16, 24, 64]


class Maker:
    def __init__(self, handle, seed):
        self.random = np.random.default_rng(seed)
        self.case = Case(handle, self.pick("FLOAT", "HALF", "HALF", "BFLOAT16"), self.pick("packed", "last"), seed=seed)
        self.graph, self.results = self.case.graph, []

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def dims(self, rank):
        return [self.pick(*SIZES[: 9 if axis < 2 or rank < 4 else 6]) for axis in range(rank)]

    def input(self, dims, low=-1, data_type=None):
        layout = self.pick(*[self.case.layout] * 7, "packed", "last")
        return self.case.input(dims, low, 1, data_type, layout)[0]

    def activation(self, x, dims):
        mode = self.pick("ADD", "ADD", "MUL", "SUB", "MAX", "RELU_FWD", "TANH_FWD", "GELU_FWD", "SWISH_BWD", "scalar")
        if mode == "scalar":
            return pointwise(self.graph, "MUL", x, dnn.Tensor().set_value(0.5))
        if mode.endswith("FWD"):
            return pointwise(self.graph, mode, x)
        kept = self.pick(range(len(dims)), [1], [len(dims) - 1], self.random.integers(len(dims), size=2))
        other = self.input(
            [dim if axis in kept else 1 for axis, dim in enumerate(dims)], -1, self.pick(None, None, DataType.FLOAT)
        )
        return pointwise(self.graph, mode, *self.pick((x, other), (x, other), (other, x)))

    def operand(self, dims):
        x = self.input(dims)
        return self.activation(x, dims).set_data_type(self.case.data_type) if self.random.random() < 0.15 else x

    def pointwise(self):
        return self.activation(self.input(dims := self.dims(self.pick(1, 2, 3, 4, 5))), dims)

    def matmul(self):
        *batch, m, n = self.dims(self.pick(2, 3, 3, 4))
        k, batches = self.pick(*SIZES), [batch, batch, [1] * len(batch)]
        return self.graph.matmul(
            self.operand([*self.pick(*batches), m, k]), self.input([*self.pick(*batches), k, n]), dnn.MatmulAttributes()
        )

    def convolution(self):
        x = self.dims(self.pick(3, 4, 4, 4, 5))
        rank, groups = len(x) - 2, self.pick(1, 1, 1, x[1], np.gcd(x[1], 2))
        size, stride, dilation = self.pick(1, 3), self.pick(1, 1, 2), self.pick(1, 1, 2)
        pre = size // 2 * dilation
        post, w = pre + self.pick(0, 0, 1), [self.pick(1, 8, 16) * groups, x[1] // groups, *[size] * rank]
        y = [x[0], w[0], *((n + post - pre - 1) // stride + 1 for n in x[2:])]
        way = self.pick("Fprop", "Fprop", "Dgrad", "Wgrad")
        attributes = getattr(dnn, f"Conv{way}Attributes")().set_stride([stride] * rank).set_dilation([dilation] * rank)
        attributes.set_pre_padding([pre] * rank).set_post_padding([post] * rank)
        attributes.set_convolution_mode(dnn.ConvolutionMode[self.pick("CONVOLUTION", *["CROSS_CORRELATION"] * 4)])
        first, second, result = {"Fprop": (x, w, y), "Dgrad": (y, w, x), "Wgrad": (y, x, w)}[way]
        return getattr(self.graph, f"conv_{way.lower()}")(self.operand(first), self.input(second), attributes).set_dim(
            result
        )

    def pooling(self):
        rank, (size, padding) = self.pick(2, 2, 3), self.pick((1, 0), (2, 1), (3, 1))
        mode = dnn.ResampleMode[self.pick("MAXPOOL", "AVGPOOL_INCLUDE_PADDING", "AVGPOOL_EXCLUDE_PADDING")]
        attributes = dnn.ResampleFwdAttributes().set_resample_mode(mode).set_padding_mode(dnn.PaddingMode.NEG_INF_PAD)
        attributes.set_window([size] * rank).set_stride([self.pick(1, 2)] * rank)
        attributes.set_pre_padding([padding] * rank).set_post_padding([padding] * rank)
        return self.graph.resample_fwd(self.operand(self.dims(rank + 2)), attributes)

    def reduction(self):
        dims, mode = (
            self.dims(self.pick(2, 3, 4)),
            dnn.ReductionMode[self.pick("ADD", "MAX", "MIN", "AMAX", "AVG", "NORM1", "NORM2")],
        )
        y = self.graph.reduction(self.operand(dims), dnn.ReductionAttributes().set_mode(mode))
        return y.set_dim([self.pick(dim, 1) for dim in dims]).set_data_type(DataType.FLOAT)

    def norm(self):
        family, dims = self.pick("batch", "layer", "rms"), self.dims(self.pick(3, 4, 4, 5))
        dims[0], dims[-1], first = max(dims[0], 3), max(dims[-1], 8), self.random.integers(1, len(dims))
        kept = [1] if family == "batch" else range(first, len(dims))
        each, parameter_type = (
            [dim if axis in kept else 1 for axis, dim in enumerate(dims)],
            self.pick(DataType.FLOAT, DataType.FLOAT, None),
        )
        x, (scale, bias) = self.operand(dims), (self.input(each, 0.5, parameter_type) for _ in range(2))
        name = {"batch": "Batchnorm", "layer": "Layernorm", "rms": "RMSNorm"}[family]
        forward, backward = getattr(dnn, f"{name}Attributes")(), getattr(dnn, f"{name}BackwardAttributes")()
        if family != "batch":
            forward.set_forward_phase(dnn.NormFwdPhase.TRAINING)
        forward.set_epsilon(dnn.Tensor().set_value(0.01))
        y, *saved = getattr(self.graph, name.lower())(x, scale, *[bias][: family != "rms"], forward)
        if self.pick(True, False):
            return y
        self.results.append(y)
        arguments = (saved[0], backward) if family == "rms" else (backward.set_saved_mean_and_inv_variance(*saved[:2]),)
        dx, *others = getattr(self.graph, f"{name.lower()}_backward")(self.input(dims), x, scale, *arguments)
        self.results += [each.set_data_type(scale.get_data_type()) for each in others if each]
        return dx

    def attention(self):
        batch, groups, queries, keys = (
            self.pick(1, 3),
            self.pick(1, 2),
            self.pick(1, 7, 64, 130),
            self.pick(1, 9, 128, 200),
        )
        heads, features, values = groups * self.pick(1, 3), self.pick(8, 40, 64, 128), self.pick(None, None, 32)
        shapes = [
            (heads, queries, features),
            (groups, keys, features),
            (groups, keys, values or features),
            (heads, queries, values or features),
        ]
        q, k, v, do = (self.case.input([batch, *each], layout="packed")[0] for each in shapes)
        if self.pick(True, False):
            for tensor, (count, length, width) in zip((q, k, v, do), shapes, strict=True):
                tensor.set_stride([count * length * width, width, count * width, 1])
        made = dnn.SdpaAttributes().set_generate_stats(True), dnn.SdpaBackwardAttributes()
        left, right, alignment = self.pick(None, None, 5), self.pick(None, 0, 0, 3), self.pick(*dnn.DiagonalAlignment)
        bias = self.pick(None, None, None, [1, heads, queries, keys], [batch, 1, queries, keys])
        bias = bias and self.case.input(bias, layout="packed")[0]
        for each in made:
            each.set_attn_scale(0.25).set_diagonal_alignment(alignment).set_bias(bias)
            each.set_diagonal_band_left_bound(left).set_diagonal_band_right_bound(right)
        o, stats = self.graph.sdpa(q, k, v, made[0])
        self.results += self.graph.sdpa_backward(q, k, v, o.set_data_type(self.case.data_type), do, stats, made[1])
        return o

    def make(self, core):
        y = getattr(self, core)()
        for _ in range(self.pick(0, 1, 2, 3)):
            if self.random.random() < 0.15:
                self.results.append(y)
            # Validating a copy gives the dims without fixing this graph's types.
            twin, twin_y = copy.deepcopy((self.graph, y))
            twin.validate().check()
            y = self.activation(y, twin_y.get_dim())
        return [each.set_output(True) for each in (*self.results, y)]


def compare_engines(handle, core, seed):
    maker = Maker(handle, [seed, len(core)])
    graph, results = maker.graph, maker.make(core)
    graph.build(handle).check()
    print(*graph.get_plan_steps(), *map(repr, graph.get_tensors_by_uid().values()), sep="\n")
    found = []
    for index in range(2):
        graph.build_plan_at_index(index).check()
        pack = {key: each for key, each in maker.case.pack.items() if key.has_uid()}
        pack |= {each: upload(np.full(each.nbytes, 0xFF, np.uint8)) for each in results}
        graph.execute(handle, pack, upload(np.full(graph.get_workspace_size(), 0xFF, np.uint8))).check()
        found.append([download(pack[each], DTYPES[each.get_data_type()]).astype(float) for each in results])
    tolerance = {"FLOAT": 1e-4, "HALF": 1e-2, "BFLOAT16": 5e-2}[maker.case.data_type.name]
    for tensor, best, generated in zip(results, *found, strict=True):
        np.testing.assert_allclose(
            best, generated, 0, tolerance * max(np.abs(generated).max(), 0.5), False, repr(tensor)
        )


CORES = ["pointwise", "matmul", "convolution", "pooling", "reduction", "norm", "attention"]


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize("seed", range(12))
def test_the_engines_agree(handle, core, seed):
    compare_engines(handle, core, seed)


# One seed for each kind of graph that cuDNN 9.19 gets wrong.
TRAPS = {
    "convolution": [54, 117, 126, 159, 178, 300259, 300281, 300309],
    "matmul": [10191],
    "norm": [14, 45],
    "pooling": [34],
    "reduction": [17, 118],
}


@pytest.mark.parametrize(("core", "seed"), [(core, seed) for core, seeds in TRAPS.items() for seed in seeds])
def test_what_cudnn_gets_wrong_is_kept_from_it(handle, core, seed):
    compare_engines(handle, core, seed)
