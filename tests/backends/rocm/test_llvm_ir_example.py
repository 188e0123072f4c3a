"""All of the example but its launch, on the real hiprtc. Its linker asks a runtime for the device's architecture."""

import re
from pathlib import Path

from tests.support import stand_ins
from tests.support.processes import python, run
from tools import debian

EXAMPLES = Path(__file__).parents[3] / "examples"
RUNTIME = """
#define __HIP_PLATFORM_AMD__
#include <string.h>
#include <hip/hip_runtime_api.h>
hipError_t hipGetDevice(int* device) { return *device = 0; }
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
    memset(properties, 0, sizeof *properties);
    strcpy(properties->gcnArchName, "gfx942");
    return hipSuccess;
}
"""
PROGRAM = """
import ctypes, pathlib, sys
ctypes.CDLL(sys.argv[1])
from linking_llvm_ir import FUNCTION, link
pathlib.Path(sys.argv[2]).write_bytes(link("gfx942"))
try:
    link("gfx942", FUNCTION.replace("triangular", "another"))
except RuntimeError as error:
    print(error)
"""


def test_the_ir_links_into_a_code_object(tmp_path, monkeypatch):
    monkeypatch.setenv("CPATH", str(debian.headers() / "include"))
    runtime, code = stand_ins.library(tmp_path / "libamdhip64.so", RUNTIME), tmp_path / "linked"
    monkeypatch.delenv("CPATH")
    command = debian.python_command(debian.libraries())
    without_function = python(PROGRAM, runtime, code, command=command, cwd=EXAMPLES, HIP_PYTHON_BACKEND="rocm")
    assert "HIPRTC_ERROR_LINKING" in without_function[0]
    symbols = run(["readelf", "--wide", "--syms", code]).stdout
    assert re.search(r"FUNC .* tabulate$", symbols, re.M)
    assert not re.search(r"UND +\w", symbols)
