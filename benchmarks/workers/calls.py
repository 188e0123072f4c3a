"""Calls of the idle library, through whichever `hip` package this interpreter has. The argument names that package."""

from __future__ import annotations

import ctypes
import importlib
import sys
import timeit
from typing import Any

import numpy as np

from benchmarks import timing, workspace
from hip import hip, hipblas

LAUNCH = "hip.hipModuleLaunchKernel({}, 1, 1, 1, 64, 1, 1, 0, stream, None, {})"
SIMPLE_CALLS = {
    "`hipDeviceSynchronize()`": "hip.hipDeviceSynchronize()",
    "`hipStreamSynchronize(s)`": "hip.hipStreamSynchronize(stream)",
    "`hipGetDevice()`": "hip.hipGetDevice()",
    "`hipMemcpyAsync` from NumPy": "hip.hipMemcpyAsync(x, host, 4096, to_device, stream)",
}
CALLS = SIMPLE_CALLS | {
    "`hipblasSaxpy`": "hipblas.hipblasSaxpy(blas, 1024, alpha, x, 1, y, 1)",
    "`hipMalloc`": "hip.hipMalloc(4096)",
    "Launch, 4 arguments": LAUNCH.format("kernel4", "arguments4"),
    "Launch by address, 4 arguments": LAUNCH.format("address4", "arguments4"),
    "Launch, 20 arguments": LAUNCH.format("kernel20", "arguments20"),
    "Launch, 40 arguments": LAUNCH.format("kernel40", "arguments40"),
}


def variables() -> dict[str, Any]:
    names: dict[str, Any] = {"hip": hip, "hipblas": hipblas, "host": np.zeros(1024, "f4"), "alpha": ctypes.c_float(2)}
    names |= {"x": hip.hipMalloc(4096)[1], "y": hip.hipMalloc(4096)[1], "stream": hip.hipStreamCreate()[1]}
    names |= {"blas": hipblas.hipblasCreate()[1], "to_device": hip.hipMemcpyKind.hipMemcpyHostToDevice}
    module = hip.hipModuleLoadData(workspace.CODE_OBJECT.read_bytes())[1]
    for count, name in ((4, b"axpy"), (20, b"takes20"), (40, b"takes40")):
        names[f"kernel{count}"] = hip.hipModuleGetFunction(module, name)[1]
        names[f"arguments{count}"] = (names["x"], names["y"], ctypes.c_float(2), ctypes.c_int(1024)) * (count // 4)
    names["address4"] = int(names["kernel4"])
    return names


def require_signatures(names: dict[str, Any]) -> None:
    """The launches are to be timed with their checks, which need each kernel's signature."""
    for kernel in ("kernel4", "address4", "kernel20", "kernel40"):
        try:
            eval(LAUNCH.format(kernel, "(x,)"), names)
        except TypeError:
            continue
        sys.exit(f"{kernel} accepted too few arguments, so its signature is not known")


def bare_loops(names: dict[str, Any]) -> dict[str, timing.Loop]:
    bare = importlib.import_module("bare")
    names = names | {"hip": bare, "x": bare.Handle(), "stream": bare.Handle()}
    return {row: timing.python_loop(call, names) for row, call in SIMPLE_CALLS.items()}


def cimport_loops() -> dict[str, dict[str, timing.Loop]]:
    cimported = importlib.import_module("cimported")
    return {
        "cimport": {"Cython": lambda count: timeit.timeit(lambda: cimported.cimported(count), number=1)},
        "pointer": {"Cython": lambda count: timeit.timeit(lambda: cimported.through_pointer(count), number=1)},
    }


def main(contender: str) -> None:
    names = variables()
    loops = {contender: {row: timing.python_loop(call, names) for row, call in CALLS.items()}}
    if contender == workspace.OURS:
        require_signatures(names)
        loops |= {"Bare Cython": bare_loops(names)} | cimport_loops()
    timing.serve(loops)


if __name__ == "__main__":
    main(sys.argv[1])
