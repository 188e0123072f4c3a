"""What the programs share. They know only CUDA Python, so NVIDIA's package must pass them too."""

import ctypes
import os
from functools import cache

import numpy as np
from cuda.bindings import driver, nvrtc, runtime

Result, Error, Kind = driver.CUresult, runtime.cudaError_t, runtime.cudaMemcpyKind
SAXPY = """
extern "C" __global__ void k(float *y, const float *x, float a, size_t n) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}"""


def ok(result):
    assert isinstance(result[0], Result | Error | nvrtc.nvrtcResult)
    assert result[0] == 0, result
    return result[1] if len(result) == 2 else result[1:]


def start():
    ok(driver.cuInit(0))
    ok(runtime.cudaSetDevice(0))
    runtime.cudaGetLastError()


def target(prefix="sm"):
    properties = ok(runtime.cudaGetDeviceProperties(0))
    return f"--gpu-architecture={prefix}_{properties.major}{properties.minor}".encode()


def fetched(program, what):
    data = b" " * ok(getattr(nvrtc, f"nvrtcGet{what}Size")(program))
    ok(getattr(nvrtc, f"nvrtcGet{what}")(program, data))
    return data


def program(source):
    return ok(nvrtc.nvrtcCreateProgram(source.encode(), b"test.cu", 0, [], []))


def compiled(made, *options):
    home = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    options = [target(), f"-I{home}/include".encode(), f"-I{home}/include/cccl".encode(), *options]
    (status,) = nvrtc.nvrtcCompileProgram(made, len(options), options)
    assert status == 0, fetched(made, "ProgramLog").decode()
    return made


@cache
def code(source, *options):
    return fetched(compiled(program(source), *options), "CUBIN")


def kernel(source, *options):
    return ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(code(source, *options))), b"k"))


def on_device(values):
    address = ok(driver.cuMemAlloc(values.nbytes))
    ok(driver.cuMemcpyHtoD(address, values, values.nbytes))
    ok(driver.cuCtxSynchronize())
    return address


def on_host(address, count, dtype=np.float32):
    values = np.empty(count, dtype)
    ok(runtime.cudaDeviceSynchronize())
    ok(driver.cuMemcpyDtoH(values, address, values.nbytes))
    return values.tolist()


def run(function, threads, count, dtype, blocks=1):
    """What a kernel leaves in its one argument, a zeroed array."""
    out = on_device(np.zeros(count, dtype))
    ok(driver.cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, 0, ((out,), (None,)), 0))
    return on_host(out, count, dtype)


class Saxpy:
    """Operands of SAXPY, and whether it has run a number of times."""

    types = (None, ctypes.c_void_p, ctypes.c_float, ctypes.c_size_t)

    def __init__(self):
        self.kernel, self.x, self.y = kernel(SAXPY), on_device(np.arange(8, dtype="f4")), on_device(np.ones(8, "f4"))
        self.arguments = ((self.y, int(self.x), 2.0, 8), self.types)

    def ran(self, times=1):
        return on_host(self.y, 8) == [1 + 2 * times * i for i in range(8)]
