import json

import numpy as np
import pytest
from scipy import special

from hip_python_as_cuda import cudnn
from tests.dnn.program import Program
from tests.dnn.test_attention import attend, visibility
from tests.dnn.test_convolution import convolve
from tests.dnn.test_elementary import BINARY, POSITIVE, UNARY

FLOAT = cudnn.data_type.FLOAT


@pytest.mark.parametrize(
    ("enum", "members"),
    {
        "data_type": "FLOAT DOUBLE HALF INT8 INT32 INT8x4 UINT8 UINT8x4 INT8x32 BFLOAT16 INT64 BOOLEAN FP8_E4M3 "
        "FP8_E5M2 FAST_FLOAT_FOR_FP8 NOT_SET",
        "norm_forward_phase": "INFERENCE TRAINING NOT_SET",
        "heur_mode": "A B FALLBACK",
        "convolution_mode": "CONVOLUTION CROSS_CORRELATION",
        "reduction_mode": "ADD MUL MIN MAX AMAX AVG NORM1 NORM2 MUL_NO_ZEROS NOT_SET",
        "build_plan_policy": "HEURISTICS_CHOICE ALL",
        "numerical_note": "TENSOR_CORE DOWN_CONVERT_INPUTS REDUCED_PRECISION_REDUCTION FFT NONDETERMINISTIC WINOGRAD "
        "WINOGRAD_TILE_4x4 WINOGRAD_TILE_6x6 WINOGRAD_TILE_13x13 STRICT_NAN_PROP",
        "behavior_note": "RUNTIME_COMPILATION REQUIRES_FILTER_INT8x32_REORDER REQUIRES_BIAS_INT8x32_REORDER "
        "SUPPORTS_CUDA_GRAPH_NATIVE_API",
        "scalar_type": "RUNTIME_PARAM COMPILE_TIME_CONST",
    }.items(),
)
def test_enums(enum, members):
    assert len({getattr(cudnn, enum)[member] for member in members.split()}) == len(members.split())


def test_a_tensor_holds_every_data_type_and_prints_as_json():
    tensor = cudnn.tensor().set_name('a "name"').set_dim([2, 3]).set_stride([3, 1]).set_uid(4).set_output(False)
    assert all(tensor._set_data_type(each).get_data_type() is each for each in cudnn.data_type)
    (printed,) = json.loads(repr(tensor.set_data_type(np.dtype("int8"))))
    assert (
        printed.items()
        >= {"name": 'a "name"', "dim": [2, 3], "uid": 4, "is_virtual": True, "data_type": "INT8"}.items()
    )
    with pytest.raises(TypeError, match=r"set_data_type: .*complex64"):
        tensor.set_data_type(np.complex64)


def test_handles_are_integers():
    handle = cudnn.create_handle()
    cudnn.set_stream(handle=handle, stream=0)
    assert type(handle) is int and cudnn.get_stream(handle) == 0
    x, xs = (program := Program(handle=handle, kernel_cache=cudnn.create_kernel_cache())).input(2, 3)
    program.run({program.graph.neg(x): -xs})
    cudnn.destroy_handle(handle)
    with pytest.raises(RuntimeError, match="get_stream: handle"):
        cudnn.get_stream(handle)
    assert cudnn.backend_version() // 10000 == 9


def test_convolutions_take_both_forms_and_give_channels_last():
    graph = (program := Program()).graph
    (x, xs), (w, ws), (bias, biases), (dy, dys) = (
        program.input(*d) for d in [(1, 2, 4, 4), (3, 2, 1, 1), (1, 3, 1, 1), (1, 3, 4, 4)]
    )
    plain = {"padding": [0, 0], "stride": [1, 1], "dilation": [1, 1]}
    y = graph.relu(graph.bias(graph.conv_fprop(image=x, weight=w, **plain), bias=bias), upper_clip=1.5)
    program.run(
        {
            y: np.minimum(convolve(xs, ws, [0, 0], [0, 0], [1, 1], [1, 1]) + biases, 1.5),
            graph.conv_fprop(x, w, [1, 0], [0, 2], [2, 1], [1, 1]): convolve(xs, ws, [1, 0], [0, 2], [2, 1], [1, 1]),
            graph.conv_dgrad(loss=dy, filter=w, **plain): np.einsum("nkhw,kcrs->nchw", dys, ws),
            graph.conv_wgrad(x, dy, [0, 0], [1, 1], [1, 1]): np.einsum("nkhw,nchw->kc", dys, xs)[..., None, None],
            graph.resample(x, cudnn.resample_mode.MAXPOOL, [4, 4], [1, 1], [0, 0]): xs.max((2, 3), keepdims=True),
        }
    )
    assert y.get_stride() == [48, 1, 12, 3] and y.get_data_type() is FLOAT
    assert json.loads(repr(graph))["nodes"][0]["type"] == "ConvolutionFwdAttributes"


def test_pointwise_methods():
    graph = (program := Program()).graph
    (a, first), (b, second) = program.input(2, 3), program.input(2, 3)
    expected = {
        getattr(graph, mode.lower().removesuffix("_fwd"))(input=a): f(first) for mode, f in (UNARY | POSITIVE).items()
    }
    expected |= {getattr(graph, mode.lower())(a, b): f(first, second) for mode, f in BINARY.items()}
    expected[graph.binary_select(a, b, mask=graph.cmp_lt(input=a, comparison=b))] = np.minimum(first, second)
    expected[graph.leaky_relu(graph.neg(a), negative_slope=0.5)] = -first / 2
    expected[graph.swish(a, swish_beta=2, name="swish")] = first * special.expit(2 * first)
    expected[graph.tanh_backward(loss=a, input=b)] = first / np.cosh(second) ** 2
    expected[graph.gen_index(a, axis=1)] = np.indices((2, 3))[1]
    program.run(expected)
    with pytest.raises(TypeError, match="add: missing a required argument: 'b'"):
        graph.add(a)


def test_matmul_reduction_and_norms():
    graph, training = (program := Program()).graph, cudnn.norm_forward_phase.TRAINING
    (x, xs), (dy, dys), (scale, scales), (bias, biases) = (program.input(*d) for d in [(4, 4), (4, 4), (1, 4), (1, 4)])
    epsilon, epsilons = program.input(1, 1)
    expected = {
        graph.matmul(A=x, B=dy): xs @ dys,
        graph.reduction(x, mode=cudnn.reduction_mode.ADD): xs.sum(0, keepdims=True),
    }
    expected[graph.batchnorm_inference(x, bias, scale, scale, bias)] = (xs - biases) * scales**2 + biases
    batch = graph.batchnorm(x, scale, bias, None, None, epsilon, None)
    layer, rms = graph.layernorm(training, x, scale, bias, epsilon), graph.rmsnorm(training, x, scale, epsilon=epsilon)
    for forward, backward, unit, shift in [
        (
            batch,
            graph.batchnorm_backward(dy, x, scale, *batch[1:3]),
            (xs - xs.mean(0)) / np.sqrt(xs.var(0) + epsilons),
            biases,
        ),
        (
            layer,
            graph.layernorm_backward(dy, x, scale, *layer[1:]),
            ((xs.T - xs.mean(1)) / np.sqrt(xs.var(1) + epsilons)).T,
            biases,
        ),
        (
            rms,
            graph.rmsnorm_backward(dy, x, scale, rms[1], has_dbias=False),
            (xs.T / np.sqrt((xs**2).mean(1) + epsilons)).T,
            0,
        ),
    ]:
        expected |= {forward[0]: unit * scales + shift, backward[1]: (dys * unit).sum(0, keepdims=True)}
    program.run(expected)


def test_attention():
    graph, options = (program := Program()).graph, {"attn_scale": 0.375, "use_causal_mask": True}
    (q, qs), (k, ks), (v, vs), (do, dos) = (program.input(1, 2, 4, 8) for _ in range(4))
    o, stats = graph.sdpa(q=q, k=k, v=v, is_inference=False, dropout=None, **options)
    dv = graph.sdpa_backward(q=q, k=k, v=v, o=o, dO=do, stats=stats, **options)[2]
    visible = visibility("causal", 4, 4, [(4, 4)])
    weights = attend(qs, ks, np.broadcast_to(np.eye(4), (1, 2, 4, 4)), 0, visible)
    program.run({o: weights @ vs, dv: weights.swapaxes(2, 3) @ dos})
    with pytest.raises(cudnn.cudnnGraphNotSupportedError, match="score_mod"):
        graph.sdpa(q, k, v, score_mod=print)
    with pytest.raises(TypeError, match="use_casual_mask"):
        graph.sdpa(q, k, v, use_casual_mask=True)


def test_errors_have_cudnn_s_classes():
    def negation(data_type):
        graph = cudnn.pygraph(io_data_type=FLOAT, compute_data_type=FLOAT)
        graph.neg(graph.tensor(dim=[2], stride=[1], data_type=data_type, name="x", uid=1)).set_output(True).set_uid(2)
        return graph

    for data_type in (cudnn.data_type.INT8x4, cudnn.data_type.FP8_E4M3):
        with pytest.raises(cudnn.cudnnGraphNotSupportedError, match=data_type.name):
            negation(data_type).build()
    assert "FP8_E4M3" in cudnn.get_last_error_string()
    (restored := cudnn.pygraph()).deserialize(negation(FLOAT).serialize())
    workspace, result = np.empty(restored.get_workspace_size(), np.uint8), np.zeros(2, np.float32)
    with pytest.raises(ValueError, match="no memory for tensor 'x'"):
        restored.execute({2: result}, workspace)
    restored.execute({"x": np.float32([1, 2]), 2: result}, workspace)
    assert result.tolist() == [-1, -2]
