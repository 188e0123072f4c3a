import itertools

import numpy as np
import pytest
from scipy import signal

from hip import dnn
from tests.dnn.harness import gradient, pointwise, variants


def convolve(x, w, pre, post, stride, dilation, flip=False):
    """By SciPy, one pair of channels at a time."""
    padded = np.pad(x, [(0, 0), (0, 0), *zip(pre, post, strict=True)])
    spread = np.zeros([*w.shape[:2], *((size - 1) * gap + 1 for size, gap in zip(w.shape[2:], dilation, strict=True))])
    spread[(..., *(slice(None, None, gap) for gap in dilation))] = w
    per_group, slide = w.shape[0] * w.shape[1] // x.shape[1], signal.convolve if flip else signal.correlate
    planes = [
        sum(
            slide(padded[:, k // per_group * w.shape[1] + c], spread[None, k, c], "valid", "direct")
            for c in range(w.shape[1])
        )
        for k in range(w.shape[0])
    ]
    return np.stack(planes, 1)[(..., *(slice(None, None, step) for step in stride))]


def configured(attributes, pre, post, stride, dilation, flip=False):
    attributes.set_pre_padding(pre).set_post_padding(post).set_stride(stride).set_dilation(dilation)
    return attributes.set_convolution_mode(dnn.ConvolutionMode.CONVOLUTION) if flip else attributes


def problem(case, rank, groups):
    batch, channels, filters = case.sizes((1, 2), (1, 2), (1, 2))
    pre, post, stride, dilation, size = (
        case.sizes(*[each] * rank) for each in [(0, 2), (0, 1), (1, 2), (1, 2), (1, 2)]
    )
    image = case.sizes(*[(3, 6 - rank)] * rank)
    settings = pre, post, stride, dilation, bool(case.random.integers(2))
    return [batch, channels * groups, *image], [filters * groups, channels, *size], settings


@variants()
@pytest.mark.parametrize(("rank", "groups"), [(1, 1), (2, 1), (2, 3), (3, 2)])
def test_convolution_and_its_gradients(case, rank, groups):
    x_dims, w_dims, settings = problem(case, rank, groups)
    (x, xs), (w, ws) = case.input(x_dims), case.input(w_dims)
    ys = convolve(xs, ws, *settings)
    dy, dys = case.input(ys.shape)
    case.expect(case.graph.conv_fprop(x, w, configured(dnn.ConvFpropAttributes(), *settings)), ys)
    dx = case.graph.conv_dgrad(dy, w, configured(dnn.ConvDgradAttributes(), *settings)).set_dim(x_dims)
    dw = case.graph.conv_wgrad(dy, x, configured(dnn.ConvWgradAttributes(), *settings)).set_dim(w_dims)
    for which, tensor in enumerate([dx, dw]):
        case.expect(tensor, gradient(lambda x, w: convolve(x, w, *settings), [xs, ws], which, dys))
    case.run()


@variants()
def test_convolution_bias_and_relu_through_virtual_tensors(case):
    settings = [1, 1], [1, 1], [1, 1], [1, 1]
    (x, xs), (w, ws), (bias, biases) = case.input([2, 8, 6, 5]), case.input([16, 8, 3, 3]), case.input([1, 16, 1, 1])
    y = case.graph.conv_fprop(x, w, configured(dnn.ConvFpropAttributes(), *settings))
    result = pointwise(case.graph, "RELU_FWD", pointwise(case.graph, "ADD", y, bias))
    case.expect(result, np.maximum(convolve(xs, ws, *settings) + biases, 0))
    case.run()


@pytest.mark.parametrize("channels", [1, 3])
def test_a_result_has_its_image_s_layout(case, channels):
    for layout, expected in [("packed", [60, 12, 4, 1]), ("last", [60, 1, 20, 5])]:
        x, w = case.input([2, channels, 3, 4], layout=layout)[0], case.input([5, channels, 1, 1])[0]
        graph = dnn.Graph().set_compute_data_type(dnn.DataType.FLOAT).set_intermediate_data_type(dnn.DataType.FLOAT)
        y = graph.conv_fprop(x, w, configured(dnn.ConvFpropAttributes(), [0, 0], [0, 0], [1, 1], [1, 1]))
        graph.validate().check()
        assert y.get_stride() == expected


def pool(x, mode, padding, window, stride, pre, post):
    """The result, and each maximum's place."""
    axes = list(zip(x.shape[2:], window, stride, pre, post, strict=True))
    y = np.zeros([*x.shape[:2], *((n + before + after - size) // step + 1 for n, size, step, before, after in axes)])
    index = np.zeros_like(y)
    for at in np.ndindex(y.shape):
        ranges = [
            range(p * step - before, p * step - before + size)
            for p, (_, size, step, before, _) in zip(at[2:], axes, strict=True)
        ]
        entries = []
        for place in itertools.product(*ranges):
            if all(0 <= p < n for p, n in zip(place, x.shape[2:], strict=True)):
                entries.append((x[at[:2] + place], np.ravel_multi_index(place, x.shape[2:])))
            elif mode == "AVGPOOL_INCLUDE_PADDING" or (mode, padding) == ("MAXPOOL", "ZERO_PAD"):
                entries.append((0, -1))
        best = max(entries, key=lambda entry: entry[0])
        y[at], index[at] = best if mode == "MAXPOOL" else (np.mean([value for value, _ in entries]), 0)
    return y, index


@variants()
@pytest.mark.parametrize(
    ("mode", "padding", "rank"),
    [
        ("MAXPOOL", "NEG_INF_PAD", 2),
        ("MAXPOOL", "ZERO_PAD", 3),
        ("AVGPOOL_EXCLUDE_PADDING", "ZERO_PAD", 2),
        ("AVGPOOL_INCLUDE_PADDING", "ZERO_PAD", 2),
    ],
)
def test_pooling_and_its_gradient(case, mode, padding, rank):
    settings = [case.sizes(*[each] * rank) for each in [(2, 3), (1, 2), (0, 1), (0, 1)]]
    dims = [1, 2, *case.sizes(*[(3, 6 - rank)] * rank)]
    # Distinct and away from 0, so that no maximum moves within a finite difference.
    x, xs = case.given((case.random.permutation(np.prod(dims)).reshape(dims) - np.prod(dims) * 3 // 4 + 0.5) / 8)
    ys, places = pool(xs, mode, padding, *settings)
    dy, dys = case.input(ys.shape)

    def attributes(class_):
        made = class_().set_resample_mode(dnn.ResampleMode[mode]).set_padding_mode(dnn.PaddingMode[padding])
        return (
            made.set_window(settings[0])
            .set_stride(settings[1])
            .set_pre_padding(settings[2])
            .set_post_padding(settings[3])
        )

    y = case.graph.resample_fwd(x, attributes(dnn.ResampleFwdAttributes))
    again, index = case.graph.resample(x, attributes(dnn.ResampleFwdAttributes).set_generate_index(mode == "MAXPOOL"))
    dx = case.graph.resample_bwd(dy, attributes(dnn.ResampleBwdAttributes), index).set_dim(dims)
    case.expect(y, ys)
    case.expect(pointwise(case.graph, "MUL", again, dy), ys * dys)
    case.expect(dx, gradient(lambda x: pool(x, mode, padding, *settings)[0], [xs], 0, dys))
    if index:
        case.expect(index, places, dnn.DataType.INT32)
    case.run()
