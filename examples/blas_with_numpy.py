"""Multiply NumPy matrices with hipBLAS, and measure the product there."""

import numpy as np
from common import free, to_device, to_host

from hip import check, hipblas

m, n, k = 60, 40, 50
rng = np.random.default_rng(0)
a, b, c = rng.random((m, k)), rng.random((k, n)), rng.random((m, n))
device_a, device_b, device_c = (to_device(matrix, order="F") for matrix in (a, b, c))

handle = check(hipblas.hipblasCreate())
as_it_is = hipblas.hipblasOperation_t.HIPBLAS_OP_N
check(hipblas.hipblasDgemm(handle, as_it_is, as_it_is, m, n, k, 2.0, device_a, m, device_b, k, -1.0, device_c, m))
norm = np.zeros(1)
check(hipblas.hipblasDnrm2(handle, m * n, device_c, 1, norm))

np.testing.assert_allclose(to_host(device_c, c, order="F"), 2 * a @ b - c)
np.testing.assert_allclose(norm, np.linalg.norm(2 * a @ b - c))
print(f"2 A B - C agrees with NumPy; its norm is {norm[0]:.3f}.")

check(hipblas.hipblasDestroy(handle))
free(device_a, device_b, device_c)
