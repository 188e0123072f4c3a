"""Each operation against PyTorch on a real GPU, at sizes for which cuDNN has engines."""

import importlib
import os
import subprocess
from pathlib import Path

import pytest

from hip import dnn
from hip.dnn import DataType, NormFwdPhase
from tests.dnn.harness import TOLERANCES, float_graph, pointwise

pytestmark = pytest.mark.gpu
TYPES = {"float32": DataType.FLOAT, "float16": DataType.HALF, "bfloat16": DataType.BFLOAT16}
ON_NVIDIA = os.environ["HIP_PYTHON_BACKEND"] == "nvidia"


class Rig:
    def __init__(self, handle, dtype):
        self.torch = pytest.importorskip("torch")
        self.torch.manual_seed(0)
        self.F, self.handle, self.dtype = self.torch.nn.functional, handle, dtype
        self.graph, self.pack, self.expected = float_graph(TYPES[dtype]), {}, {}

    def input(self, *dims, last=False, dtype=None, low=None):
        """A tensor, and its values as a float64 leaf for autograd."""
        values = self.torch.randn(dims, device="cuda") if low is None else self.torch.rand(dims, device="cuda") + low
        values = values.to(getattr(self.torch, dtype or self.dtype))
        values = values.movedim(1, -1).contiguous().movedim(-1, 1) if last else values
        self.pack[tensor := self.graph.tensor_like(values)] = values
        return tensor, values.double().requires_grad_()

    def expect(self, tensor, reference, dtype=None):
        tensor.set_output(True).set_dim(reference.shape).set_data_type(TYPES[dtype or self.dtype])
        self.expected[tensor] = reference.detach(), getattr(self.torch, dtype or self.dtype)

    def run(self, by_cudnn=None):
        """`by_cudnn` is how many steps cuDNN must take, with no kernel of ours."""
        torch, graph = self.torch, self.graph
        graph.build(self.handle).check()
        for tensor, (_, dtype) in self.expected.items():
            self.pack[tensor] = torch.empty_strided(tensor.get_dim(), tensor.get_stride(), dtype=dtype, device="cuda")
            self.pack[tensor].fill_(torch.nan)
        workspace = torch.full([graph.get_workspace_size()], 255, dtype=torch.uint8, device="cuda")
        graph.execute(self.handle, {key: each for key, each in self.pack.items() if key.has_uid()}, workspace).check()
        print(*(steps := graph.get_plan_steps() if ON_NVIDIA else []), sep="\n")
        for tensor, (reference, _) in self.expected.items():
            tolerance = TOLERANCES[TYPES[self.dtype]] * float(reference.abs().max())
            torch.testing.assert_close(self.pack[tensor].double(), reference, rtol=0, atol=tolerance)
        if ON_NVIDIA and by_cudnn:
            assert [step.partition(":")[0] for step in steps] == ["cuDNN"] * by_cudnn, steps


@pytest.fixture(params=TYPES)
def rig(request, handle):
    return Rig(handle, request.param)


def sliding(class_, rank, padding=1, stride=1):
    return class_().set_padding([padding] * rank).set_stride([stride] * rank).set_dilation([1] * rank)


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize(("rank", "groups", "stride"), [(2, 1, 1), (2, 4, 2), (3, 1, 2)])
def test_convolutions(rig, rank, groups, stride, last):
    (x, xs), (w, ws) = rig.input(4, 32, *[14] * rank, last=last), rig.input(64, 32 // groups, *[3] * rank, last=last)
    ys = getattr(rig.F, f"conv{rank}d")(xs, ws, None, stride, 1, 1, groups)
    dy, dys = rig.input(*ys.shape, last=last)
    ys.backward(dys)
    rig.expect(rig.graph.conv_fprop(x, w, sliding(dnn.ConvFpropAttributes, rank, 1, stride)), ys)
    rig.expect(rig.graph.conv_dgrad(dy, w, sliding(dnn.ConvDgradAttributes, rank, 1, stride)), xs.grad)
    rig.expect(rig.graph.conv_wgrad(dy, x, sliding(dnn.ConvWgradAttributes, rank, 1, stride)), ws.grad)
    rig.run(by_cudnn=3)


@pytest.mark.parametrize("last", [False, True])
def test_convolution_bias_relu(rig, last):
    (x, xs), (w, ws), (bias, biases) = (
        rig.input(*d, last=last) for d in ([4, 32, 16, 16], [64, 32, 3, 3], [1, 64, 1, 1])
    )
    y = pointwise(rig.graph, "ADD", rig.graph.conv_fprop(x, w, sliding(dnn.ConvFpropAttributes, 2)), bias)
    rig.expect(pointwise(rig.graph, "RELU_FWD", y), (rig.F.conv2d(xs, ws, padding=1) + biases).relu())
    rig.run(by_cudnn=last and rig.dtype != "float32" and 1)


def test_matmul_bias_gelu(rig):
    (a, first), (b, second), (bias, biases) = rig.input(4, 128, 256), rig.input(4, 256, 64), rig.input(64)
    product = rig.graph.matmul(a, b, dnn.MatmulAttributes())
    rig.expect(
        pointwise(rig.graph, "GELU_FWD", pointwise(rig.graph, "ADD", product, bias)),
        rig.F.gelu(first @ second + biases),
    )
    rig.run(by_cudnn=rig.dtype != "float32" and 1)


def test_activations(handle):
    rig = Rig(handle, "float16")
    (x, xs), (dy, dys), F = rig.input(8, 32, 64), rig.input(8, 32, 64), rig.F
    functions = {"ELU": F.elu, "GELU": F.gelu, "RELU": F.relu, "SIGMOID": F.sigmoid, "SOFTPLUS": F.softplus}
    functions |= {"SWISH": F.silu, "TANH": F.tanh, "GELU_APPROX_TANH": lambda x: F.gelu(x, approximate="tanh")}
    for name, function in functions.items():
        rig.expect(pointwise(rig.graph, f"{name}_FWD", x), function(xs))
        rig.expect(pointwise(rig.graph, f"{name}_BWD", dy, x), rig.torch.autograd.grad(function(xs), xs, dys)[0])
    rig.run()


def test_reductions(rig):
    x, xs = rig.input(8, 64, 256)
    references = {
        "ADD": xs.sum,
        "AVG": xs.mean,
        "MAX": xs.amax,
        "MIN": xs.amin,
        "AMAX": xs.abs().amax,
        "NORM2": xs.norm,
    }
    for mode, function in references.items():
        y = rig.graph.reduction(x, dnn.ReductionAttributes().set_mode(dnn.ReductionMode[mode]))
        rig.expect(y, function(dim=2, keepdim=True), "float32")
    rig.run()


@pytest.mark.parametrize("last", [False, True])
def test_pooling(rig, last):
    x, xs = rig.input(4, 32, 17, 17, last=last)
    for mode, reference in {
        "MAXPOOL": rig.F.max_pool2d(xs, 3, 2, 1),
        "AVGPOOL_INCLUDE_PADDING": rig.F.avg_pool2d(xs, 3, 2, 1),
        "AVGPOOL_EXCLUDE_PADDING": rig.F.avg_pool2d(xs, 3, 2, 1, count_include_pad=False),
    }.items():
        attributes = dnn.ResampleFwdAttributes().set_resample_mode(dnn.ResampleMode[mode]).set_window([3, 3])
        attributes.set_stride([2, 2]).set_pre_padding([1, 1]).set_post_padding([1, 1])
        rig.expect(rig.graph.resample_fwd(x, attributes.set_padding_mode(dnn.PaddingMode.NEG_INF_PAD)), reference)
    rig.run()


def expect_norm(rig, y, ys, dys, gradients, leaves):
    rig.expect(y, ys)
    for tensor, reference in zip(gradients, rig.torch.autograd.grad(ys, leaves, dys), strict=False):
        rig.expect(tensor, reference, None if tensor is gradients[0] else "float32")


@pytest.mark.parametrize("last", [False, True])
def test_batchnorm(rig, last):
    (x, xs), (dy, dys) = rig.input(8, 32, 14, 14, last=last), rig.input(8, 32, 14, 14, last=last)
    tensors, leaves = zip(*(rig.input(1, 32, 1, 1, dtype="float32", low=0.5) for _ in range(4)), strict=True)
    (scale, bias, mean, variance), flat = tensors, [each.flatten() for each in leaves]
    running, epsilon = [each.detach().clone() for each in flat[2:]], dnn.Tensor().set_value(1e-5)
    attributes = dnn.BatchnormInferenceAttributesVarianceExt()
    inferred = rig.graph.batchnorm_inference_variance_ext(x, mean, variance, scale, bias, epsilon, attributes)
    rig.expect(inferred, rig.F.batch_norm(xs, *running, *flat[:2]))
    attributes = dnn.BatchnormAttributes().set_previous_running_stats(mean, variance, dnn.Tensor().set_value(0.1))
    y, *statistics = rig.graph.batchnorm(x, scale, bias, attributes.set_epsilon(epsilon))
    saved = dnn.BatchnormBackwardAttributes().set_saved_mean_and_inv_variance(*statistics[:2])
    ys = rig.F.batch_norm(xs, *running, *flat[:2], training=True)
    expect_norm(rig, y, ys, dys, rig.graph.batchnorm_backward(dy, x, scale, saved), [xs, *leaves[:2]])
    for tensor, reference in zip(statistics[2:], running, strict=True):
        rig.expect(tensor, reference.reshape(1, 32, 1, 1), "float32")
    rig.run()


@pytest.mark.parametrize("family", ["layer", "rms"])
def test_layer_and_rms_norms(rig, family):
    (x, xs), (dy, dys), graph = rig.input(4, 64, 768), rig.input(4, 64, 768), rig.graph
    (scale, scales), (bias, biases) = rig.input(768, dtype="float32"), rig.input(768, dtype="float32")
    attributes = (dnn.LayernormAttributes if family == "layer" else dnn.RMSNormAttributes)()
    attributes.set_epsilon(dnn.Tensor().set_value(1e-5)).set_forward_phase(NormFwdPhase.TRAINING)
    if family == "layer":
        y, *saved = graph.layernorm(x, scale, bias, attributes)
        gradients = graph.layernorm_backward(
            dy, x, scale, dnn.LayernormBackwardAttributes().set_saved_mean_and_inv_variance(*saved)
        )
        expect_norm(rig, y, rig.F.layer_norm(xs, [768], scales, biases), dys, gradients, [xs, scales, biases])
    else:
        y, inverse = graph.rmsnorm(x, scale, attributes)
        gradients = graph.rmsnorm_backward(dy, x, scale, inverse, dnn.RMSNormBackwardAttributes())
        expect_norm(rig, y, rig.F.rms_norm(xs, [768], scales, 1e-5), dys, gradients, [xs, scales])
    rig.run(by_cudnn=2)


@pytest.mark.parametrize(("causal", "key_heads", "length", "features"), [(False, 8, 256, 64), (True, 2, 200, 128)])
def test_attention(rig, causal, key_heads, length, features):
    (q, qs), (k, ks), (v, vs), (do, dos) = (
        rig.input(2, heads, length, features) for heads in (8, key_heads, key_heads, 8)
    )
    forward, backward = (
        each.set_attn_scale(features**-0.5).set_causal_mask(causal)
        for each in (dnn.SdpaAttributes(), dnn.SdpaBackwardAttributes())
    )
    o, stats = rig.graph.sdpa(q, k, v, forward.set_generate_stats(True))
    reference = rig.F.scaled_dot_product_attention(qs, ks, vs, is_causal=causal, enable_gqa=True)
    rig.expect(o, reference)
    gradients = rig.torch.autograd.grad(reference, [qs, ks, vs], dos)
    for tensor, expected in zip(rig.graph.sdpa_backward(q, k, v, o, do, stats, backward), gradients, strict=True):
        rig.expect(tensor, expected)
    rig.run(by_cudnn=rig.dtype != "float32" and 2)


def test_cudnn_s_numbers_are_those_of_its_headers(tmp_path):
    if not ON_NVIDIA:
        pytest.skip("needs an NVIDIA GPU")
    from hip.backends.nvidia.hipdnn.numbers import NUMBERS

    wheels = [Path(each) for each in importlib.import_module("nvidia").__path__]
    folders = [
        *(f for each in wheels for f in each.glob("*/include")),
        Path(os.getenv("CUDA_HOME", "/usr/local/cuda"), "include"),
    ]
    checks = "".join(f'_Static_assert(CUDNN_{name} == {number}, "{name}");\n' for name, number in NUMBERS.items())
    (tmp_path / "check.c").write_text("#include <cudnn_graph.h>\n" + checks)
    done = subprocess.run(
        ["cc", "-w", "-fsyntax-only", *(f"-I{each}" for each in folders), tmp_path / "check.c"], capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
