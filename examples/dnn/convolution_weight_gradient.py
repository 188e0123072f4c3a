"""Find the gradient of a convolution's filters."""

import numpy as np
from running import new_graph, patches, run

from hip import dnn

rng = np.random.default_rng(0)
loss, images = rng.random((2, 4, 16, 16), np.float32), rng.random((2, 8, 16, 16), np.float32)

graph = new_graph()
dy, x = dnn.Tensor.create(loss.shape, dnn.DataType.FLOAT), dnn.Tensor.create(images.shape, dnn.DataType.FLOAT)
dw = graph.conv_wgrad(dy, x, dnn.ConvWgradAttributes().set_padding([1, 1]).set_stride([1, 1]).set_dilation([1, 1]))
result = run(graph, {dy: loss, x: images}, dw.set_dim([4, 8, 3, 3]))

np.testing.assert_allclose(result, np.einsum("nchwrs,nkhw->kcrs", patches(images), loss), rtol=1e-4)
print("The filters' gradient agrees with NumPy.")
