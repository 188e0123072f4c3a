"""What the call path does for the sake of ROCm's own behaviour, checked on the real runtime."""

import ctypes
import struct

import numpy as np
import pytest

from hip import check, hip, hipfft
from tests.support.hsa.dispatches import last_dispatch
from tests.support.kernels import kernel, launch


def test_a_failed_end_of_capture_gives_no_graph_while_a_callback_lives():
    other = check(hip.hipGraphCreate(0))
    check(hip.hipGraphAddHostNode(other, None, 0, hip.hipHostNodeParams(fn=id, userData=0)))
    origin, fork, idle = (check(hip.hipStreamCreate()) for _ in range(3))
    event = check(hip.hipEventCreate())
    check(hip.hipStreamBeginCapture(origin, hip.hipStreamCaptureModeRelaxed))
    check(hip.hipEventRecord(event, origin))
    check(hip.hipStreamWaitEvent(fork, event, 0))
    check(hip.hipLaunchHostFunc(fork, id, None))
    for stream in (fork, origin, idle):
        status, graph = hip.hipStreamEndCapture(stream)
        assert status != hip.hipSuccess and graph is None
    for stream in (fork, origin, idle):
        check(hip.hipStreamDestroy(stream))  # until then, ROCm counts the failed capture as going on
    hip.hipGetLastError()
    check(hip.hipGraphDestroy(other))


@pytest.mark.parametrize("empty", [[], (), np.zeros(0, "u8"), (ctypes.c_void_p * 0)()], ids=type)
def test_an_empty_list_is_passed_as_null(empty):
    stream, graph = check(hip.hipStreamCreate()), check(hip.hipGraphCreate(0))
    check(hip.hipStreamBeginCaptureToGraph(stream, graph, empty, None, 0, hip.hipStreamCaptureModeRelaxed))
    check(hip.hipStreamUpdateCaptureDependencies(stream, empty, 0, 0))
    assert check(hip.hipStreamEndCapture(stream)) == graph


def test_a_range_size_has_all_its_bits():
    memory, attribute = check(hip.hipMalloc(5 << 30)), hip.HIP_POINTER_ATTRIBUTE_RANGE_SIZE
    given, listed = np.full(1, -1, "i8"), np.full(1, -1, "i8")
    check(hip.hipPointerGetAttribute(given, attribute, memory))
    check(hip.hipDrvPointerGetAttributes(1, [attribute], [listed], memory))
    assert [check(hip.hipPointerGetAttribute(attribute, memory[8])), given[0], listed[0]] == [5 << 30] * 3
    check(hip.hipFree(memory))


def test_a_record_of_one_pointer_is_passed_by_value():
    function = kernel('struct W { float *p; }; extern "C" __global__ void k(W a) {}')
    launch(function, 1, np.array([(0x1234,)], [("p", "u8")]))
    check(hip.hipDeviceSynchronize())
    assert last_dispatch().unpack("P") == (0x1234,)
    pinned = check(hip.hipHostMalloc(8, 0))
    launch(function, 1, np.frombuffer(pinned, [("p", "u8")]))
    check(hip.hipDeviceSynchronize())
    assert last_dispatch().unpack("P") == (int(pinned),)


def test_fft_callbacks_in_a_list_reach_the_kernel():
    plan, data = check(hipfft.hipfftPlan1d(8, hipfft.HIPFFT_C2C, 1)), check(hip.hipMalloc(64))
    check(hipfft.hipfftXtSetCallback(plan, [0x1122334455667788], hipfft.HIPFFT_CB_LD_COMPLEX, None))
    check(hipfft.hipfftExecC2C(plan, data, data, hipfft.HIPFFT_FORWARD))
    check(hip.hipDeviceSynchronize())
    assert struct.pack("Q", 0x1122334455667788) in last_dispatch().arguments
    check(hipfft.hipfftDestroy(plan))
