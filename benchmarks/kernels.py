"""The kernels that the benchmarks launch. `python -m benchmarks.kernels FILE` saves their code object."""

from __future__ import annotations

import sys
from pathlib import Path

from hip import check, hiprtc

AXPY = """
extern "C" __global__ void axpy(float *x, float *y, float a, int n) {
    if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];
}
"""


def _repeated_parameters(count: int) -> str:
    """A kernel that takes axpy's four parameters over and over, to a total of `count`."""
    parameters = ", ".join(["float *, float *, float, int"] * (count // 4))
    return f'extern "C" __global__ void takes{count}({parameters}) {{}}\n'


def code_object() -> bytes:
    """The kernels, compiled for the current device."""
    source = AXPY + _repeated_parameters(20) + _repeated_parameters(40)
    program = check(hiprtc.hiprtcCreateProgram(source, "kernels.hip", 0, None, None))
    check(hiprtc.hiprtcCompileProgram(program, 0, None))
    return bytes(check(hiprtc.hiprtcGetCode(program)))


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(code_object())
