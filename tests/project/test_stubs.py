"""The stubs agree with the modules, and give programs exact types."""

import re
import sys

import pytest

from codegen.description import catalogue
from codegen.files import ROOT
from tests.support.processes import run

PROGRAM = """
from hip import check, hip, hipblas, hiprtc
reveal_type(hip.hipMemGetInfo())
reveal_type(check(hip.hipMalloc(4)))
reveal_type(hip.dim3().x)
reveal_type(hip.hipGetDeviceProperties(hip.hipDeviceProp_t(), 0))
reveal_type(check(hip.hipGetDeviceProperties(0)).maxGridSize)
reveal_type(check(hip.hipGraphGetNodes(None)))
reveal_type(check(hiprtc.hiprtcGetCode(8)))
hip.hipStreamQuery(check(hip.hipEventCreate()))
hipblas.hipblasSscal(None, "3", 2.0, None, 1)
hip.hipGetDeviceProperties()
"""

LAUNCHES = """
from hip import hip
from hip_python_as_cuda.bindings import driver, runtime

def launch(f: hip.hipFunction_t, g: driver.CUfunction, stream: hip.hipStream_t) -> None:
    grid, block = (2, 1, 1), (64, 1, 1)
    hip.hipModuleLaunchKernel(f, *grid, *block, 0, stream, (1, 2.0), None)
    driver.cuLaunchKernel(g, *grid, *block, 0, 0, ((1,), (None,)), 0)
    blocks, threads = hip.dim3(2), hip.dim3(x=8, y=8)
    hip.hipModuleLaunchKernel(f, *blocks, *threads, 0, stream, (1, 2.0), None)
    hip.hipModuleLaunchKernel(f, *blocks, *block, sharedMemBytes=0, stream=None, kernelParams=None, extra=(1,))
    driver.cuLaunchKernel(g, *runtime.dim3(), *threads, 0, 0, 0, 0)
    hip.hipModuleLaunchKernel(f, *blocks, *threads, stream, (1, 2.0), None)  # This lacks the shared memory's size.
"""


def test_stubtest():
    modules = ["hip._runtime.core", *(f"hip.{prefix}{name}" for name in catalogue.load() for prefix in ("", "c"))]
    assert "Success" in run([sys.executable, "-m", "mypy.stubtest", *modules], cwd=ROOT).stdout


def test_what_mypy_makes_of_a_program(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    lines = run([sys.executable, "-m", "mypy", tmp_path / "program.py"], cwd=ROOT, check=False).stdout
    assert re.findall(
        r'Revealed type is "(.*)"', re.sub(r"builtins\.|hip\.hip\.|hip\._runtime\.core\.", "", lines)
    ) == [
        "tuple[hipError_t, int, int]",
        "DeviceArray",
        "int",
        "tuple[hipError_t]",
        "list[int]",
        "tuple[list[hipGraphNode_t], int]",
        "bytes",
    ]
    assert re.findall(r"program.py:(\d+): error", lines) == ["10", "11", "12"]


@pytest.mark.parametrize("checker", [["mypy"], ["pyright", "--pythonpath", sys.executable]], ids=["mypy", "pyright"])
def test_a_launch_may_unpack_its_grid_and_block(checker, tmp_path):
    (tmp_path / "program.py").write_text(LAUNCHES)
    command = [sys.executable, "-m", *checker, tmp_path / "program.py"]
    # The setting stops pyright's launcher from asking PyPI for a newer version.
    lines = run(command, cwd=ROOT, check=False, PYRIGHT_PYTHON_IGNORE_WARNINGS=1).stdout
    assert set(re.findall(r"program.py:(\d+)[-:\d ]* error", lines)) == {"13"}, lines
