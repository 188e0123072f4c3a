"""Launches, copies and matrix products on a device, from C and from Python.

The argument is "launches", or else "small" or "large" for copies and products of that size.
"""

from __future__ import annotations

import ctypes
import sys
import time
from typing import Any

import numpy as np

from benchmarks import kernels, timing, workspace
from benchmarks.workers import launchers
from benchmarks.workspace import OURS
from hip import check, chip, chipblas, hip, hipblas
from hip._loader import discovery, selection

LAUNCH = "Launch, 4 arguments"
SIZES = {"small": (2**16, 32), "large": (2**28, 4096)}  # The bytes of a copy, and the order of the matrices.
LENGTH = 64


def vendor_functions() -> tuple[list[int], int]:
    """The addresses of the vendor's launch, copy and GEMM functions, and its enum value for no transposition."""
    if selection.choice().name != "nvidia":
        found = [chip._library.address("hipModuleLaunchKernel"), chip._library.address("hipMemcpyHtoDAsync")]
        return [*found, chipblas._library.address("hipblasSgemm")], hipblas.HIPBLAS_OP_N
    driver, blas = (discovery.open_library([name], [discovery.SYSTEM]) for name in ("libcuda.so.1", "libcublas.so.13"))
    symbols = [(driver, "cuLaunchKernel"), (driver, "cuMemcpyHtoDAsync_v2"), (blas, "cublasSgemm_v2")]
    return [discovery.symbol_address(*each) or 0 for each in symbols], 0


def wait() -> None:
    check(hip.hipDeviceSynchronize())


def to_completion(loop: timing.Loop) -> timing.Loop:
    def completed(count: int) -> float:
        start = time.perf_counter()
        loop(count)
        wait()
        return time.perf_counter() - start

    return completed


def on_device(values: Any) -> Any:
    array = check(hip.hipMalloc(values.nbytes)).configure(shape=values.shape, typestr=values.dtype.str)
    check(hip.hipMemcpyHtoD(array, values, values.nbytes))
    wait()
    return array


def require_result(loop: timing.Loop, y: Any) -> None:
    """One launch must add 2 * x to y, where x is all ones."""
    wait()
    check(hip.hipMemset(y, 0, 4 * LENGTH))
    wait()
    loop(1)
    wait()
    result = np.empty(LENGTH, np.float32)
    check(hip.hipMemcpyDtoH(result, y, result.nbytes))
    np.testing.assert_array_equal(result, 2)


def launch_loops(library: ctypes.CDLL, stream: Any) -> dict[str, dict[str, timing.Loop]]:
    """All launch the same kernel on the same arrays, each in a non-blocking stream, from this thread."""
    (launch, _, _), _ = vendor_functions()
    kernel = check(hip.hipModuleGetFunction(check(hip.hipModuleLoadData(kernels.code_object())), "axpy"))
    x, y = (on_device(np.ones(LENGTH, np.float32)) for _ in range(2))
    loops = {"C": timing.c_loop(library.launches, launch, kernel, stream, x, y)}
    if selection.choice().name == "nvidia":
        # Most C programs call cuLaunchKernel. The back end calls this one, which is a little faster.
        other = ctypes.CDLL("libcuda.so.1").cuLaunchKernelEx
        loops["C, with `cuLaunchKernelEx`"] = timing.c_loop(library.configured_launches, other, kernel, stream, x, y)
    loops["Bare Cython"] = launchers.through_bare_cython(launch, kernel, stream, x, y)
    loops[OURS] = launchers.through_hip(kernel, stream, x, y)
    for loop in loops.values():
        require_result(loop, y)
    for peer in launchers.PEERS:
        try:
            name, loop = peer(kernel, stream, x, y)
            require_result(loop, y)
        except Exception as error:  # A peer that is missing, or that does not know this device, is left out.
            print(f"Left out {peer.__name__}: {error!r}", file=sys.stderr)
        else:
            loops[name] = loop
    return {name: {LAUNCH: timing.from_empty_queue(loop, wait)} for name, loop in loops.items()}


def bulk_loops(library: ctypes.CDLL, stream: Any, size: int, n: int) -> dict[str, dict[str, timing.Loop]]:
    """These are timed until the device has finished."""
    (_, copy, gemm), plain = vendor_functions()
    blas = check(hipblas.hipblasCreate())
    host, target = check(hip.hipHostMalloc(size, 0)), check(hip.hipMalloc(size))
    a, b, c = (on_device(np.random.default_rng(seed).random(n * n, np.float32)) for seed in range(3))
    names = {"hip": hip, "hipblas": hipblas, "plain": hipblas.HIPBLAS_OP_N, "blas": blas, "stream": stream}
    names |= {"host": host, "target": target, "size": size, "n": n, "a": a, "b": b, "c": c}
    rows = {
        f"Copy of {size:,} pinned bytes": (
            timing.c_loop(library.copies, copy, target, host, size, stream),
            timing.python_loop("hip.hipMemcpyHtoDAsync(target, host, size, stream)", names),
        ),
        f"SGEMM of order {n}": (
            timing.c_loop(library.products, gemm, blas, plain, n, a, b, c),
            timing.python_loop("hipblas.hipblasSgemm(blas, plain, plain, n, n, n, 1, a, n, b, n, 0, c, n)", names),
        ),
    }
    return {
        "C": {row: to_completion(in_c) for row, (in_c, _) in rows.items()},
        OURS: {row: to_completion(in_python) for row, (_, in_python) in rows.items()},
    }


def main(part: str) -> None:
    library, stream = ctypes.CDLL(str(workspace.C_LOOPS)), check(hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking))
    timing.serve(launch_loops(library, stream) if part == "launches" else bulk_loops(library, stream, *SIZES[part]))


if __name__ == "__main__":
    main(sys.argv[1])
