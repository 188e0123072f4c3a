"""A kernel's arguments are a tuple. Each is packed as the kernel declares it: arrays, numbers, and structs by value."""

import ctypes

import numpy as np
from common import compile_source, free, to_device, to_host

from hip import check, hip

SOURCE = """
struct Limits { float low, high; };

extern "C" __global__ void scale_and_clamp(float* values, long long n, double factor, Limits limits) {
    long long i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] = fminf(fmaxf(values[i] * factor, limits.low), limits.high);
}
"""


class Limits(ctypes.Structure):
    _fields_ = (("low", ctypes.c_float), ("high", ctypes.c_float))


values = np.linspace(-1, 1, 1000, dtype=np.float32)
on_device = to_device(values)
module = check(hip.hipModuleLoadData(compile_source(SOURCE)))
kernel = check(hip.hipModuleGetFunction(module, "scale_and_clamp"))

grid, block = ((len(values) + 127) // 128, 1, 1), (128, 1, 1)
arguments = on_device, len(values), 3.0, Limits(-1.0, 2.0)
check(
    hip.hipModuleLaunchKernel(kernel, *grid, *block, sharedMemBytes=0, stream=None, kernelParams=None, extra=arguments)
)

result = to_host(on_device, values)
np.testing.assert_allclose(result, np.clip(3 * values, -1, 2), rtol=1e-6)
print(f"The values now run from {result.min()} to {result.max()}.")

check(hip.hipModuleUnload(module))
free(on_device)
