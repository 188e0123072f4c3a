"""Carry a loss's gradient back through a convolution, to its images."""

import numpy as np
from running import new_graph, patches, run

from hip import dnn

rng = np.random.default_rng(0)
loss, filters = rng.random((2, 4, 16, 16), np.float32), rng.random((4, 8, 3, 3), np.float32)

graph = new_graph()
dy, w = dnn.Tensor.create(loss.shape, dnn.DataType.FLOAT), dnn.Tensor.create(filters.shape, dnn.DataType.FLOAT)
dx = graph.conv_dgrad(dy, w, dnn.ConvDgradAttributes().set_padding([1, 1]).set_stride([1, 1]).set_dilation([1, 1]))
dx.set_dim([2, 8, 16, 16])  # with a stride, several sizes of image would fit
result = run(graph, {dy: loss, w: filters}, dx)

np.testing.assert_allclose(result, np.einsum("nkhwrs,kcrs->nchw", patches(loss), filters[..., ::-1, ::-1]), rtol=1e-4)
print("The images' gradient agrees with NumPy.")
