"""Times CUDA Python's calls under the CUDA layer and under NVIDIA's cuda-bindings, in turns, and prints the ratios.

python -m benchmarks.cuda_layer [--quick]     NVIDIA's package and GPU are needed for the ratios
"""

from __future__ import annotations

import argparse
import ctypes
import json
import subprocess
import sys
import timeit
from typing import Any

KERNEL = b'extern "C" __global__ void k(float *y, float *x, float a, int n) { if (n) *y += a * *x; }'
CALLS = {
    "cudaGetDevice": "runtime.cudaGetDevice()",
    "cudaGetLastError": "runtime.cudaGetLastError()",
    "cudaDeviceGetAttribute": "runtime.cudaDeviceGetAttribute(warp_size, 0)",
    "cudaPointerGetAttributes": "runtime.cudaPointerGetAttributes(address)",
    "cudaStreamQuery": "runtime.cudaStreamQuery(stream)",
    "cudaMemcpyAsync of no bytes, from NumPy": "runtime.cudaMemcpyAsync(address, array, 0, to_device, stream)",
    "cuDeviceGet": "driver.cuDeviceGet(0)",
    "cuCtxGetCurrent": "driver.cuCtxGetCurrent()",
    "cuStreamSynchronize": "driver.cuStreamSynchronize(stream)",
    "cuEventRecord": "driver.cuEventRecord(event, stream)",
    "cuLaunchKernel, 4 arguments": "driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, 0)",
}


def _names() -> dict[str, Any]:
    import numpy as np
    from cuda.bindings import driver, nvrtc, runtime

    def made(result: tuple[Any, ...]) -> Any:
        if result[0]:
            sys.exit(f"a call returned {result[0].name}")
        return result[-1]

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
        "event": made(driver.cuEventCreate(2)),
        "warp_size": runtime.cudaDeviceAttr.cudaDevAttrWarpSize,
        "to_device": runtime.cudaMemcpyKind.cudaMemcpyHostToDevice,
    }


def measure(repeats: int) -> None:
    from cuda import bindings

    names, times = _names(), {}
    wait = "driver.cuStreamSynchronize(stream)"
    for label, call in CALLS.items():
        module, _, bare = call.partition(".")
        function = bare.partition("(")[0]
        names[function] = getattr(names[module], function)
        if status := eval(bare, names)[0]:
            sys.exit(f"{label} returned {status.name}")
        # Few enough that a stream's queue never fills.
        times[label] = min(timeit.repeat(bare, wait, number=200, repeat=repeats, globals=names)) / 200 * 1e9
    print(json.dumps({"version": bindings.__version__, "times": times}))


def _turn(repeats: int, *runner: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, *runner, "-m", "benchmarks.cuda_layer", "--measure", str(repeats)]
    return subprocess.run(command, capture_output=True, text=True)


def _best(turns: list[subprocess.CompletedProcess[str]], label: str) -> float:
    return float(min(json.loads(turn.stdout)["times"][label] for turn in turns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="only see that it runs")
    parser.add_argument("--measure", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure(options.measure)
    turns, repeats = (1, 1) if options.quick else (2, 150)
    pairs = [(_turn(repeats, "-m", "hip_python_as_cuda"), _turn(repeats)) for _ in range(turns)]
    ours, theirs = ([pair[side] for pair in pairs] for side in (0, 1))
    if failed := next((turn for turn in ours if turn.returncode), None):
        sys.exit(failed.stderr)
    if failed := next((turn for turn in theirs if turn.returncode), None):
        print(f"NVIDIA's cuda-bindings did not run: {failed.stderr.strip().rpartition(chr(10))[2]}")
        print(*(f"{label}: {_best(ours, label):.0f} ns" for label in CALLS), sep="\n")
        return None
    print(f"| Call | cuda-bindings {json.loads(theirs[0].stdout)['version']} | This layer | Ratio |\n|---|--:|--:|--:|")
    for label in CALLS:
        other, own = _best(theirs, label), _best(ours, label)
        print(f"| {label} | {other:.0f} ns | {own:.0f} ns | {other / own:.2f} |")
    return None


if __name__ == "__main__":
    main()
