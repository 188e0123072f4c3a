"""CUDA's sources and NVRTC's options, on ROCm's own compiler."""

import json

import pytest

from tests.cuda.support import PROGRAMS
from tests.support.processes import python
from tools import debian

COMPILE = """
    import json, sys
    from hip_python_as_cuda.bindings import nvrtc

    def output(program, what):
        data = bytearray(getattr(nvrtc, f"nvrtcGet{what}Size")(program)[1])
        getattr(nvrtc, f"nvrtcGet{what}")(program, data)
        return data

    for source, options in json.loads(sys.argv[1]):
        program = nvrtc.nvrtcCreateProgram(source.encode(), b"k.cu", 0, [], [])[1]
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), [each.encode() for each in options])
        ptx, log = output(program, "PTX"), output(program, "ProgramLog").decode()
        print(json.dumps([status.name, ptx[:4].hex(), ptx == output(program, "CUBIN"), log.rstrip("\\0")]))
"""
LOADABLE, BITCODE = ["NVRTC_SUCCESS", b"\x7fELF".hex(), True, ""], ["NVRTC_SUCCESS", b"BC\xc0\xde".hex(), True, ""]
OPTIONS = """
    -DT=float -UX --fmad=false --use_fast_math --ftz=true --prec-div=false --prec-sqrt=true --std=c++11 -lineinfo
    --maxrregcount=32 --restrict -dlto -default-device --include-path=/absent --pre-include=cuda_fp16.h -w -O2
"""


def compiled(*cases, generation="7.2"):
    command = debian.python_command(debian.libraries(generation))
    return list(map(json.loads, python(COMPILE, json.dumps(cases), command=command, HIP_PYTHON_BACKEND="rocm")))


def test_the_dialect_compiles_for_both_widths_of_warp():
    sources = [each.read_text() for each in sorted((PROGRAMS / "kernels").glob("*.cu"))]
    assert compiled(*((each, [f"-arch={gpu}"]) for each in sources for gpu in ("gfx942", "gfx1100"))) == [LOADABLE] * 6


@pytest.mark.parametrize("generation", ["6.4", "5.7"])
def test_the_dialect_compiles_on_older_releases(generation):
    sources = [each.read_text() for each in sorted((PROGRAMS / "kernels").glob("*.cu"))]
    assert compiled(*((each, ["-arch=gfx90a"]) for each in sources), generation=generation) == [LOADABLE] * 3


def test_options():
    plain = "T plain() { return 1; } __global__ void k(T *x) { *x = plain(); static_assert(__CUDA_ARCH__ == 860); }"
    declared = "__global__ void k(); __global__ void k() {}"
    assert compiled(
        (plain, [*OPTIONS.split(), "--gpu-architecture=compute_86", "--offload-arch=gfx90a"]),
        (declared, ["-default-device", "-G", "-arch", "gfx90a"]),
        (declared, ["-rdc=true", "-arch=gfx90a"]),
    ) == [LOADABLE, LOADABLE, BITCODE]


def test_with_no_gpu_the_log_says_how_to_name_one():
    ((status, _, _, log),) = compiled(("", ["-arch=sm_90"]))
    assert status == "NVRTC_ERROR_INVALID_OPTION" and "--gpu-architecture=gfx942" in log
