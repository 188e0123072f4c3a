"""Source as people save it, the messages about it, and source that leans on HIP."""

import codecs

import numpy as np
import pytest

from tests.cuda.dialect.device import CompileError
from tests.cuda.support import BACKEND

pytestmark = pytest.mark.skipif(BACKEND == "nvidia", reason="that back end gives the source to NVRTC")

SOURCE = """\
// Größe
#define SCALE \\
    3
#include "offset.h"
extern "C" __global__ void k(int *out) {
    *out = SCALE * __LINE__ + OFFSET;  // A comment.
}
"""
SAVED = {
    "plain": str.encode,
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "a comment at the end": lambda text: text.encode() + b"// in C:\\",
    "Windows-1252": lambda text: text.encode("cp1252"),
}
# Each gives 7, and compiled under the first release.
LEANING_ON_HIP = [
    ("", "(make_float2(1, 2) * 3 + float2(0, 1)).y"),
    ("", "__half2float(__hadd(half(3), half(4)))"),
    ("__device__ int __dp4a(int, int, int c) { return c; }", "__dp4a(1, 1, 7)"),
    ("#include <cuComplex.h>", "hipCimagf(cuCaddf(make_cuComplex(1, 3), make_hipComplex(1, 4)))"),
    ("#include <cuda_bf16.h>", "__bfloat162float(__float2bfloat16(7)) * uint(1)"),
    ("struct Pair { int a, b; };", "__shfl_sync(1, Pair{6, 7}, 0).b"),
]
AS_HIP = "nvrtc: warning: compiled with HIP's types and functions, because as CUDA it fails at k.cu:"


def result(device, source, *options, **more):
    return device.launch(device.compile(source, *options, **more), ["k"], 1, 1, np.zeros(1, "i4"))[0]


def kernel(expression, start=""):
    return f'{start}\nextern "C" __global__ void k(int *out) {{ *out = {expression}; }}'


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_however_it_was_saved_it_means_the_same(device, saved):
    checked = SOURCE.replace("*out = SCALE * __LINE__ + OFFSET", "static_assert(SCALE * __LINE__ + OFFSET == 118)")
    device.compile(saved(checked), headers={"offset.h": saved("#define OFFSET 100\n")})
    assert device.log == ""


@pytest.mark.parametrize(("saved", "name"), [("BOM", "k.cu"), ("CR", "k.cu"), ("CRLF", "my kernels/größe (2).cu")])
def test_an_error_quotes_the_users_own_line(device, saved, name):
    with pytest.raises(CompileError) as raised:
        device.compile(SAVED[saved](SOURCE), "-DUNUSED=1", name=name, headers={"offset.h": b"\n"})
    lines = str(raised.value).splitlines()
    (first,) = [number for number, line in enumerate(lines) if "error:" in line]
    assert lines[first].startswith(f"{name}:6:") and "OFFSET" in lines[first]
    assert lines[first + 1] == "    6 |     *out = SCALE * __LINE__ + OFFSET;  // A comment."


@pytest.mark.parametrize("line", ['#include "absent.h"', "#error not for this target", "__device__ float2 x = 1;"])
def test_an_error_in_a_header_quotes_that_headers_line(device, line):
    with pytest.raises(CompileError, match=r"offset\.h:2:.* error: ") as raised:
        device.compile(SOURCE, headers={"offset.h": f"#define OFFSET 1\n{line}".encode()})
    assert f"    2 | {line}\n" in str(raised.value)


def test_utf16_is_refused(device):
    with pytest.raises(ValueError, match=r"nvrtcCreateProgram\(\) argument 'src': the string has a NUL"):
        device.compile(SOURCE.encode("utf-16"))


@pytest.mark.device_results
def test_a_function_is_there_however_the_source_comes_to_name_it(device, tmp_path):
    (tmp_path / "dot.h").write_text("#define DOT __dp4a\n")
    call = "DOT(0x01020304, 0x01010101, 5)"
    assert result(device, kernel(call), "-DDOT=__dp4a") == 15
    assert result(device, kernel(call, '#include "dot.h"'), f"-I{tmp_path}") == 15
    assert result(device, kernel(call, "#define DOT __d ## p4a")) == 15
    assert device.log == ""


def test_macros_of_the_program_do_not_reach_the_headers(device):
    headers = "cuda_fp4.h cuComplex.h cooperative_groups/reduce.h cooperative_groups/memcpy_async.h cuda/std/array"
    source = "".join(f"#include <{name}>\n" for name in headers.split())
    device.compile(source, *(f"-D{name}=1" for name in ("T", "N", "M", "K", "TYPE", "Group", "n", "block_size")))
    assert device.log == ""


@pytest.mark.device_results
@pytest.mark.parametrize(("start", "expression"), LEANING_ON_HIP)
def test_a_source_that_leans_on_hip_still_compiles_with_a_warning(device, start, expression):
    assert result(device, kernel(expression, start)) == 7
    assert device.log.startswith(AS_HIP)


@pytest.mark.device_results
def test_a_program_may_bring_its_own_standard_library(device):
    own = "namespace std { template <class T> struct initializer_list; __device__ int move(int) { return 7; } }"
    assert result(device, kernel("std::move(1)", own), "--builtin-initializer-list=false") == 7
    assert device.log == ""


@pytest.mark.device_results
def test_a_portable_source_takes_its_branch_for_hip_only_if_it_must(device):
    branches = "#if defined(__HIPCC__) || defined(__HIP_PLATFORM_AMD__)\n#define LANES 64\n#else\n{}\n#endif"
    assert result(device, kernel("LANES", branches.format("#define LANES 32"))) == 32
    assert result(device, kernel("LANES", branches.format("#include <mma.h>"))) == 64


@pytest.mark.device_results
def test_fast_maths_keeps_the_order_of_operations(device):
    # Compensated summation depends on it: the small term is lost in the sum, and must not be found again by algebra.
    terms = "__device__ float large = 1e8f, small = 1;"
    assert result(device, kernel("7 + ((large + small) - large)", terms), "--use_fast_math") == 7


def test_kernels_have_the_mangled_names_that_nvrtc_gives(device):
    source = "#include <cuda_fp16.h>\n__global__ void k(float4 *, uint3, __half2 *) {}"
    assert b"_Z1kP6float45uint3P7__half2" in device.compile(source)
