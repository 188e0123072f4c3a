import numpy as np
import pytest

from hip import dnn
from hip.dnn import DataType, NormFwdPhase
from tests.dnn.harness import gradient, variants

EPSILON = 1e-5


def scalar(value=EPSILON):
    return dnn.Tensor().set_value(value)


def inverse_deviation(x, axes):
    return (x.var(axes, keepdims=True) + EPSILON) ** -0.5


def normalise(x, scale, bias, axes):
    return (x - x.mean(axes, keepdims=True)) * inverse_deviation(x, axes) * scale + bias


def parameters(case, dims, count):
    return [case.input(dims, 0.5, 2, DataType.FLOAT) for _ in range(count)]


def expect_gradients(case, results, function, arguments, dys):
    for which, tensor in enumerate(results):
        if tensor:
            case.expect(tensor, gradient(function, arguments, which, dys), DataType.FLOAT if which else None)


@variants()
@pytest.mark.parametrize("dims", [[3, 8, 2, 3], [2, 3, 2, 2, 2], [5, 4]])
def test_batchnorm_training_and_its_gradients(case, dims):
    axes, per_channel = (0, *range(2, len(dims))), [1, dims[1]] + [1] * (len(dims) - 2)
    (x, xs), (dy, dys) = case.input(dims, -1, 3), case.input(dims)
    (scale, scales), (bias, biases), (mean, means), (variance, variances) = parameters(case, per_channel, 4)
    attributes = (
        dnn.BatchnormAttributes().set_epsilon(scalar()).set_previous_running_stats(mean, variance, scalar(0.25))
    )
    y, *statistics = case.graph.batchnorm(x, scale, bias, attributes)
    case.expect(y, normalise(xs, scales, biases, axes))
    expected = [xs.mean(axes, keepdims=True), inverse_deviation(xs, axes)]
    expected += [0.75 * means + 0.25 * expected[0], 0.75 * variances + 0.25 * xs.var(axes, ddof=1, keepdims=True)]
    for tensor, reference in zip(statistics, expected, strict=True):
        case.expect(tensor, reference, DataType.FLOAT)
    saved = dnn.BatchnormBackwardAttributes().set_saved_mean_and_inv_variance(*statistics[:2])
    for attributes in (saved, dnn.BatchnormBackwardAttributes()):
        results = case.graph.batchnorm_backward(dy, x, scale, attributes)
        expect_gradients(case, results, lambda *given: normalise(*given, axes), [xs, scales, biases], dys)
    case.run()


@variants()
def test_batchnorm_inference(case):
    x, xs = case.input([2, 8, 3, 4])
    (scale, scales), (bias, biases), (mean, means), (spread, spreads) = parameters(case, [1, 8, 1, 1], 4)
    y = case.graph.batchnorm_inference(x, mean, spread, scale, bias, dnn.BatchnormInferenceAttributes())
    case.expect(y, (xs - means) * spreads * scales + biases)
    attributes = dnn.BatchnormInferenceAttributesVarianceExt()
    y = case.graph.batchnorm_inference_variance_ext(x, mean, spread, scale, bias, scalar(0.5), attributes)
    case.expect(y, (xs - means) / np.sqrt(spreads + 0.5) * scales + biases)
    case.run()


SHAPES = pytest.mark.parametrize(
    ("dims", "scale_dims", "axes"),
    [([6, 16, 1, 1], [1, 16, 1, 1], (1, 2, 3)), ([2, 3, 8], [8], (2,)), ([2, 2, 3, 4], [1, 1, 3, 4], (2, 3))],
)


@variants()
@SHAPES
def test_layernorm_and_its_gradients(case, dims, scale_dims, axes):
    (x, xs), (dy, dys) = case.input(dims, -1, 3), case.input(dims)
    (scale, scales), (bias, biases) = parameters(case, scale_dims, 2)
    attributes = dnn.LayernormAttributes().set_epsilon(scalar())
    inferred, *absent = case.graph.layernorm(x, scale, bias, attributes.set_forward_phase(NormFwdPhase.INFERENCE))
    y, mean, inverse = case.graph.layernorm(x, scale, bias, attributes.set_forward_phase(NormFwdPhase.TRAINING))
    assert absent == [None, None]
    for tensor in (inferred, y):
        case.expect(tensor, normalise(xs, scales, biases, axes))
    case.expect(mean, xs.mean(axes, keepdims=True), DataType.FLOAT)
    case.expect(inverse, inverse_deviation(xs, axes), DataType.FLOAT)
    saved = dnn.LayernormBackwardAttributes().set_saved_mean_and_inv_variance(mean, inverse)
    for attributes in (saved, dnn.LayernormBackwardAttributes().set_epsilon(scalar())):
        results = case.graph.layernorm_backward(dy, x, scale, attributes)
        expect_gradients(case, results, lambda *given: normalise(*given, axes), [xs, scales, biases], dys)
    case.run()


@variants()
@SHAPES
def test_rmsnorm_and_its_gradients(case, dims, scale_dims, axes):
    def inverse_rms(x):
        return (np.mean(x**2, axes, keepdims=True) + EPSILON) ** -0.5

    def reference(x, scale, bias):
        return x * inverse_rms(x) * scale + bias

    (x, xs), (dy, dys) = case.input(dims, -1, 3), case.input(dims)
    (scale, scales), (bias, biases) = parameters(case, scale_dims, 2)
    attributes = dnn.RMSNormAttributes().set_epsilon(scalar()).set_forward_phase(NormFwdPhase.INFERENCE)
    case.expect(case.graph.rmsnorm(x, scale, attributes)[0], reference(xs, scales, 0))
    y, inverse = case.graph.rmsnorm(x, scale, attributes.set_bias(bias).set_forward_phase(NormFwdPhase.TRAINING))
    case.expect(y, reference(xs, scales, biases))
    case.expect(inverse, inverse_rms(xs), DataType.FLOAT)
    for with_bias in (True, False):
        attributes = dnn.RMSNormBackwardAttributes().set_compute_dbias(with_bias)
        results = case.graph.rmsnorm_backward(dy, x, scale, inverse, attributes)
        assert bool(results[2]) == with_bias
        expect_gradients(case, results, reference, [xs, scales, biases], dys)
    case.run()
