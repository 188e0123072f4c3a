"""hiprtc, and the modules that it makes."""

import codecs

import numpy as np
import pytest

from hip import Error, check, hip, hiprtc
from tests.support.backend import ON_ROCM
from tests.support.kernels import (
    DEFAULT,
    Status,
    code,
    compiled,
    kernel,
    launch,
    log,
    module,
    on_device,
    on_host,
    program,
    results,
    same,
)

Result = hiprtc.hiprtcResult
SEVEN = 'extern "C" __global__ void k(int *out) {\n  *out = \\\n 7; // done\n}\n'


def loaded(of):
    return check(hip.hipModuleLoadData(check(hiprtc.hiprtcGetCode(of))))


def first_result(of, name="k", *arguments):
    return results(check(hip.hipModuleGetFunction(of, name)), 1, 1, "i4", *arguments)[0]


@pytest.mark.device_results
def test_name_expressions_instantiate_and_name_kernels():
    made = program("""
        namespace a::b {
        template <class T, int N = (3 > 2)> __global__ void scale(int *out, T scale) { *out = scale * N; }
        template <> __global__ void scale<char, 0>(int *out, char) { *out = -1; }
        template <class... T> __global__ void sum(int *out, T... each) { *out = (each + ...); }
        __device__ int variable = 5;
        }
        __global__ void plain(int *out) { *out = 4; }
        extern "C" __global__ void unmangled(int *out) { *out = 5; }
    """)
    cases = {
        "a::b::scale<float, 4>": ((np.float32(2.5),), 10),
        "&a::b::scale<short>": ((np.int16(-3),), -3),
        "a::b::scale<char, 0>": ((np.int8(1),), -1),
        "a::b::sum<int, double>": ((np.int32(1), np.float64(2)), 3),
        "plain": ((), 4),
        "unmangled": ((), 5),
    }
    for expression in [*cases, "&a::b::variable"]:
        check(hiprtc.hiprtcAddNameExpression(made, expression))
    assert hiprtc.hiprtcGetLoweredName(made, "plain")[0] != Result.HIPRTC_SUCCESS
    found = loaded(compiled(made, "-std=c++17"))

    def lowered(expression):
        return bytes(check(hiprtc.hiprtcGetLoweredName(made, expression)))

    for expression, (arguments, expected) in cases.items():
        assert first_result(found, lowered(expression), *arguments) == expected
    assert (lowered("plain"), lowered("unmangled")) == (b"_Z5plainPi", b"unmangled")
    same(on_host(check(hip.hipModuleGetGlobal(found, lowered("&a::b::variable")))[0], 1, "i4"), 5)
    assert hiprtc.hiprtcGetLoweredName(made, "other")[0] == Result.HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID
    # ROCm accepts an expression that comes after the compilation, though it can no longer lower it.
    assert (hiprtc.hiprtcAddNameExpression(made, "late")[0] == Result.HIPRTC_SUCCESS) == ON_ROCM


@pytest.mark.device_results
def test_headers_come_from_memory_and_from_folders(tmp_path):
    (tmp_path / "disk.h").write_text("#define DISK 300\n")
    made = program(
        '#include <hip/hip_runtime.h>\n#include "sub/one.h"\n#include <disk.h>\n'
        "KERNEL(k) { *out = DISK + two() + GIVEN; }",
        {
            "sub/one.h": '#include "two.h"\n#define KERNEL(name) extern "C" __global__ void name(int *out)\n',
            "two.h": "__device__ int two() { return 20; }\n",
        },
    )
    assert first_result(loaded(compiled(made, f"-I{tmp_path}", "-DGIVEN=1", "-O3"))) == 321


@pytest.mark.device_results
@pytest.mark.parametrize("source", [codecs.BOM_UTF8 + SEVEN.encode(), SEVEN.replace("\n", "\r\n")])
def test_a_bom_and_crlf_change_nothing(source):
    assert first_result(module(source)) == 7


def test_an_error_is_logged_with_its_file_and_line():
    made = program('extern "C" __global__\nvoid k(int *out) {\n  *out = undeclared_thing;\n}\n', name="broken.hip")
    assert hiprtc.hiprtcCompileProgram(made, 0, [])[0] == Result.HIPRTC_ERROR_COMPILATION
    assert "undeclared_thing" in log(made)
    assert "broken.hip:3" in log(made) or "broken.hip(3)" in log(made)


def test_an_unknown_option_is_refused():
    assert hiprtc.hiprtcCompileProgram(program(SEVEN), 1, ["--no-such-option"])[0] != Result.HIPRTC_SUCCESS


def bitcode(source):
    return check(hiprtc.hiprtcGetBitcode(compiled(program(source), "-fgpu-rdc")))


def linked(*pieces):
    state = check(hiprtc.hiprtcLinkCreate(0, None, None))
    for piece in pieces:
        check(hiprtc.hiprtcLinkAddData(state, hip.hipJitInputLLVMBitcode, piece, len(piece), "piece", 0, None, None))
    return hiprtc.hiprtcLinkComplete(state)


@pytest.mark.device_results
def test_device_code_links_across_programs():
    caller = bitcode("""
        extern __device__ int offset;
        __device__ int mirrored(int);
        extern "C" __global__ void k(int *out) { out[threadIdx.x] = mirrored(10 * threadIdx.x) + offset; }
    """)
    callee = bitcode("""
        __device__ int offset = 3;
        __device__ int mirrored(int x) {
            __shared__ int all[4];
            all[threadIdx.x] = x;
            __syncthreads();
            return all[3 - threadIdx.x];
        }
    """)
    function = check(hip.hipModuleGetFunction(check(hip.hipModuleLoadData(check(linked(caller, callee))[0])), "k"))
    same(results(function, 4, 4, "i4"), [33, 23, 13, 3])
    assert linked(caller)[0] == Result.HIPRTC_ERROR_LINKING


@pytest.mark.device_results
def test_each_load_has_variables_of_its_own():
    source = """
        __constant__ float weights[3] = {1, 2, 3};
        __device__ int calls;
        extern "C" __global__ void k(int *out) { *out = weights[2] * 10 + ++calls; }
    """
    first, second = module(source), module(source)
    weights, size = check(hip.hipModuleGetGlobal(first, "weights"))
    assert size == 12
    check(hip.hipMemcpy(weights, np.float32([4, 5, 6]), 12, DEFAULT))
    assert [first_result(first), first_result(first), first_result(second)] == [61, 62, 31]
    same(on_host(check(hip.hipModuleGetGlobal(first, "calls"))[0], 1, "i4"), 2)
    assert hip.hipModuleGetGlobal(first, "absent")[0] == Status.hipErrorNotFound
    assert hip.hipModuleGetFunction(first, "absent")[0] == Status.hipErrorNotFound


@pytest.mark.device_results
def test_a_module_loads_from_a_file(tmp_path):
    (tmp_path / "seven").write_bytes(code(SEVEN))
    assert first_result(check(hip.hipModuleLoad(str(tmp_path / "seven")))) == 7
    assert hip.hipModuleLoad(str(tmp_path / "absent"))[0] == Status.hipErrorFileNotFound


@pytest.mark.device_results
def test_launch_bounds_limit_the_block():
    function = kernel('extern "C" __global__ void __launch_bounds__(2 * 64, 2) k(int *out) { atomicAdd(out, 1); }')
    assert check(hip.hipFuncGetAttribute(hip.HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function)) == 128
    count = on_device(np.zeros(1, "i4"))
    launch(function, 128, count)
    with pytest.raises(Error):
        launch(function, 129, count)
    same(on_host(count), 128)
