"""Statuses, handles, structs and numbers."""

import ctypes
import re

import numpy as np
import pytest
from common import Error, Result, ok, on_host
from cuda import bindings
from cuda.bindings import driver, nvrtc, runtime, utils


def test_each_module_has_its_own_status_class():
    assert type(driver.cuInit(0)[0]) is Result
    assert type(runtime.cudaGetDevice()[0]) is Error
    assert type(nvrtc.nvrtcVersion()[0]) is nvrtc.nvrtcResult
    assert not isinstance(Result.CUDA_SUCCESS, Error)


def test_results_are_none_on_failure():
    assert driver.cuDeviceGet(999) == (Result.CUDA_ERROR_INVALID_DEVICE, None)
    assert runtime.cudaGetDeviceProperties(999) == (Error.cudaErrorInvalidDevice, None)
    assert runtime.cudaMalloc(2**60) == (Error.cudaErrorMemoryAllocation, None)
    assert driver.cuMemAlloc(2**60) == (Result.CUDA_ERROR_OUT_OF_MEMORY, None)


def test_errors_have_cudas_names():
    for error in (Result.CUDA_ERROR_OUT_OF_MEMORY, Result.CUDA_ERROR_MPS_CONNECTION_FAILED, Result.CUDA_SUCCESS):
        assert ok(driver.cuGetErrorName(error)) == error.name.encode()
    for error in (Error.cudaErrorMemoryAllocation, Error.cudaErrorInvalidTexture):
        assert ok(runtime.cudaGetErrorName(error)) == error.name.encode()
    assert ok(runtime.cudaGetErrorString(Error.cudaErrorMemoryAllocation)) == b"out of memory"
    assert ok(driver.cuGetErrorString(Result.CUDA_ERROR_OUT_OF_MEMORY)) == b"out of memory"
    assert ok(nvrtc.nvrtcGetErrorString(nvrtc.nvrtcResult(6))) == b"NVRTC_ERROR_COMPILATION"


def test_the_last_error_is_the_runtimes_alone():
    driver.cuDeviceGet(999)
    assert runtime.cudaPeekAtLastError() == (Error.cudaSuccess,)
    runtime.cudaSetDevice(999)
    assert runtime.cudaPeekAtLastError() == runtime.cudaGetLastError() == (Error.cudaErrorInvalidDevice,)
    assert runtime.cudaGetLastError() == (Error.cudaSuccess,)


def test_versions_are_cudas():
    numbers = [driver.cuDriverGetVersion(), runtime.cudaRuntimeGetVersion(), runtime.cudaDriverGetVersion()]
    assert (
        {ok(each) // 1000 for each in numbers} == {driver.CUDA_VERSION // 1000, runtime.CUDART_VERSION // 1000} == {13}
    )
    assert ok(nvrtc.nvrtcVersion())[0] == 13
    assert bindings.__version__.startswith("13.")


def test_handles():
    stream = driver.CUstream(0x50)
    assert int(stream) == ctypes.c_size_t.from_address(stream.getPtr()).value == 0x50
    assert stream == driver.CUstream(0x50) == runtime.cudaStream_t(0x50) != driver.CUstream(0x60)
    assert hash(stream) == hash(driver.CUstream(0x50))
    assert driver.CUstream(0) and driver.CUstream(init_value=0) == driver.CUstream()
    assert int(driver.CUstream(_ptr=stream.getPtr())) == utils.get_cuda_native_handle(stream) == 0x50
    assert (driver.CU_STREAM_LEGACY, runtime.cudaStreamPerThread) == (1, 2)


def test_streams_and_events_pass_between_the_apis():
    stream, event = ok(runtime.cudaStreamCreate()), ok(driver.cuEventCreate(0))
    assert isinstance(stream, driver.CUstream)
    ok(runtime.cudaEventRecord(event, stream))
    ok(driver.cuStreamWaitEvent(runtime.cudaStreamPerThread, int(event), 0))
    ok(driver.cuStreamSynchronize(stream))
    assert driver.cuEventQuery(event) == (Result.CUDA_SUCCESS,)
    ok(driver.cuStreamDestroy(stream))


@pytest.mark.parametrize(
    ("kind", "stored"),
    [(driver.CUdevice, ctypes.c_int), (driver.cuuint64_t, ctypes.c_uint64), (driver.CUdeviceptr, ctypes.c_uint64)],
)
def test_numbers_with_a_class(kind, stored):
    number = kind(7)
    assert int(number) == stored.from_address(number.getPtr()).value == 7
    assert kind(0) and driver.sizeof(kind) == ctypes.sizeof(stored)


def test_an_address_has_no_arithmetic():
    with pytest.raises(TypeError):
        driver.CUdeviceptr(8) + 8


def test_integers_take_floats_and_arrays():
    assert isinstance(ok(driver.cuDeviceGet(np.array(0))), driver.CUdevice)
    ok(runtime.cudaFree(ok(runtime.cudaMalloc(np.uint32(64)))))


def test_an_address_may_be_a_float_and_an_enum_the_other_apis():
    address = ok(driver.cuMemAlloc(64))
    assert int(ok(driver.cuMemGetAddressRange(int(address) + 8.0))[0]) == int(address)
    assert ok(runtime.cudaDeviceGetAttribute(driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0)) == 32


def test_whatever_int_takes_is_a_handle():
    class Foreign:
        def __init__(self, value):
            self.value = int(value)

        def __int__(self):
            return self.value

    stream, address = Foreign(ok(driver.cuStreamCreate(0))), Foreign(ok(driver.cuMemAlloc(4)))
    ok(driver.cuMemsetD8Async(address, 3, 4, stream))
    assert on_host(address, 4, "u1") == [3] * 4


def test_structs_have_cudas_layout():
    params = driver.CUDA_MEMSET_NODE_PARAMS()
    params.dst, params.pitch, params.value, params.elementSize, params.width, params.height = 1, 2, 3, 4, 5, 6
    assert ctypes.string_at(params.getPtr(), 40) == np.array([1, 0, 2, 0, 3, 4, 5, 0, 6, 0], "u4").tobytes()
    assert isinstance(params.dst, driver.CUdeviceptr)
    assert driver.CUDA_MEMSET_NODE_PARAMS(_ptr=params.getPtr()).width == 5


def test_fields_start_as_in_cuda():
    params = runtime.cudaKernelNodeParams()
    assert (params.gridDim.z, params.blockDim.y, runtime.dim3().x, params.func) == (1, 1, 1, 0)
    assert driver.CUDA_KERNEL_NODE_PARAMS().func == driver.CUfunction(0)
    assert driver.CUlaunchConfig().attrs == []
    pitched = runtime.make_cudaPitchedPtr(16, 2, 3, 4)
    assert (pitched.ptr, pitched.ysize, runtime.make_cudaExtent(1, 2, 3).depth) == (16, 4, 3)
    assert ok(runtime.cudaCreateChannelDesc(8, 16, 0, 0, runtime.cudaChannelFormatKind(2))).y == 16


def test_a_field_takes_a_list_of_structs():
    config, attribute = driver.CUlaunchConfig(), driver.CUlaunchAttribute()
    attribute.value.priority = 3
    config.attrs = [attribute, driver.CUlaunchAttribute()]
    assert [each.value.priority for each in config.attrs] == [3, 0]


def test_devices():
    properties, Attribute = ok(runtime.cudaGetDeviceProperties(0)), driver.CUdevice_attribute
    name = ok(driver.cuDeviceGetName(256, 0))
    assert (len(name), name.split(b"\0")[0]) == (256, properties.name)
    assert ok(driver.cuDeviceGetUuid(0)).bytes == properties.uuid.bytes
    assert ok(driver.cuDeviceTotalMem(0)) == properties.totalGlobalMem
    assert re.match(rb"\w{4}:\w\w:\w\w", ok(runtime.cudaDeviceGetPCIBusId(32, 0)))
    pairs = {
        Attribute.CU_DEVICE_ATTRIBUTE_WARP_SIZE: 32,
        Attribute.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: properties.maxThreadsDim[2],
        Attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: properties.multiProcessorCount,
        Attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: properties.major,
        Attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: properties.sharedMemPerBlock,
        Attribute.CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_HANDLE_SUPPORTED: 0,
    }
    assert {each: ok(driver.cuDeviceGetAttribute(each, 0)) for each in pairs} == pairs
    assert (
        ok(runtime.cudaDeviceGetAttribute(runtime.cudaDeviceAttr.cudaDevAttrWarpSize, 0)) == properties.warpSize == 32
    )


def test_the_profiler_can_be_started():
    assert runtime.cudaProfilerStart() == runtime.cudaProfilerStop() == (Error.cudaSuccess,)


def test_an_entry_point_can_be_called():
    address, found = ok(driver.cuGetProcAddress(b"cuDeviceGetCount", 13000, 0))
    count = ctypes.c_int()
    assert ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(address)(ctypes.addressof(count)) == found == 0
    assert count.value == ok(driver.cuDeviceGetCount())


def test_ptx_versions():
    assert utils.get_minimal_required_cuda_ver_from_ptx_ver(utils.get_ptx_ver("//\n.version 8.7\n")) == 12080


def test_every_attribute_of_a_device_has_a_value():
    unknown_to_hip = re.compile("_MAX$|GPU_PCI_")
    wanted = [each for each in driver.CUdevice_attribute if each < 148 and not unknown_to_hip.search(each.name)]
    assert [each for each in wanted if driver.cuDeviceGetAttribute(each, 0)[0]] == []
    properties, Attribute = ok(runtime.cudaGetDeviceProperties(0)), runtime.cudaDeviceAttr
    names = ["MaxTexture2DLayeredLayers", "MaxSurface3DHeight", "MaxTexture2DLinearPitch", "TccDriver"]
    assert [ok(runtime.cudaDeviceGetAttribute(getattr(Attribute, f"cudaDevAttr{name}"), 0)) for name in names] == [
        properties.maxTexture2DLayered[2],
        properties.maxSurface3D[1],
        properties.maxTexture2DLinear[2],
        properties.tccDriver,
    ]


@pytest.mark.parametrize("kind", [driver.CUstream, driver.CUdeviceptr, runtime.cudaSurfaceObject_t, driver.cuuint64_t])
def test_an_object_with_ptr_lives_in_that_memory(kind):
    memory = np.array([5], "u8")
    made = kind(_ptr=memory.ctypes.data)
    memory[0] = 248
    assert (made.getPtr(), int(made), repr(made)) == (memory.ctypes.data, 248, repr(kind(248)))
    assert isinstance(made, kind)


def test_a_call_reads_such_an_object_when_it_is_made():
    memory = np.zeros(3, "u8")
    stream, address = driver.CUstream(_ptr=memory[0:].ctypes.data), driver.CUdeviceptr(_ptr=memory[1:].ctypes.data)
    value = driver.cuuint32_t(_ptr=memory[2:].ctypes.data)
    memory[:] = int(ok(driver.cuStreamCreate(1))), int(ok(driver.cuMemAlloc(4))), 77
    assert ok(runtime.cudaStreamGetFlags(stream)) == 1 and stream == driver.CUstream(int(memory[0]))
    ok(driver.cuStreamWriteValue32(stream, address, value, 0))
    assert on_host(address, 1, "u4") == [77]
    params = driver.CUDA_MEMSET_NODE_PARAMS()
    params.dst = address
    assert int(params.dst) == memory[1]


def test_c_fills_in_a_number_through_its_address():
    number = driver.cuuint64_t()
    ctypes.c_uint64.from_address(number.getPtr()).value = 2**40
    assert int(number) == 2**40


def test_char_arrays_take_lists_and_may_be_full():
    handle, properties = driver.CUmemFabricHandle(), runtime.cudaDeviceProp()
    handle.data, properties.name, properties.luid = list(range(192, 256)), b"n" * 256, [1, -2] * 4
    assert (handle.data, properties.name, properties.luid) == (bytes(range(192, 256)), b"n" * 256, b"\x01\xfe" * 4)


def test_a_struct_is_shown_field_by_field():
    descriptor = driver.CUmemAccessDesc()
    descriptor.location.id = 3
    assert re.fullmatch(r"location :\n    type : .+\n    id : 3\nflags : .+", repr(descriptor))
    assert repr(driver.CUdeviceptr(16)) == "<CUdeviceptr 16>"


def test_a_number_must_fit_its_type():
    assert int(driver.cuuint32_t(2**32 - 1)) == 2**32 - 1
    with pytest.raises(OverflowError):
        driver.cuuint32_t(2**32)
