"""Convolve a batch of images with 3 x 3 filters."""

import numpy as np
from running import new_graph, patches, run

from hip import dnn

rng = np.random.default_rng(0)
images, filters = rng.random((2, 8, 16, 16), np.float32), rng.random((4, 8, 3, 3), np.float32)

graph = new_graph()
x, w = dnn.Tensor.create(images.shape, dnn.DataType.FLOAT), dnn.Tensor.create(filters.shape, dnn.DataType.FLOAT)
y = graph.conv_fprop(x, w, dnn.ConvFpropAttributes().set_padding([1, 1]).set_stride([2, 2]).set_dilation([1, 1]))
result = run(graph, {x: images, w: filters}, y)

np.testing.assert_allclose(result, np.einsum("nchwrs,kcrs->nkhw", patches(images)[:, :, ::2, ::2], filters), rtol=1e-4)
print(f"The convolution, of dims {y.get_dim()}, agrees with NumPy.")
