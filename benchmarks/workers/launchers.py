"""A loop of launches of axpy in each package's usual form. The arguments' tuple is built anew for every launch.

Each peer's function returns the peer's name and its loop. It imports the peer itself, since any may be missing.
"""

from __future__ import annotations

import ctypes
import importlib
from typing import Any

import numpy as np

from benchmarks import kernels, workspace
from benchmarks.timing import Loop, python_loop
from benchmarks.workers import made
from hip import hip

WITH_TENSORS = f"{workspace.OURS}, with two PyTorch tensors"
# These peers need typed scalars. They are made once, which favours those peers.
TYPED = {"scale": np.float32(2), "length": np.int32(64)}


def through_hip(kernel: Any, stream: Any, x: Any, y: Any) -> Loop:
    names = {"hip": hip, "kernel": kernel, "stream": stream, "x": x, "y": y}
    return python_loop("hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, stream, (x, y, 2.0, 64), None)", names)


def through_bare_cython(launch: int, kernel: Any, stream: Any, x: Any, y: Any) -> Loop:
    """The floor for any binding that drops the GIL. It calls the same function as the loop in C."""
    bare = importlib.import_module("bare_launch")
    bare.use(launch)
    handles = {"kernel": kernel, "stream": stream, "x": x, "y": y}
    names = {"bare": bare} | {name: bare.Handle(int(each)) for name, each in handles.items()}
    return python_loop("bare.launch(kernel, 1, 1, 1, 64, 1, 1, 0, stream, (x, y, 2.0, 64), None)", names)


def pytorch(kernel: Any, stream: Any, x: Any, y: Any) -> tuple[str, Loop]:
    import torch

    return WITH_TENSORS, through_hip(kernel, stream, torch.from_dlpack(x), torch.from_dlpack(y))


def cuda_bindings(kernel: Any, stream: Any, x: Any, y: Any) -> tuple[str, Loop]:
    from cuda import bindings
    from cuda.bindings import driver

    names = {
        "driver": driver,
        "kernel": made(driver.cuModuleGetFunction(made(driver.cuModuleLoadData(kernels.code_object())), b"axpy")),
        "stream": driver.CUstream(int(stream)),
        "x": int(x),
        "y": int(y),
        "types": (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_float, ctypes.c_int),
    }
    call = "driver.cuLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, stream, ((x, y, 2.0, 64), types), 0)"
    return f"cuda-bindings {bindings.__version__}", python_loop(call, names)


def cuda_core(kernel: Any, stream: Any, x: Any, y: Any) -> tuple[str, Loop]:
    import cuda.core as core

    device = core.Device()
    device.set_current()
    names = {
        "core": core,
        "kernel": core.ObjectCode.from_cubin(kernels.code_object()).get_kernel("axpy"),
        "config": core.LaunchConfig(grid=1, block=64),
        "stream": device.create_stream(),
        "x": int(x),
        "y": int(y),
    }
    call = "core.launch(stream, config, kernel, x, y, scale, length)"
    return f"cuda.core {core.__version__}", python_loop(call, names | TYPED)


def cupy(kernel: Any, stream: Any, x: Any, y: Any) -> tuple[str, Loop]:
    import cupy

    names = {
        "kernel": cupy.RawKernel(kernels.AXPY, "axpy"),
        "stream": cupy.cuda.Stream(non_blocking=True).use(),
        "x": cupy.from_dlpack(x),
        "y": cupy.from_dlpack(y),
    }
    return f"CuPy {cupy.__version__}", python_loop("kernel((1,), (64,), (x, y, scale, length))", names | TYPED)


def triton(kernel: Any, stream: Any, x: Any, y: Any) -> tuple[str, Loop]:
    import torch
    import triton

    from benchmarks.workers import triton_kernel

    torch.cuda.set_stream(torch.cuda.Stream())
    names = {"kernel": triton_kernel.axpy, "x": torch.from_dlpack(x), "y": torch.from_dlpack(y)}
    return f"Triton {triton.__version__}", python_loop("kernel[(1,)](x, y, 2.0, 64, num_warps=2)", names)


PEERS = [pytorch, cuda_bindings, cuda_core, cupy, triton]
