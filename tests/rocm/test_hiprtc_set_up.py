"""What real hiprtc needs from the bindings, in each kind of installation. Debian's libraries are runtime packages."""

import json
import shutil
import textwrap

import pytest

from codegen.files import ROOT
from tests.support.hsa import launcher
from tests.support.processes import python
from tools import debian

README_AND_LINK = """
    from hip import check, hip, hiprtc

    def compiled(*options):
        program = check(hiprtc.hiprtcCreateProgram('extern "C" __global__ void k() {}', "k.hip", 0, None, None))
        check(hiprtc.hiprtcCompileProgram(program, len(options), options))
        return program

    code = bytes(check(hiprtc.hiprtcGetCode(compiled())))
    bitcode = bytes(check(hiprtc.hiprtcGetBitcode(compiled("-fgpu-rdc"))))
    linker = check(hiprtc.hiprtcLinkCreate(0, None, None))
    kind = hip.hipJitInputType.hipJitInputLLVMBitcode
    check(hiprtc.hiprtcLinkAddData(linker, kind, bitcode, len(bitcode), "k", 0, None, None))
    for image in code, check(hiprtc.hiprtcLinkComplete(linker))[0]:
        print(hip.hipModuleGetFunction(check(hip.hipModuleLoadData(image)), "k")[0].name)
    print(b"amdgcn-amd-amdhsa--gfx942" in code)
"""


def test_it_compiles_and_links_for_the_current_device_with_no_development_package(tmp_path):
    assert launcher.python(README_AND_LINK, ROCM_PATH="", TMPDIR=tmp_path) == ["hipSuccess", "hipSuccess", "True"]
    assert list(tmp_path.iterdir()) == []


# It prints the status, or the error's text, for each header that it is given.
INCLUDING = """
    import json, sys
    from hip import Error, check, hiprtc
    for header, use in json.loads(sys.argv[1]).items():
        source = f'#include <hip/{header}>\\nextern "C" __global__ void k(float *x) {{ {use}; }}'
        program = check(hiprtc.hiprtcCreateProgram(source, "k.hip", 0, None, None))
        try:
            check(hiprtc.hiprtcCompileProgram(program, len(sys.argv) - 2, sys.argv[2:]))
            print(json.dumps("compiled"))
        except Error as error:
            print(json.dumps(str(error)))
"""
BUILT_IN = {
    "hip_runtime.h": "x[threadIdx.x] = 1",
    "hip_fp16.h": "*x = __half2float(__float2half(*x))",
    "hip_bfloat16.h": "*x = float(hip_bfloat16(*x))",
    "hip_complex.h": "*x = hipCabsf(make_hipFloatComplex(*x, 1))",
    "hip_vector_types.h": "*x = make_float4(1, 2, 3, 4).w",
    "hip_cooperative_groups.h": "cooperative_groups::this_thread_block().sync()",
    "hip_common.h": "",
    "device_functions.h": "*x = __popc(3)",
    "math_functions.h": "*x = sinf(*x)",
}
NOT_BUILT_IN = {"hip_math_constants.h": "*x = HIP_PI_F"}
REAL_HEADERS = debian.headers("7.2") / "include"


def including(headers, *options, before="", **settings):
    program = f"{before}\n{textwrap.dedent(INCLUDING)}"
    return list(map(json.loads, launcher.python(program, json.dumps(headers), *options, **settings)))


def prefix_with_headers(prefix):
    prefix.mkdir(parents=True)
    (prefix / "include").symlink_to(REAL_HEADERS)
    return prefix


def test_without_rocms_headers_those_built_in_are_found_and_another_is_explained():
    assert sorted(BUILT_IN) == sorted(path.name for path in (ROOT / "hip/_services/builtin_headers/hip").iterdir())
    *built_in, missing = including(BUILT_IN | NOT_BUILT_IN, ROCM_PATH="")
    assert built_in == ["compiled"] * len(BUILT_IN)
    for part in ("hiprtcCompileProgram", "'hip/hip_math_constants.h' file not found", "libamdhip64-dev", "ROCM_PATH"):
        assert part in missing


def test_headers_are_found_under_rocm_path(tmp_path):
    prefix = prefix_with_headers(tmp_path / "my rocm")
    found, absent = including(NOT_BUILT_IN | {"absent.h": ""}, ROCM_PATH=prefix)
    assert found == "compiled"
    assert f"ROCm's headers in {prefix}/include do not include hip/absent.h." in absent


def test_headers_are_found_in_a_rocm_from_pip(tmp_path):
    prefix_with_headers(tmp_path / "_rocm_sdk_devel")
    before = f"import sys; sys.path.append({str(tmp_path)!r})"
    assert including(NOT_BUILT_IN, before=before, ROCM_PATH="") == ["compiled"]


def test_headers_are_found_beside_hiprtc(tmp_path):
    prefix = prefix_with_headers(tmp_path / "rocm")
    (prefix / "lib").mkdir()
    copy = shutil.copy(next(debian.libraries("7.2").glob("usr/lib/*/libhiprtc.so.7")), prefix / "lib")
    before = f"import ctypes; ctypes.CDLL({str(copy)!r})"
    assert including(NOT_BUILT_IN, before=before, ROCM_PATH="") == ["compiled"]


def test_the_headers_of_another_version_are_passed_over():
    runtime, constants = including({"hip_runtime.h": ""} | NOT_BUILT_IN, ROCM_PATH=debian.headers("5.7"))
    assert runtime == "compiled"
    assert "none were found for the version of" in constants


def test_rocm_5_has_its_built_in_headers_even_beside_the_real_ones():
    command = debian.python_command(debian.libraries("5.2"))
    headers = json.dumps({"hip_fp16.h": BUILT_IN["hip_fp16.h"]})
    lines = python(INCLUDING, headers, "--offload-arch=gfx906", command=command, ROCM_PATH=debian.headers("5.2"))
    assert lines == ['"compiled"']


@pytest.mark.parametrize("flag", ["-I", "-isystem"])
def test_the_programs_own_folders_come_first(tmp_path, flag):
    (tmp_path / "hip").mkdir()
    (tmp_path / "hip/hip_fp16.h").write_text("#define MINE 1")
    assert including({"hip_fp16.h": "*x = MINE"}, flag + str(tmp_path)) == ["compiled"]
