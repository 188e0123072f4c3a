"""Times each call under whichever `hip` package this interpreter has, and prints the nanoseconds as JSON."""

from __future__ import annotations

import ctypes
import json
import sys
import timeit
from typing import Any

import numpy as np

from hip import hip, hipblas

LAUNCH = "hip.hipModuleLaunchKernel(kernel{0}, 1, 1, 1, 64, 1, 1, 0, stream, None, arguments{0})"
CALLS = {
    "hipDeviceSynchronize()": "hip.hipDeviceSynchronize()",
    "hipStreamSynchronize(s)": "hip.hipStreamSynchronize(stream)",
    "hipGetDevice()": "hip.hipGetDevice()",
    "hipMemcpyAsync from NumPy": "hip.hipMemcpyAsync(x, host, 4096, to_device, stream)",
    "hipblasSaxpy": "hipblas.hipblasSaxpy(blas, 1024, alpha, x, 1, y, 1)",
    "hipMalloc": "hip.hipMalloc(4096)",
    **{f"hipModuleLaunchKernel, {count} arguments": LAUNCH.format(count) for count in (4, 20, 40)},
}


def variables() -> dict[str, Any]:
    made: dict[str, Any] = {"hip": hip, "hipblas": hipblas, "host": np.zeros(1024, "f4"), "alpha": ctypes.c_float(2)}
    made |= {"x": hip.hipMalloc(4096)[1], "y": hip.hipMalloc(4096)[1], "stream": hip.hipStreamCreate()[1]}
    made |= {"blas": hipblas.hipblasCreate()[1], "to_device": hip.hipMemcpyKind.hipMemcpyHostToDevice}
    for count in (4, 20, 40):
        made[f"kernel{count}"] = kernel = hip.hipModuleGetFunction(None, b"kernel")[1]
        made[f"arguments{count}"] = (made["x"], made["y"], ctypes.c_float(2), ctypes.c_int(1024)) * (count // 4)
        if "hip._runtime.core" in sys.modules:
            # Ours checks each argument against the kernel's signature, which a real code object would give.
            from hip._services import signatures

            places = [(0, 8, "pointer"), (8, 8, "pointer"), (16, 4, "value"), (20, 4, "value")]
            signatures.known[int(kernel or 0)] = [
                (24 * i + at, size, kind) for i in range(count // 4) for at, size, kind in places
            ]
        eval(LAUNCH.format(count), made)
    return made


def fastest(statement: str, scope: dict[str, Any], seconds: float) -> float:
    """The minimum time per call over many short runs, since other load on the machine can only add time."""
    timer = timeit.Timer(statement, globals=scope)
    count = max(1, int(0.001 / min(timer.repeat(3, 20)) * 20))
    return min(timer.repeat(max(3, int(seconds * 1000)), count)) / count * 1e9


if __name__ == "__main__":
    scope = variables()
    print(json.dumps({name: fastest(call, scope, float(sys.argv[1])) for name, call in CALLS.items()}))
