"""Calls that few programs make, and that a back end has to write one by one."""

import ctypes
import os

import numpy as np
import pytest

from hip import check, hip, hiprtc, roctx
from tests.support.kernels import DEFAULT, Status, code, compiled, kernel, on_device, on_host, program, results, same
from tests.support.processes import python

SEVEN = 'extern "C" __global__ void k(int *out) { *out = 7; }'


def test_ranges_report_their_depth_and_have_identifiers_of_their_own():
    assert (roctx.roctx_version_major(), roctx.roctx_version_minor()) == ((4,), (1,))
    roctx.roctxMarkA("mark")
    depths = [roctx.roctxRangePushA("outer"), roctx.roctxRangePushA("inner"), *(roctx.roctxRangePop() for _ in "ab")]
    assert depths == [(0,), (1,), (1,), (0,)]
    assert roctx.roctxRangePop()[0] < 0
    (first,), (second,) = roctx.roctxRangeStartA("first"), roctx.roctxRangeStartA("second")
    assert first != second
    for each in (first, second):
        roctx.roctxRangeStop(each)


def test_a_function_found_by_name_is_hips():
    address, _ = check(hip.hipGetProcAddress("hipRuntimeGetVersion", hipVersion=702, flags=0))
    version = ctypes.c_int()
    assert ctypes.CFUNCTYPE(ctypes.c_int)(int(address))(ctypes.byref(version)) == 0
    assert version.value == check(hip.hipRuntimeGetVersion()) == check(hip.hipDriverGetVersion()) > 70000000
    assert check(hip.hipGetDriverEntryPoint("hipRuntimeGetVersion", flags=0))[0] == address
    assert hip.hipGetProcAddress("hipNoSuchFunction", hipVersion=702, flags=0)[0] != Status.hipSuccess


def test_the_drivers_forms_of_an_errors_name():
    assert check(hip.hipDrvGetErrorName(Status.hipErrorInvalidValue)) == "hipErrorInvalidValue"
    assert check(hip.hipDrvGetErrorString(Status.hipErrorOutOfMemory)) == "out of memory"


def test_several_attributes_of_an_address_at_once():
    memory, kind, size = on_device(np.zeros(100, "u1")), ctypes.c_int(), ctypes.c_size_t()
    wanted = [hip.HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, hip.HIP_POINTER_ATTRIBUTE_RANGE_SIZE]
    check(hip.hipDrvPointerGetAttributes(2, wanted, [ctypes.addressof(kind), ctypes.addressof(size)], memory))
    assert (kind.value, size.value) == (hip.hipMemoryTypeDevice, check(hip.hipMemPtrGetInfo(memory))) == (2, 100)


def test_pinned_memory_takes_amds_hints_and_either_way_of_freeing():
    memory = on_device(np.arange(4, dtype="u1"))
    for pinned, free in [
        (check(hip.hipHostMalloc(4, hip.hipHostMallocNonCoherent | hip.hipHostMallocMapped)), hip.hipFree),
        (check(hip.hipHostAlloc(4, 0)), hip.hipHostFree),
        (check(hip.hipMallocHost(4)), hip.hipFreeHost),
    ]:
        check(hip.hipMemcpyWithStream(pinned, memory, 4, DEFAULT, None))
        assert bytes(pinned) == b"\0\1\2\3"
        check(free(pinned))


def test_the_per_thread_forms_of_a_fill_and_a_copy():
    memory, back = check(hip.hipExtMallocWithFlags(4, hip.hipDeviceMallocDefault)), np.zeros(4, "u1")
    check(hip.hipMemset_spt(memory, 9, 4))
    check(hip.hipMemcpy_spt(back, memory, 4, DEFAULT))
    same(back, 9)


@pytest.mark.device_results
@pytest.mark.parametrize("load", [hip.hipModuleLoadFatBinary, lambda image: hip.hipModuleLoadDataEx(image, 0, [], [])])
def test_other_ways_of_loading_a_module(load):
    module = check(load(code(SEVEN)))
    function = check(hip.hipModuleGetFunction(module, "k"))
    assert (check(hip.hipModuleGetFunctionCount(module)), check(hip.hipKernelNameRef(function))) == (1, "k")
    same(results(function, 1, 1, "i4"), 7)
    check(hip.hipModuleUnload(module))


@pytest.mark.device_results
def test_the_linker_reads_a_file(tmp_path):
    (path := tmp_path / "seven").write_bytes(check(hiprtc.hiprtcGetBitcode(compiled(program(SEVEN), "-fgpu-rdc"))))
    link = check(hiprtc.hiprtcLinkCreate(0, None, None))
    check(hiprtc.hiprtcLinkAddFile(link, hip.hipJitInputLLVMBitcode, str(path), 0, None, None))
    module = check(hip.hipModuleLoadData(check(hiprtc.hiprtcLinkComplete(link))[0]))
    check(hiprtc.hiprtcLinkDestroy(link))
    same(results(check(hip.hipModuleGetFunction(module, "k")), 1, 1, "i4"), 7)


@pytest.mark.device_results
def test_the_oldest_way_of_instantiating_a_graph():
    graph, out, one = check(hip.hipGraphCreate(0)), on_device(np.zeros(1, "i4")), hip.dim3()
    node = hip.hipKernelNodeParams(func=kernel(SEVEN), gridDim=one, blockDim=one, kernelParams=(out,))
    check(hip.hipGraphAddKernelNode(graph, None, 0, node))
    executable, failed = check(hip.hipGraphInstantiate(graph, bytearray(16), 16))
    check(hip.hipGraphLaunch(executable, None))
    assert (failed, on_host(out)[0]) == (None, 7)


@pytest.mark.device_results
def test_the_device_works_after_a_reset_and_after_a_context_is_destroyed():
    source = f"""
        from hip import check, hip
        from tests.support.kernels import code, results

        def seven():
            module = check(hip.hipModuleLoadData(code({SEVEN!r})))
            print(*results(check(hip.hipModuleGetFunction(module, "k")), 1, 1, "i4"))

        context = check(hip.hipCtxCreate(0, 0))
        seven()
        check(hip.hipCtxDestroy(context))
        seven()
        check(hip.hipExtStreamCreateWithCUMask(1, [1]))
        check(hip.hipDeviceReset())
        seven()
    """
    assert python(source, HIP_PYTHON_BACKEND=os.environ["HIP_PYTHON_BACKEND"]) == ["7"] * 3
