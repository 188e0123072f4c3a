"""Operations whose tensors differ in layout or type. cuDNN accepts some of these and then gets them wrong."""

import numpy as np
import pytest

from hip import dnn
from hip.dnn import DataType
from tests.dnn.harness import Case, pointwise

FLOAT, HALF = DataType.FLOAT, DataType.HALF


@pytest.mark.parametrize("layouts", [("last", "last", "packed"), ("packed", "last", "packed")])
def test_a_pointwise_operation_between_layouts(case, layouts):
    (a, first), (b, second) = (case.input([2, 8, 4, 4], layout=each) for each in layouts[:2])
    case.expect(pointwise(case.graph, "ADD", a, b), first + second, layout=layouts[2])
    case.run()


@pytest.mark.parametrize(
    ("scale_type", "bias_type", "statistic_type"), [(FLOAT, HALF, FLOAT), (HALF, FLOAT, FLOAT), (HALF, HALF, HALF)]
)
def test_a_norm_whose_parameters_differ_in_type(handle, scale_type, bias_type, statistic_type):
    case = Case(handle, "HALF")
    (x, xs), (dy, dys) = case.input([16, 64, 1, 1]), case.input([16, 64, 1, 1])
    (scale, scales), (bias, biases) = (case.input([1, 64, 1, 1], data_type=each) for each in (scale_type, bias_type))
    forward = dnn.LayernormAttributes().set_forward_phase(dnn.NormFwdPhase.TRAINING)
    y, mean, inverse = case.graph.layernorm(x, scale, bias, forward.set_epsilon(dnn.Tensor().set_value(0.25)))
    backward = dnn.LayernormBackwardAttributes().set_saved_mean_and_inv_variance(mean, inverse)
    dx, dscale, dbias = case.graph.layernorm_backward(dy, x, scale, backward)
    dx.set_data_type(HALF)
    inverses = (xs.var(1, keepdims=True) + 0.25) ** -0.5
    unit = (xs - xs.mean(1, keepdims=True)) * inverses
    case.expect(y, unit * scales + biases)
    case.expect(mean, xs.mean(1, keepdims=True), statistic_type)
    case.expect(inverse, inverses, statistic_type)
    case.expect(dscale, np.sum(dys * unit, 0, keepdims=True), bias_type)
    case.expect(dbias, dys.sum(0, keepdims=True), scale_type)
    case.run()


def test_a_product_of_bytes_is_exact_in_int32(handle):
    case = Case(handle, "DOUBLE")
    (a, first), (b, second) = (case.input(dims, -128, 128, DataType.INT8) for dims in ([3, 4096], [4096, 2]))
    product = case.graph.matmul(a, b, dnn.MatmulAttributes().set_compute_data_type(DataType.INT32))
    case.expect(product, first @ second, DataType.INT32)
    case.run()
