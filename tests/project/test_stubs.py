"""The stubs agree with the modules, and give programs exact types."""

import re
import sys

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
        "tuple[list[hipGraphNode], int]",
        "bytes",
    ]
    assert re.findall(r"program.py:(\d+): error", lines) == ["10", "11", "12"]
