"""Keep hipBLAS to half of a device's compute units, which leaves the others free for more urgent work."""

import numpy as np
from common import free, to_device, to_host

from hip import check, hip, hipblas

units = check(hip.hipGetDeviceProperties(0)).multiProcessorCount
allowed = (units + 1) // 2
# One bit for each unit, in words of 32.
mask = [((1 << allowed) - 1) >> first & 0xFFFFFFFF for first in range(0, units, 32)]
stream = check(hip.hipExtStreamCreateWithCUMask(len(mask), mask))
handle = check(hipblas.hipblasCreate())
check(hipblas.hipblasSetStream(handle, stream))

x, y = np.random.default_rng(0).random((2, 100_000), np.float32)
device_x, device_y = to_device(x), to_device(y)
check(hipblas.hipblasSaxpy(handle, len(x), 0.5, device_x, 1, device_y, 1))
check(hip.hipStreamSynchronize(stream))

np.testing.assert_allclose(to_host(device_y, y), 0.5 * x + y, rtol=1e-6)
print(f"saxpy, on a stream with {allowed} of {units} compute units, agrees with NumPy.")

check(hipblas.hipblasDestroy(handle))
check(hip.hipStreamDestroy(stream))
free(device_x, device_y)
