"""Causal attention in half precision, with four query heads to each key head."""

import numpy as np
from running import new_graph, run

from hip import dnn

batch, heads, key_heads, length, features = 2, 8, 2, 64, 32
rng = np.random.default_rng(0)
arrays = [rng.standard_normal((batch, n, length, features)).astype(np.float16) for n in (heads, key_heads, key_heads)]

graph = new_graph(dnn.DataType.HALF)
q, k, v = (dnn.Tensor.create(array.shape, dnn.DataType.HALF) for array in arrays)
o, _ = graph.sdpa(q, k, v, dnn.SdpaAttributes().set_attn_scale(features**-0.5).set_causal_mask(True))
result = run(graph, dict(zip((q, k, v), arrays, strict=True)), o)

queries, keys, values = (np.repeat(array.astype(np.float64), heads // array.shape[1], axis=1) for array in arrays)
weights = np.tril(np.exp(queries @ keys.swapaxes(2, 3) * features**-0.5))
np.testing.assert_allclose(result, weights / weights.sum(3, keepdims=True) @ values, atol=5e-3)
print("Attention agrees with NumPy.")
