"""What would corrupt memory or crash elsewhere is a status here. Bare addresses get past the bindings' own checks."""

import ctypes
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hip import check, hip, hiprtc
from tests.support.kernels import (
    DEFAULT,
    Status,
    code,
    kernel,
    launch,
    module,
    on_device,
    on_host,
    program,
    results,
    same,
    try_launch,
)
from tests.support.queues import held

Kind = hip.hipMemcpyKind
STORE = 'extern "C" __global__ void k(int *out) { *out = 1; }'


@given(st.integers(0, 120), st.integers(1, 40), st.integers(1, 5), st.integers(1, 40))
def test_a_box_is_taken_only_if_it_ends_within_its_allocation(offset, width, height, pitch):
    memory, source = on_device(np.zeros(100, "u1")), np.ones(200, "u1")
    fits = width <= pitch and offset + (height - 1) * pitch + width <= 100
    status = hip.hipMemcpy2D(int(memory) + offset, pitch, source, width, width, height, DEFAULT)[0]
    assert (status == Status.hipSuccess) == fits
    assert on_host(memory).sum() == width * height * fits
    assert (hip.hipMemset(int(memory) + offset, 1, width)[0] == Status.hipSuccess) == (offset + width <= 100)
    check(hip.hipFree(memory))


def test_sizes_that_overflow_are_refused():
    memory = int(on_device(np.zeros(8, "u1")))
    assert hip.hipMemset2D(memory, 2**63, 0, 1, 3)[0] == Status.hipErrorInvalidValue
    assert hip.hipMemsetD32(memory, 0, 2**62 + 1)[0] == Status.hipErrorInvalidValue
    assert hip.hipMallocPitch(2**40, 2**40)[0] == Status.hipErrorInvalidValue


def test_memory_that_is_not_the_devices_is_refused():
    host, freed = np.zeros(8, "u1"), int(check(hip.hipMalloc(8)))
    assert hip.hipFree(freed + 1)[0] == hip.hipHostFree(freed)[0] == Status.hipErrorInvalidValue
    check(hip.hipFree(freed))
    assert hip.hipMemcpy(freed, host, 8, Kind.hipMemcpyHostToDevice)[0] == Status.hipErrorInvalidValue
    assert hip.hipMemcpy(host, freed, 8, DEFAULT)[0] == Status.hipErrorInvalidValue
    assert hip.hipMemcpy(host, host, 8, Kind.hipMemcpyDeviceToHost)[0] == Status.hipErrorInvalidValue
    assert hip.hipMemset(host, 1, 8)[0] == hip.hipFree(host)[0] == Status.hipErrorInvalidValue


@pytest.mark.parametrize(
    ("create", "destroy", "use", "status"),
    [
        (hip.hipStreamCreate, hip.hipStreamDestroy, hip.hipStreamSynchronize, Status.hipErrorInvalidHandle),
        (hip.hipEventCreate, hip.hipEventDestroy, hip.hipEventQuery, Status.hipErrorInvalidHandle),
        (lambda: hip.hipGraphCreate(0), hip.hipGraphDestroy, hip.hipGraphClone, Status.hipErrorInvalidValue),
        (lambda: hip.hipCtxCreate(0, 0), hip.hipCtxDestroy, hip.hipCtxPushCurrent, Status.hipErrorInvalidContext),
        (
            lambda: hip.hipModuleLoadData(code(STORE)),
            hip.hipModuleUnload,
            hip.hipModuleGetFunctionCount,
            Status.hipErrorInvalidHandle,
        ),
    ],
)
def test_a_destroyed_handle_is_refused_even_after_others_are_made(create, destroy, use, status):
    stale = check(create())
    check(destroy(stale))
    fresh = check(create())
    assert use(stale)[0] == destroy(stale)[0] == status
    check(destroy(fresh))


def test_a_destroyed_program_is_refused():
    stale = program(STORE)
    address = int(stale)
    check(hiprtc.hiprtcDestroyProgram(stale))
    assert hiprtc.hiprtcCompileProgram(address, 0, [])[0] == hiprtc.hiprtcResult.HIPRTC_ERROR_INVALID_PROGRAM


def test_queued_work_keeps_its_module_and_memory(stream):
    loaded, out = module(STORE), on_device(np.zeros(1, "i4"))
    scratch, function = check(hip.hipMallocAsync(4, stream)), check(hip.hipModuleGetFunction(loaded, "k"))
    with held(stream):
        launch(function, 1, scratch, stream=stream)
        check(hip.hipMemcpyDtoDAsync(out, scratch, 4, stream))
        check(hip.hipFreeAsync(scratch, stream))
        check(hip.hipModuleUnload(loaded))
    same(on_host(out), 1)
    assert try_launch(function, 1, out)[0] == Status.hipErrorInvalidHandle


def test_a_graph_whose_memory_was_freed_does_not_launch():
    graph, memory = check(hip.hipGraphCreate(0)), check(hip.hipMalloc(8))
    check(hip.hipGraphAddMemsetNode(graph, None, 0, hip.hipMemsetParams(memory, 1, 1, 0, 7, 8)))
    executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
    check(hip.hipFree(memory))
    assert hip.hipGraphLaunch(executable, None)[0] == Status.hipErrorInvalidValue


def test_graphs_nest_64_deep():
    graph = check(hip.hipGraphCreate(0))
    for depth in range(1, 66):
        graph, child = check(hip.hipGraphCreate(0)), graph
        assert (hip.hipGraphAddChildGraphNode(graph, None, 0, child)[0] == Status.hipSuccess) == (depth <= 64)


def test_a_host_function_that_would_wait_for_itself_is_refused(stream):
    statuses, memory = [], check(hip.hipMalloc(8))
    check(
        hip.hipLaunchHostFunc(stream, lambda _: statuses.extend(hip.hipDeviceSynchronize() + hip.hipFree(memory)), None)
    )
    check(hip.hipStreamSynchronize(stream))
    assert statuses == [Status.hipErrorNotSupported, Status.hipSuccess]


FAULTS = """
#include <assert.h>
__device__ int deep(volatile int *above) { volatile int frame[256]; frame[0] = *above; return deep(frame) + frame[0]; }
extern "C" __global__ void k(int *out, int fault) {
    __syncthreads();
    if (blockIdx.x != 5 || threadIdx.x != 3) return;
    if (fault == 1) *(volatile int *)nullptr = 1;
    if (fault == 2) for (volatile int *p = out;; ++p) *p = 1;
    if (fault == 3) *out = deep(out);
    if (fault == 4) abort();
    assert(fault != 5);
    *out = 60 / (6 - fault);
}
"""


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        *[(fault, Status.hipErrorIllegalAddress) for fault in (1, 2, 3)],
        (4, Status.hipErrorLaunchFailure),
        (5, Status.hipErrorAssert),
    ],
)
def test_a_kernels_fault_is_reported_once_and_the_device_goes_on(fault, status, capfd):
    function = kernel(FAULTS)
    launch(function, 8, on_device(np.zeros(1, "i4")), fault, blocks=64)
    assert hip.hipDeviceSynchronize()[0] == status
    assert ("block (5, 0, 0), thread (3, 0, 0): assertion `fault != 5'" in capfd.readouterr().err) == (fault == 5)
    same(results(function, 8, 1, "i4", 0, blocks=64), 10)


def test_a_packed_buffer_must_hold_all_arguments():
    function, out = kernel(STORE), on_device(np.zeros(1, "i4"))
    buffer = ctypes.c_void_p(int(out))
    for size, status, value in [(4, Status.hipErrorInvalidValue, 0), (8, Status.hipSuccess, 1)]:
        stated = ctypes.c_size_t(size)
        extra = (ctypes.c_void_p * 5)(1, ctypes.addressof(buffer), 2, ctypes.addressof(stated), 3)
        assert (
            hip.hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, None, ctypes.addressof(extra))[0] == status
        )
        same(on_host(out), value)


def test_only_its_own_code_objects_load(tmp_path):
    image, path = code(STORE), tmp_path / "image"
    foreign = Path(hiprtc.__file__).read_bytes()
    for data in [b"", b".version 8.0\n", image[:10], image[: len(image) // 2], image[:-1], foreign]:
        path.write_bytes(data)
        assert hip.hipModuleLoad(str(path))[0] == Status.hipErrorInvalidImage
    path.write_bytes(image[:18] + b"\xe0\0" + image[20:])  # the machine of AMD's GPUs
    assert hip.hipModuleLoad(str(path))[0] == Status.hipErrorNoBinaryForGpu


def test_what_the_back_end_lacks_says_so():
    assert hip.hipProfilerStart()[0] == Status.hipErrorNotSupported
    state, text = check(hip.hipLinkCreate(0, None, None)), b"define void @f() { ret void }"
    assert (
        hip.hipLinkAddData(state, hip.hipJitInputLLVMBitcode, text, len(text), "ir", 0, None, None)[0]
        == Status.hipErrorNotSupported
    )
    assert hip.hipGetLastError()[0] == Status.hipErrorNotSupported
