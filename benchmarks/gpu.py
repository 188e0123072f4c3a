"""Times loops of launches, copies and matrix products from Python beside the same loops in C, on the chosen back end.

On NVIDIA the C loops call CUDA itself, so the back end's translation counts against us.
"""

from __future__ import annotations

import argparse
import ctypes
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import SupportsInt

from hip import check, chip, chipblas, hip, hipblas, hiprtc
from hip._loader import discovery, selection

KERNEL = """
extern "C" __global__ void axpy(float *x, float *y, float a, int n) {
    if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];
}
"""
Loop = Callable[[int], object]


def vendor_functions() -> tuple[list[int], int]:
    """The addresses of the vendor's launch, copy and GEMM functions, and its enum value for no transposition."""
    if selection.choice().name != "nvidia":
        found = [chip._library.address("hipModuleLaunchKernel"), chip._library.address("hipMemcpyHtoDAsync")]
        return [*found, chipblas._library.address("hipblasSgemm")], hipblas.HIPBLAS_OP_N
    driver, blas = (discovery.open_library([name], [discovery.SYSTEM]) for name in ("libcuda.so.1", "libcublas.so.13"))
    symbols = [(driver, "cuLaunchKernel"), (driver, "cuMemcpyHtoDAsync_v2"), (blas, "cublasSgemm_v2")]
    return [discovery.symbol_address(*each) or 0 for each in symbols], 0


def c_loop(library: ctypes.CDLL, name: str, *arguments: SupportsInt) -> Loop:
    def loop(count: int) -> None:
        if status := library[name](*(ctypes.c_void_p(int(each)) for each in (count, *arguments))):
            raise RuntimeError(f"the C loop of {name} failed with {status}")

    return loop


def compare(title: str, count: int, rounds: int, in_python: Loop, in_c: Loop) -> None:
    def seconds(loop: Loop) -> float:
        start = time.perf_counter()
        loop(count)
        check(hip.hipDeviceSynchronize())
        return (time.perf_counter() - start) / count

    python, c = map(min, zip(*[(seconds(in_python), seconds(in_c)) for _ in range(rounds)], strict=True))
    print(f"| {title} | {c * 1e6:,.2f} µs | {python * 1e6:,.2f} µs | {python / c:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that it runs")
    launches, size, n, rounds = (10, 2**16, 32, 1) if parser.parse_args().quick else (5000, 2**28, 4096, 40)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(__file__).with_name("c_loops.c")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", f"{folder}/loops.so"], check=True)
        loops = ctypes.CDLL(f"{folder}/loops.so")
    program = check(hiprtc.hiprtcCreateProgram(KERNEL, "axpy.hip", 0, None, None))
    check(hiprtc.hiprtcCompileProgram(program, 0, None))
    kernel = check(hip.hipModuleGetFunction(check(hip.hipModuleLoadData(check(hiprtc.hiprtcGetCode(program)))), "axpy"))
    stream, blas, host = check(hip.hipStreamCreate()), check(hipblas.hipblasCreate()), check(hip.hipHostMalloc(size, 0))
    x, y, z = (check(hip.hipMalloc(size)) for _ in range(3))
    for each in (x, y):
        check(hip.hipMemset(each, 0, size))
    (launch, copy, gemm), plain = vendor_functions()

    def launching(count: int) -> None:
        arguments = (x, y, 2.0, 64)  # made once, as the C loop's are
        for _ in range(count):
            hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, stream, arguments, None)

    def copying(count: int) -> None:
        for _ in range(count):
            check(hip.hipMemcpyHtoDAsync(z, host, size, stream))

    def multiplying(count: int) -> None:
        for _ in range(count):
            check(
                hipblas.hipblasSgemm(blas, hipblas.HIPBLAS_OP_N, hipblas.HIPBLAS_OP_N, n, n, n, 1, x, n, y, n, 0, z, n)
            )

    print(check(hip.hipGetDeviceProperties(0)).name.decode())
    print("\n| Each call | C | Python | Ratio |\n|---|--:|--:|--:|")
    compare("Launch, 4 arguments", launches, rounds, launching, c_loop(loops, "launches", launch, kernel, stream, x, y))
    check(hip.hipGetLastError())
    compare(f"Copy of {size:,} pinned bytes", 2, rounds, copying, c_loop(loops, "copies", copy, z, host, size, stream))
    compare(f"SGEMM of order {n}", 4, rounds, multiplying, c_loop(loops, "products", gemm, blas, plain, n, x, y, z))


if __name__ == "__main__":
    main()
