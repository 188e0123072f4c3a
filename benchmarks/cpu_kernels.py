"""Kernels on the CPU back end, against NumPy and against Numba's CUDA simulator. Needs `pip install numba`.

Each time is the best of several, but the simulator's, which is one run. Exits with 1 if a ratio misses its target.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ.update(HIP_PYTHON_BACKEND="cpu", HIP_PYTHON_CPU_CACHE="off", NUMBA_ENABLE_CUDASIM="1")

import numpy as np
from numba import cuda

from hip import check, hip, hiprtc

THREADS = 256
SOURCE = """
extern "C" __global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

extern "C" __global__ void reduce(const float *x, float *sums) {
    __shared__ float partial[256];
    partial[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
        __syncthreads();
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}
"""


def simulated_reduce(x: Any, sums: Any) -> None:
    partial = cuda.shared.array(THREADS, np.float32)
    thread = cuda.threadIdx.x
    partial[thread] = x[cuda.blockIdx.x * cuda.blockDim.x + thread]
    cuda.syncthreads()
    step = cuda.blockDim.x // 2
    while step > 0:
        if thread < step:
            partial[thread] += partial[thread + step]
        cuda.syncthreads()
        step //= 2
    if thread == 0:
        sums[cuda.blockIdx.x] = partial[0]


def best(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def compile_module() -> Any:
    program = check(hiprtc.hiprtcCreateProgram(SOURCE, "benchmark.hip", 0, [], []))
    check(hiprtc.hiprtcCompileProgram(program, 0, []))
    return check(hip.hipModuleLoadData(check(hiprtc.hiprtcGetCode(program))))


def managed(values: Any) -> Any:
    memory: Any = check(hip.hipMallocManaged(values.nbytes, hip.hipMemAttachGlobal))
    array = np.frombuffer(memory, values.dtype)
    array[:] = values
    return array


def run(kernel: Any, count: int, *arguments: float) -> None:
    check(hip.hipModuleLaunchKernel(kernel, count // THREADS, 1, 1, THREADS, 1, 1, 0, None, None, arguments))
    check(hip.hipDeviceSynchronize())


def saxpy(kernel: Any, count: int = 2**24, repeats: int = 9) -> tuple[float, float]:
    """NumPy is timed in its fastest form, which allocates no temporary array."""
    x = (np.arange(count) % 1000).astype(np.float32)
    y, scratch = np.ones_like(x), np.empty_like(x)
    device_x, device_y = managed(x), managed(y)
    ours = best(lambda: run(kernel, count, count, 2.0, device_x.ctypes.data, device_y.ctypes.data), repeats)
    theirs = best(lambda: np.add(np.multiply(x, np.float32(2), out=scratch), y, out=y), repeats)
    assert np.array_equal(device_y, y)
    return ours, theirs


def reduction(kernel: Any, blocks: int = 16) -> tuple[float, float]:
    x = (np.arange(blocks * THREADS) % 1000).astype(np.float32)
    simulated = np.zeros(blocks, np.float32)
    device_x, sums = managed(x), managed(simulated)
    ours = best(lambda: run(kernel, x.size, device_x.ctypes.data, sums.ctypes.data), 9)
    theirs = best(lambda: cuda.jit(simulated_reduce)[blocks, THREADS](x, simulated), 1)
    assert np.array_equal(sums, x.reshape(blocks, THREADS).sum(1)) and np.array_equal(sums, simulated)
    return ours, theirs


def main() -> int:
    module = compile_module()
    print(f"cores: {check(hip.hipGetDeviceProperties(0)).multiProcessorCount}")
    print(f"compiling and loading both kernels: {best(compile_module, 3):.2f} s")
    ours, numpy = saxpy(check(hip.hipModuleGetFunction(module, "saxpy")))
    slower = ours / numpy
    print(f"saxpy: {ours * 1e3:.1f} ms, NumPy {numpy * 1e3:.1f} ms: {slower:.2f} times its time (target: 3 at most)")
    ours, simulator = reduction(check(hip.hipModuleGetFunction(module, "reduce")))
    faster = simulator / ours
    print(f"reduction: {ours * 1e3:.2f} ms, Numba {simulator:.2f} s: {faster:.0f} times faster (target: 100 at least)")
    return int(slower > 3 or faster < 100)


if __name__ == "__main__":
    sys.exit(main())
