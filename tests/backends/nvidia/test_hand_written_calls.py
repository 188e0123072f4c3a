"""What the hand-written runtime asks of a recording stand-in for CUDA."""

import ctypes
import os
import struct
import threading
from ctypes import byref, c_int, c_size_t, c_void_p

import pytest

from hip import rccl
from tests.support.nvidia.nvrtc import compiled
from tests.support.nvidia.recorder import store

INVALID_VALUE, INVALID_IMAGE, FILE_NOT_FOUND, NOT_READY, OUT_OF_RESOURCES = 1, 200, 301, 600, 701


def describe_parameters(cuda, places):
    def answer(func, paramIndex, paramOffset, paramSize):
        if paramIndex >= len(places):
            return INVALID_VALUE
        store(paramOffset, c_size_t(places[paramIndex][0]))
        return store(paramSize, c_size_t(places[paramIndex][1]))

    cuda.answers["cuFuncGetParamInfo"] = answer


def launch_packed(cuda, size):
    size = c_size_t(size)
    extra = (c_void_p * 5)(1, 0x7000, 2, ctypes.addressof(size), 3)
    return cuda.hip.hipModuleLaunchKernel(c_void_p(0xF0), 1, 2, 3, 4, 5, 6, 7, c_void_p(0x50), None, extra)


def words(address, count):
    return list((ctypes.c_uint64 * count).from_address(address))


def test_packed_arguments_end_as_cuda_ends_them(cuda):
    seen = []

    def launch(config, f, kernelParams, extra):
        seen.append((struct.unpack("7I2PI", ctypes.string_at(config, 52)), f, kernelParams, words(extra, 5)))

    cuda.answers["cuLaunchKernelEx"] = launch
    assert launch_packed(cuda, 12) == 0
    assert [name for name, _ in cuda.calls] == ["cuLaunchKernelEx"]
    ((config, function, parameters, extra),) = seen
    assert (config, function, parameters) == ((1, 2, 3, 4, 5, 6, 7, 0x50, 0, 0), 0xF0, 0)
    assert [extra[i] for i in (0, 1, 2, 4)] == [1, 0x7000, 2, 0]


def test_a_padded_buffer_is_split_and_a_short_one_refused(cuda):
    seen = []
    describe_parameters(cuda, [(0, 8), (8, 4)])
    cuda.answers["cuLaunchKernelEx"] = lambda kernelParams, extra, **_: (
        OUT_OF_RESOURCES if extra else seen.extend(words(kernelParams, 2))
    )
    assert (launch_packed(cuda, 16), seen) == (0, [0x7000, 0x7008])
    assert (launch_packed(cuda, 11), len(seen)) == (INVALID_VALUE, 2)


def test_a_thread_with_no_context_gets_its_devices_primary_one(cuda):
    cuda.answers = {"cudaGetDevice": lambda device: store(device, ctypes.c_int(3))}
    assert cuda.hip.hipCtxSynchronize() == 0
    assert cuda.calls[-2:] == [("cudaSetDevice", {"device": 3}), ("cuCtxSynchronize", {})]
    cuda.calls.clear()
    assert cuda.hip.hipDeviceGet(None, 0) == 0
    assert [name for name, _ in cuda.calls] in (["cuInit", "cuDeviceGet"], ["cuDeviceGet"])
    cuda.calls.clear()
    assert cuda.hip.hipDeviceGet(None, 0) == 0
    assert [name for name, _ in cuda.calls] == ["cuDeviceGet"]


@pytest.mark.parametrize(("failure", "expected"), [(0, 2), (201, 3)])
def test_the_device_is_the_contexts_or_else_the_runtimes(cuda, failure, expected):
    cuda.answers["cuCtxGetDevice"] = lambda device: failure or store(device, ctypes.c_int(2))
    cuda.answers["cudaGetDevice"] = lambda device: store(device, ctypes.c_int(3))
    device = ctypes.c_int()
    assert (cuda.hip.hipGetDevice(ctypes.byref(device)), device.value) == (0, expected)


def test_a_launch_that_fails_for_want_of_a_context_is_made_again(cuda):
    cuda.answers = {"cuLaunchKernelEx": lambda **_: 0 if cuda.arguments("cudaSetDevice") else 201}
    assert (launch_packed(cuda, 12), len(cuda.arguments("cuLaunchKernelEx"))) == (0, 2)


@pytest.mark.parametrize(
    ("memory_type", "is_managed", "on_device", "asks_runtime"),
    [(2, 0, 0x7000, False), (2, 1, 0x7000, True), (2, 0, 0, True), (1, 0, 0x7000, True), (0, 0, 0, True)],
)
def test_the_driver_alone_describes_only_plain_device_memory(cuda, memory_type, is_managed, on_device, asks_runtime):
    # The keys are the numbers of CU_POINTER_ATTRIBUTE_MEMORY_TYPE, _DEVICE_POINTER, _IS_MANAGED and _DEVICE_ORDINAL.
    answers = {2: c_int(memory_type), 3: c_void_p(on_device), 8: c_int(is_managed), 9: c_int(3)}

    def describe(numAttributes, attributes, data, ptr):
        asked = (c_int * numAttributes).from_address(attributes)
        for attribute, address in zip(asked, words(data, numAttributes), strict=True):
            store(address, answers[attribute])

    cuda.answers["cuPointerGetAttributes"] = describe
    cuda.answers["cudaPointerGetAttributes"] = lambda **_: INVALID_VALUE
    found = ctypes.create_string_buffer(b"\xff" * 32, 32)
    status = cuda.hip.hipPointerGetAttributes(found, c_void_p(0x7000))
    if asks_runtime:
        assert status == INVALID_VALUE
    else:
        assert (status, struct.unpack("2i2P2i", found)) == (0, (2, 3, 0x7000, 0, 0, 0))


def test_the_last_error_covers_the_driver_and_belongs_to_its_thread(cuda):
    cuda.answers |= {"cuCtxSynchronize": lambda: OUT_OF_RESOURCES, "cudaStreamQuery": lambda stream: NOT_READY}
    assert (cuda.hip.hipCtxSynchronize(), cuda.hip.hipStreamQuery(None)) == (OUT_OF_RESOURCES, NOT_READY)
    elsewhere = []
    (thread := threading.Thread(target=lambda: elsewhere.append(cuda.hip.hipGetLastError()))).start()
    thread.join()
    assert elsewhere == [0]
    assert [cuda.hip.hipPeekAtLastError(), cuda.hip.hipGetLastError()] == [OUT_OF_RESOURCES] * 2
    assert cuda.hip.hipGetLastError() == 0


def test_amds_hints_are_not_passed_on(cuda):
    assert cuda.hip.hipHostMalloc(None, 8, 0x40000002) == cuda.hip.hipEventCreateWithFlags(None, 0x20000002) == 0
    assert [arguments["flags"] for _, arguments in cuda.calls] == [2, 2]


KERNELS = """
struct Pair { int a; float b; };
extern "C" __global__ void none() {}
extern "C" __global__ void many(double *out, int a, float b, double c, char d, Pair e, float4 f, long long g) {
    *out = a + b + c + d + e.b + f.w + g;
}
"""


@pytest.mark.parametrize(
    ("architecture", "expected"), [("sm_90", "iiffirri"), ("compute_90", "iiffirri"), ("sm_100", "piffirri")]
)
def test_the_kinds_of_parameters_are_read_from_what_nvrtc_emits(cuda, architecture, expected):
    module, name = c_void_p(), ctypes.c_char_p(b"many")
    cuda.answers |= {
        "cuModuleLoadDataEx": lambda module, **_: store(module, c_void_p(0xD0)),
        "cuFuncGetModule": lambda hmod, hfunc: store(hmod, c_void_p(0xD0)),
        "cuFuncGetName": lambda **arguments: store(arguments["name"], name),
    }
    describe_parameters(cuda, [(0, 0)] * 8)

    def kinds():
        kind, results = ctypes.c_char(), [byref(c_size_t()), byref(c_size_t())]
        return "".join(
            kind.value.decode() for i in range(9) if cuda.hip.hip_nvidia_parameter(1, i, *results, byref(kind))
        )

    assert cuda.hip.hipModuleLoadData(byref(module), compiled(KERNELS, architecture=architecture).code) == 0
    assert kinds() == expected
    assert cuda.hip.hipModuleUnload(module) == 0
    assert kinds() == "v" * 8


@pytest.mark.parametrize("kept", [4, 63, 1000, -1])
def test_a_cubin_file_that_is_cut_short_never_reaches_the_driver(cuda, tmp_path, kept):
    (path := tmp_path / "short.cubin").write_bytes(compiled(KERNELS).code[:kept])
    assert cuda.hip.hipModuleLoad(byref(c_void_p()), bytes(path)) == INVALID_IMAGE
    assert not cuda.arguments("cuModuleLoadDataEx")


def test_only_a_regular_file_is_loaded(cuda, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe", tmp_path / "absent"):
        assert cuda.hip.hipModuleLoad(byref(c_void_p()), bytes(path)) == FILE_NOT_FOUND


def test_the_linker_takes_our_bitcode_as_ptx_and_refuses_llvms(cuda):
    link, ptx, llvm_bitcode = c_void_p(), compiled(KERNELS, "-fgpu-rdc").bitcode, 100
    assert cuda.hip.hiprtcLinkCreate(0, None, None, byref(link)) == 0
    for image, status in [(ptx, 0), (ptx.rstrip(b"\0"), 0), (b"BC\xc0\xde" + bytes(60), 100)]:
        assert (
            cuda.hip.hiprtcLinkAddData(link, llvm_bitcode, image, c_size_t(len(image)), b"a", 0, None, None) == status
        )
    assert [(each["type"], each["size"]) for each in cuda.arguments("cuLinkAddData")] == [(1, len(ptx))] * 2
    assert cuda.hip.hiprtcLinkDestroy(link) == 0


def split_with(cuda, config):
    """The status, and the size and version of the struct that NCCL was given."""
    seen = []
    cuda.answers["ncclCommSplit"] = lambda config, **_: seen.extend(struct.unpack("NII", ctypes.string_at(config, 16)))
    return cuda.hip.ncclCommSplit(c_void_p(0xC0), 0, 0, byref(c_void_p()), config), seen[::2]


def test_nccl_hears_of_no_more_of_a_config_than_it_is_given(cuda):
    current = bytes(rccl.NCCL_CONFIG_INITIALIZER)
    assert split_with(cuda, current) == (0, [80, 22809])
    of_rocm_7_2 = struct.pack("NII", 72, 0xCAFEBEEF, 22707) + current[16:72] + b"\x01" * 24
    assert split_with(cuda, of_rocm_7_2) == (0, [72, 22707])


def test_a_config_field_that_nccl_lacks_is_refused(cuda):
    config = rccl.ncclConfig_t.fromObj(bytes(rccl.NCCL_CONFIG_INITIALIZER))
    config.maxP2pPeers = 4
    assert split_with(cuda, bytes(config)) == (rccl.ncclResult_t.ncclInvalidUsage, [])
