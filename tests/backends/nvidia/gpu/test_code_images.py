"""Kernels' signatures on the real driver, however their code was made."""

import ctypes

import numpy as np
import pytest

from hip import check, hip, hiprtc
from hip.backends import nvidia
from tests.support.kernels import code, launch, on_device, on_host, same

pytestmark = pytest.mark.gpu
SOURCE = """
extern "C" __global__ void k(double *out, char a, float b, float4 c, double d, int e) { *out = a + b + c.w + d + e; }
"""
PLACES = [(0, 8), (8, 1), (12, 4), (16, 16), (32, 8), (40, 4)]


def linked():
    program = check(hiprtc.hiprtcCreateProgram(SOURCE, "k.hip", 0, [], []))
    check(hiprtc.hiprtcCompileProgram(program, 1, ["-fgpu-rdc"]))
    bitcode, link = check(hiprtc.hiprtcGetBitcode(program)), check(hiprtc.hiprtcLinkCreate(0, None, None))
    check(hiprtc.hiprtcLinkAddData(link, hip.hipJitInputLLVMBitcode, bitcode, len(bitcode), "k", 0, None, None))
    image, size = check(hiprtc.hiprtcLinkComplete(link))
    copy = ctypes.string_at(int(image), size)
    check(hiprtc.hiprtcLinkDestroy(link))
    return copy


def function_of(image):
    return check(hip.hipModuleGetFunction(check(hip.hipModuleLoadData(image)), "k"))


@pytest.mark.parametrize("make", [lambda: code(SOURCE), lambda: code(SOURCE, "--offload-arch=compute_75"), linked])
def test_python_numbers_take_the_declared_types(make):
    function, out = function_of(make()), on_device(np.zeros(1))
    signature = nvidia.kernel_signature(int(function))
    assert [(offset, size) for offset, size, _ in signature] == PLACES
    assert [kind for *_, kind in signature[1:]] == ["integer", "float", "record", "float", "integer"]
    launch(function, 1, out, -1, 20, hip.float4(0, 0, 0, 300), 4000, 50000)
    same(on_host(out), [54319])


def test_a_callers_own_buffer_may_be_padded():
    function, out = function_of(code(SOURCE)), on_device(np.zeros(1))
    packed = np.zeros(1, {"names": ["out", "e"], "formats": ["u8", "i4"], "offsets": [0, 40], "itemsize": 48})
    packed["out"], packed["e"] = int(out), 7
    size = ctypes.c_size_t(48)
    extra = (ctypes.c_void_p * 5)(1, packed.ctypes.data, 2, ctypes.addressof(size), 3)
    check(hip.hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, None, ctypes.addressof(extra)))
    same(on_host(out), [7])
