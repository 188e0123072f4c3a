"""Devices, contexts and the last error."""

import threading

import pytest

from hip import check, hip
from tests.support.kernels import Status, attribute


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("WarpSize", "warpSize"),
        ("MaxThreadsPerBlock", "maxThreadsPerBlock"),
        ("MultiprocessorCount", "multiProcessorCount"),
        ("MaxSharedMemoryPerBlock", "sharedMemPerBlock"),
        ("MaxThreadsPerMultiProcessor", "maxThreadsPerMultiProcessor"),
        ("ComputeCapabilityMajor", "major"),
        ("ManagedMemory", "managedMemory"),
        ("CooperativeLaunch", "cooperativeLaunch"),
    ],
)
def test_an_attribute_agrees_with_its_property(name, field):
    assert attribute(name) == getattr(check(hip.hipGetDeviceProperties(0)), field) > 0


def test_a_device_is_described_alike_by_every_call():
    properties = check(hip.hipGetDeviceProperties(0))
    assert bytes(check(hip.hipDeviceGetName(256, 0))) == properties.name
    assert check(hip.hipDeviceGetUuid(0)).bytes == properties.uuid.bytes
    assert check(hip.hipDeviceComputeCapability(0)) == (properties.major, properties.minor)
    assert check(hip.hipDeviceGetByPCIBusId(bytes(check(hip.hipDeviceGetPCIBusId(32, 0))))) == 0
    free, total = check(hip.hipMemGetInfo())
    assert 0 < free <= total == check(hip.hipDeviceTotalMem(0)) == properties.totalGlobalMem


def test_a_device_that_does_not_exist_is_refused():
    for ordinal in (-1, check(hip.hipGetDeviceCount())):
        assert hip.hipSetDevice(ordinal)[0] == Status.hipErrorInvalidDevice
        assert hip.hipGetDeviceProperties(ordinal)[0] == Status.hipErrorInvalidDevice
    assert check(hip.hipGetDevice()) == 0
    hip.hipGetLastError()


def test_the_last_error_stays_until_read_and_belongs_to_its_thread():
    hip.hipSetDevice(-1)
    check(hip.hipGetDeviceCount())
    elsewhere = []
    thread = threading.Thread(target=lambda: elsewhere.append(hip.hipGetLastError()[0]))
    thread.start()
    thread.join()
    assert elsewhere == [Status.hipSuccess]
    assert hip.hipPeekAtLastError()[0] == hip.hipGetLastError()[0] == Status.hipErrorInvalidDevice
    assert hip.hipGetLastError()[0] == Status.hipSuccess


def test_errors_have_names_and_meanings():
    assert check(hip.hipGetErrorName(Status.hipErrorOutOfMemory)) == "hipErrorOutOfMemory"
    assert check(hip.hipGetErrorString(Status.hipErrorOutOfMemory)) == "out of memory"
    assert check(hip.hipGetErrorString(Status.hipSuccess)) == "no error"
    assert check(hip.hipGetErrorString(Status.hipErrorInvalidValue)) == "invalid argument"


def test_a_limit_reads_back():
    limit = hip.hipLimit_t.hipLimitStackSize
    before = check(hip.hipDeviceGetLimit(limit))
    check(hip.hipDeviceSetLimit(limit, 4096))
    assert check(hip.hipDeviceGetLimit(limit)) == 4096
    check(hip.hipDeviceSetLimit(limit, before))


def test_the_primary_context_is_pushed_and_popped():
    context = check(hip.hipDevicePrimaryCtxRetain(0))
    check(hip.hipCtxPushCurrent(context))
    assert check(hip.hipCtxGetCurrent()) == context
    assert check(hip.hipCtxGetDevice()) == 0
    assert check(hip.hipCtxPopCurrent()) == context
