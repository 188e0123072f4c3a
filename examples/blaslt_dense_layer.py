"""Compute a neural network's layer, relu(W x + b), for a batch of half-precision inputs in one call of hipBLASLt."""

import numpy as np
from common import free, to_device, to_host

from hip import check, hip, hipblas, hipblaslt

OUTPUTS, INPUTS, BATCH = 64, 128, 32
WORKSPACE_BYTES = 1 << 20
rng = np.random.default_rng(0)
weights = rng.uniform(-1, 1, (OUTPUTS, INPUTS)).astype(np.float16)
x = rng.uniform(-1, 1, (INPUTS, BATCH)).astype(np.float16)
bias = rng.uniform(-1, 1, (OUTPUTS, 1)).astype(np.float16)
y = np.zeros((OUTPUTS, BATCH), np.float16)

device_weights, device_x, device_bias, device_y = (to_device(each, order="F") for each in (weights, x, bias, y))
layout_weights, layout_x, layout_y = (
    check(hipblaslt.hipblasLtMatrixLayoutCreate(hip.HIP_R_16F, rows, columns, rows))
    for rows, columns in (weights.shape, x.shape, y.shape)
)

# The matrices are in half precision, but the sums are kept in single precision.
layer = check(hipblaslt.hipblasLtMatmulDescCreate(hipblas.HIPBLAS_COMPUTE_32F, hip.HIP_R_32F))
set_attribute = hipblaslt.hipblasLtMatmulDescSetAttribute
check(set_attribute(layer, hipblaslt.HIPBLASLT_MATMUL_DESC_EPILOGUE, hipblaslt.HIPBLASLT_EPILOGUE_RELU_BIAS, 4))
check(set_attribute(layer, hipblaslt.HIPBLASLT_MATMUL_DESC_BIAS_POINTER, device_bias, 8))

# The library picks among the algorithms that need no more workspace than the preference allows.
handle = check(hipblaslt.hipblasLtCreate())
workspace = check(hip.hipMalloc(WORKSPACE_BYTES))
preference = check(hipblaslt.hipblasLtMatmulPreferenceCreate())
workspace_limit = hipblaslt.HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES
check(hipblaslt.hipblasLtMatmulPreferenceSetAttribute(preference, workspace_limit, WORKSPACE_BYTES, 8))
layouts = layout_weights, layout_x, layout_y, layout_y
choices, found = check(hipblaslt.hipblasLtMatmulAlgoGetHeuristic(handle, layer, *layouts, preference, 1))
if not found:
    raise RuntimeError("hipBLASLt has no algorithm for this layer on this device")

# hipBLASLt computes D = relu(alpha A B + beta C + bias). Beta is 0, so y can stand for both C and D.
operands = 1.0, device_weights, layout_weights, device_x, layout_x, 0.0, device_y, layout_y, device_y, layout_y
check(hipblaslt.hipblasLtMatmul(handle, layer, *operands, choices[0].algo, workspace, WORKSPACE_BYTES, None))

y = to_host(device_y, y, order="F")
np.testing.assert_allclose(y, np.maximum(weights.astype(np.float64) @ x + bias, 0), rtol=2e-3, atol=1e-2)
print(f"The layer agrees with NumPy; {np.count_nonzero(y)} of its {y.size} outputs are active.")

for layout in (layout_weights, layout_x, layout_y):
    check(hipblaslt.hipblasLtMatrixLayoutDestroy(layout))
check(hipblaslt.hipblasLtMatmulPreferenceDestroy(preference))
check(hipblaslt.hipblasLtMatmulDescDestroy(layer))
check(hipblaslt.hipblasLtDestroy(handle))
free(device_weights, device_x, device_bias, device_y, workspace)
