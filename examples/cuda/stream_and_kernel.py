"""A CUDA Python program as CUDA 13 has it: compile a kernel, then copy and launch on a stream."""

from typing import Any

import numpy as np
from cuda.bindings import driver, nvrtc

SOURCE = b"""
extern "C" __global__ void warp_sums(const int *values, int *sums) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x, sum = values[thread];
    for (int step = warpSize / 2; step; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
    if (thread % warpSize == 0) sums[thread / warpSize] = sum;
}"""


def checked(result: tuple[Any, ...]) -> Any:
    if result[0]:
        raise RuntimeError(result[0].name)
    return result[1] if len(result) == 2 else result[1:]


checked(driver.cuInit(0))
device = checked(driver.cuDeviceGet(0))
context = checked(driver.cuCtxCreate(None, 0, device))

major, minor = checked(driver.cuDeviceComputeCapability(device))
program = checked(nvrtc.nvrtcCreateProgram(SOURCE, b"sums.cu", 0, [], []))
checked(nvrtc.nvrtcCompileProgram(program, 1, [f"--gpu-architecture=sm_{major}{minor}".encode()]))
cubin = b" " * checked(nvrtc.nvrtcGetCUBINSize(program))
checked(nvrtc.nvrtcGetCUBIN(program, cubin))
module = checked(driver.cuModuleLoadData(cubin))
kernel = checked(driver.cuModuleGetFunction(module, b"warp_sums"))

values, sums = np.arange(256, dtype=np.int32), np.zeros(8, dtype=np.int32)
device_values, device_sums = checked(driver.cuMemAlloc(values.nbytes)), checked(driver.cuMemAlloc(sums.nbytes))
stream = checked(driver.cuStreamCreate(0))
checked(driver.cuMemcpyHtoDAsync(device_values, values, values.nbytes, stream))
arguments = ((device_values, device_sums), (None, None))
checked(driver.cuLaunchKernel(kernel, 2, 1, 1, 128, 1, 1, 0, stream, arguments, 0))
checked(driver.cuMemcpyDtoHAsync(sums, device_sums, sums.nbytes, stream))
checked(driver.cuStreamSynchronize(stream))

assert (sums == values.reshape(8, 32).sum(axis=1)).all()
print("The sums of 8 warps:", sums)

checked(driver.cuStreamDestroy(stream))
checked(driver.cuMemFree(device_values))
checked(driver.cuMemFree(device_sums))
checked(driver.cuModuleUnload(module))
checked(driver.cuCtxDestroy(context))
