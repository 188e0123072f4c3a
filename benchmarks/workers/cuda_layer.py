"""CUDA Python's calls, through whichever package has that name in this interpreter."""

from __future__ import annotations

import ctypes
import sys
from typing import Any

import numpy as np
from cuda import bindings
from cuda.bindings import driver, nvrtc, runtime

from benchmarks import timing, workspace
from benchmarks.workers import made

KERNEL = b'extern "C" __global__ void k(float *y, float *x, float a, int n) { if (n) *y += a * *x; }'
CALLS = {
    "`cudaGetDevice`": "runtime.cudaGetDevice()",
    "`cudaGetLastError`": "runtime.cudaGetLastError()",
    "`cudaDeviceGetAttribute`": "runtime.cudaDeviceGetAttribute(warp_size, 0)",
    "`cudaPointerGetAttributes`": "runtime.cudaPointerGetAttributes(address)",
    "`cudaStreamQuery`": "runtime.cudaStreamQuery(idle_stream)",
    "`cudaMemcpyAsync` of no bytes, from NumPy": "runtime.cudaMemcpyAsync(address, array, 0, to_device, stream)",
    "`cuDeviceGet`": "driver.cuDeviceGet(0)",
    "`cuCtxGetCurrent`": "driver.cuCtxGetCurrent()",
    "`cuStreamSynchronize`": "driver.cuStreamSynchronize(idle_stream)",
}
QUEUED_CALLS = {
    "`cuEventRecord`": "driver.cuEventRecord(event, stream)",
    "`cuLaunchKernel`, 4 arguments": "driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, 0)",
}


def variables() -> dict[str, Any]:
    made(runtime.cudaSetDevice(0))
    program = made(nvrtc.nvrtcCreateProgram(KERNEL, b"k.cu", 0, [], []))
    made(nvrtc.nvrtcCompileProgram(program, 0, []))
    code = bytearray(made(nvrtc.nvrtcGetPTXSize(program)))
    made(nvrtc.nvrtcGetPTX(program, code))
    address = made(driver.cuMemAlloc(16))
    return {
        "driver": driver,
        "runtime": runtime,
        "kernel": made(driver.cuModuleGetFunction(made(driver.cuModuleLoadData(code)), b"k")),
        "arguments": ((address, address, 2.0, 0), (None, None, ctypes.c_float, ctypes.c_int)),
        "address": int(address),
        "array": np.zeros(4, np.float32),
        "stream": made(driver.cuStreamCreate(1)),
        "idle_stream": made(driver.cuStreamCreate(1)),
        "event": made(driver.cuEventCreate(2)),
        "warp_size": runtime.cudaDeviceAttr.cudaDevAttrWarpSize,
        "to_device": runtime.cudaMemcpyKind.cudaMemcpyHostToDevice,
    }


def main() -> None:
    names = variables()
    loops = {row: timing.python_loop(call, names) for row, call in (CALLS | QUEUED_CALLS).items()}
    for row in QUEUED_CALLS:
        loops[row] = timing.from_empty_queue(loops[row], lambda: made(driver.cuStreamSynchronize(names["stream"])))
    contender = workspace.OURS if "hip_python_as_cuda" in sys.modules else f"cuda-bindings {bindings.__version__}"
    timing.serve({contender: loops})


if __name__ == "__main__":
    main()
