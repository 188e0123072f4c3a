"""Binding arguments, and the form of results."""

import ctypes
import enum
import inspect
import mmap
import pickle

import numpy as np
import pytest

import hip as package
from codegen.description import catalogue
from hip import check, hip, hipblas, hiprtc, hipsolver, rccl, roctx


def test_keywords_are_the_names_in_c():
    assert check(hip.hipDeviceGetAttribute(deviceId=0, attr=hip.hipDeviceAttributeWarpSize)) in (32, 64)
    assert "from_" in inspect.signature(hip.hipGraphAddDependencies).parameters


@pytest.mark.parametrize(
    ("arguments", "named", "message"),
    [
        ((), {}, "hipMalloc.. missing required argument 'size'"),
        ((1, 2), {}, "hipMalloc.. takes at most 1 positional"),
        ((1,), {"size": 1}, "multiple values for argument 'size'"),
        ((), {"ptr": 1, "size": 1}, "unexpected keyword argument 'ptr'"),
    ],
)
def test_arguments_that_do_not_bind(arguments, named, message):
    with pytest.raises(TypeError, match=message):
        hip.hipMalloc(*arguments, **named)


def test_an_optional_result_is_filled_or_returned():
    given, by_name = hip.hipDeviceProp_t(), hip.hipDeviceProp_t()
    assert hip.hipGetDeviceProperties(given, 0) == (hip.hipSuccess,)
    assert hip.hipGetDeviceProperties(deviceId=0, prop=by_name) == (hip.hipSuccess,)
    assert given.name
    for returned in (hip.hipGetDeviceProperties(0), hip.hipGetDeviceProperties(deviceId=0)):
        assert check(returned).name == given.name == by_name.name


def test_default_arguments(upload):
    array = upload(np.zeros(4, "u1"))
    check(hip.hipMemsetAsync(array, 9, 4))
    assert inspect.signature(hip.hipMemsetAsync).parameters["stream"].default is None
    assert inspect.signature(hip.hipMemsetAsync_spt).parameters["stream"].default == int(hip.hipStreamPerThread)


def test_a_failed_call_gives_zeroed_results():
    status, value = hip.hipDeviceGetAttribute(hip.hipDeviceAttributeWarpSize, 9999)
    assert (status, value) == (hip.hipErrorInvalidDevice, 0)
    assert hip.hipMalloc(2**60)[1] is None
    hip.hipGetLastError()


def test_a_value_that_goes_in_and_comes_back():
    previous = check(hip.hipThreadExchangeStreamCaptureMode(hip.hipStreamCaptureModeRelaxed))
    assert check(hip.hipThreadExchangeStreamCaptureMode(previous)) is hip.hipStreamCaptureModeRelaxed


def test_lists_of_nodes():
    graph = check(hip.hipGraphCreate(0))
    assert check(hip.hipGraphGetNodes(graph)) == ([], 0)
    first = check(hip.hipGraphAddEmptyNode(graph, None, 0))
    second = check(hip.hipGraphAddEmptyNode(graph, [first], 1))
    assert check(hip.hipGraphGetEdges(graph)) == ([first], [second], 1)
    room, count = np.zeros(2, "u8"), ctypes.c_size_t(2)
    check(hip.hipGraphGetNodes(graph, room, count))
    assert set(room) == {int(first), int(second)}
    for short in ((room[:1], count), (room[:1],)):
        with pytest.raises(ValueError, match=r"'nodes'.*needs 16 bytes"):
            hip.hipGraphGetNodes(graph, *short)
    with pytest.raises(ValueError, match="pDependencies"):
        hip.hipGraphAddEmptyNode(graph, [first], 2)
    with pytest.raises(TypeError, match="element 1"):
        hip.hipGraphAddEmptyNode(graph, [first, graph], 2)
    check(hip.hipGraphDestroy(graph))


def test_attributes_come_back_typed(upload):
    array = upload(np.zeros(64, "u1"))
    assert check(hip.hipPointerGetAttribute(hip.HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, array)) is hip.hipMemoryTypeDevice
    assert check(hip.hipPointerGetAttribute(hip.HIP_POINTER_ATTRIBUTE_IS_MANAGED, array)) is False
    assert int(check(hip.hipPointerGetAttribute(hip.HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, array[8]))) == int(array) + 8
    with pytest.raises(ValueError, match=r"'data'.*needs 8 bytes"):
        hip.hipPointerGetAttribute(ctypes.c_int(), hip.HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, array)
    with pytest.raises(TypeError, match="must be given as a buffer"):
        hip.hipPointerGetAttribute(hip.HIP_POINTER_ATTRIBUTE_P2P_TOKENS, array)
    pool, threshold = check(hip.hipDeviceGetDefaultMemPool(0)), hip.hipMemPoolAttrReleaseThreshold
    for value in (2**64 - 1, 2**33, ctypes.c_uint64(5), 0):
        check(hip.hipMemPoolSetAttribute(pool, threshold, value))
        assert check(hip.hipMemPoolGetAttribute(pool, threshold)) == getattr(value, "value", value)


def test_a_number_is_not_taken_for_an_address_that_is_only_reserved():
    pool, threshold = check(hip.hipDeviceGetDefaultMemPool(0)), hip.hipMemPoolAttrReleaseThreshold
    reserved = mmap.mmap(-1, mmap.PAGESIZE)
    number = np.frombuffer(reserved, "u1").ctypes.data
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(number), mmap.PAGESIZE, 0) == 0
    for value in (number, 0):
        check(hip.hipMemPoolSetAttribute(pool, threshold, value))
        assert check(hip.hipMemPoolGetAttribute(pool, threshold)) == value


def test_range_attributes_come_back_typed():
    memory = check(hip.hipMallocManaged(4096, hip.hipMemAttachGlobal))
    check(hip.hipMemAdvise(memory, 4096, hip.hipMemAdviseSetReadMostly, 0))
    assert check(hip.hipMemRangeGetAttribute(4, hip.hipMemRangeAttributeReadMostly, memory, 4096)) == 1
    assert len(check(hip.hipMemRangeGetAttribute(8, hip.hipMemRangeAttributeAccessedBy, memory, 4096))) == 2
    check(hip.hipFree(memory))


def test_enums():
    status = hip.hipError_t.hipErrorNoDevice
    assert (str(status), f"{status}", f"{status:d}", f"{status:>17}") == (
        status.name,
        status.name,
        "100",
        " " + status.name,
    )
    assert isinstance(status, enum.IntEnum) and hip.hipError_t.ctypes_type() is ctypes.c_uint
    unknown = hip.hipError_t(4242)
    assert isinstance(unknown, hip.hipError_t) and unknown == 4242 and "4242" in str(unknown)
    assert pickle.loads(pickle.dumps([status, unknown])) == [status, unknown]
    assert hiprtc.hiprtcJITInputType.HIPRTC_JIT_INPUT_LLVM_BITCODE is hiprtc.HIPRTC_JIT_INPUT_LLVM_BITCODE
    assert hipsolver.HIPSOLVER_OP_N is hipblas.HIPBLAS_OP_N
    with pytest.raises(TypeError, match=r"'attr'.*hipDeviceAttribute_t"):
        hip.hipDeviceGetAttribute(hip.hipMemcpyHostToDevice, 0)


def test_constants_and_helpers():
    assert int(hip.hipEventReleaseToSystem) == 0x80000000
    assert hip.hipEventReleaseToSystem == -(2**31) and hip.hipEventReleaseToSystem != -1
    assert hip.hipStreamPerThread == hip.hipStream_t(2)
    assert rccl.NCCL_CONFIG_INITIALIZER.magic == 0xCAFEBEEF
    assert list(hip.make_hipExtent(1, d=3, h=2)) == [1, 2, 3]
    with pytest.raises(TypeError, match="make_hipExtent"):
        hip.make_hipExtent(1)
    assert roctx.roctxMark is roctx.roctxMarkA
    assert package.HIP_VERSION_TUPLE[:2] == (hip.HIP_VERSION_MAJOR, hip.HIP_VERSION_MINOR)
    assert package.hip_version_name == package.HIP_VERSION_NAME


def test_check():
    assert check(hip.hipDeviceSynchronize()) is None
    assert len(check(hip.hipMemGetInfo())) == 2
    assert check((7,)) == 7
    with pytest.raises(package.Error) as caught:
        check(hip.hipSetDevice(9999))
    hip.hipGetLastError()
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.name) == (hip.hipErrorInvalidDevice, "hipErrorInvalidDevice")
    assert error.message == check(hip.hipGetErrorString(error.status)) and error.message in str(error)
    with pytest.raises(RuntimeError, match="HIPBLAS_STATUS_INVALID_VALUE"):
        check((hipblas.HIPBLAS_STATUS_INVALID_VALUE,))
    with pytest.raises(TypeError, match="check"):
        check(hip.hipSuccess)


@pytest.mark.parametrize("library", catalogue.load())
def test_every_name_can_be_made(library):
    module = getattr(package, library)
    functions = [each for name in module.__all__ if inspect.isbuiltin(each := getattr(module, name))]
    assert functions
    assert pickle.loads(pickle.dumps(functions[-1])) is functions[-1]


@pytest.mark.parametrize("name", ["hipJitOptionLto", "HIPRTC_JIT_LTO"])
def test_a_link_option_has_either_of_its_names(name):
    assert list(hiprtc.ext.HiprtcLinkCreateOpts(**{name: 1})) == [1, [hip.hipJitOptionLto], [1]]
    with pytest.raises(TypeError, match=f"argument '{name}'"):
        hiprtc.ext.HiprtcLinkCreateOpts(**{name: 1.5})


@pytest.mark.parametrize("name", ["hipJitOptionNothing", "ctypes_type", "HIPRTC_SUCCESS"])
def test_what_is_no_link_option(name):
    with pytest.raises(TypeError, match="is no link option"):
        hiprtc.ext.HiprtcLinkCreateOpts(**{name: 1})
