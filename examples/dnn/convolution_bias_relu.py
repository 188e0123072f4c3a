"""Fuse a convolution, a bias and a ReLU, in half precision with the channels last."""

import numpy as np
from running import Array, new_graph, patches, run

from hip import dnn

rng = np.random.default_rng(0)
shapes = (2, 16, 16, 8), (16, 3, 3, 8), (1, 1, 1, 16)
images, filters, biases = (rng.uniform(-1, 1, shape).astype(np.float16) for shape in shapes)


def channels_last(array: Array) -> dnn.Tensor:
    """Dims are always in the order N, C, H, W. The strides give the layout."""
    view = array.transpose(0, 3, 1, 2)
    return dnn.Tensor().set_dim(view.shape).set_stride([stride // array.itemsize for stride in view.strides])


graph = new_graph(dnn.DataType.HALF)
x, w, bias = map(channels_last, (images, filters, biases))
# The two intermediate tensors stay virtual, so an engine need not store them.
convolved = graph.conv_fprop(
    x, w, dnn.ConvFpropAttributes().set_padding([1, 1]).set_stride([1, 1]).set_dilation([1, 1])
)
biased = graph.pointwise(convolved, bias, dnn.PointwiseAttributes().set_mode(dnn.PointwiseMode.ADD))
y = graph.pointwise(biased, dnn.PointwiseAttributes().set_mode(dnn.PointwiseMode.RELU_FWD))
result = run(graph, {x: images, w: filters, bias: biases}, y)

expected = np.einsum("nchwrs,krsc->nhwk", patches(images.transpose(0, 3, 1, 2)), filters) + biases
np.testing.assert_allclose(result.transpose(0, 2, 3, 1), np.maximum(expected, 0), atol=2e-2)
print("The fused layer agrees with NumPy.")
