"""Allocations, copies and their attributes."""

import array
import ctypes

import numpy as np
import pytest
from common import Error, Kind, Result, ok, on_device, on_host
from cuda.bindings import driver, runtime

Attribute = driver.CUpointer_attribute
DATA = np.arange(12, dtype="f4")


def test_the_driver_gives_a_class_and_the_runtime_an_int():
    first, second = ok(driver.cuMemAlloc(48)), ok(runtime.cudaMalloc(48))
    assert (type(first), type(second), type(ok(runtime.cudaMallocHost(8)))) == (driver.CUdeviceptr, int, int)
    ok(runtime.cudaMemcpy(first, array.array("f", DATA), 48, Kind.cudaMemcpyHostToDevice))
    ok(driver.cuMemcpy(second, first, 48))
    ok(driver.cuMemsetD32(second + 40, 0, 1))
    assert on_host(second, 12) == [*range(10), 0, 11]
    base, size = ok(driver.cuMemGetAddressRange(int(first) + 4))
    assert (int(base), size) == (int(first), 48)
    assert driver.cuMemFree(first) == (Result.CUDA_SUCCESS,)


def test_a_copy_past_an_allocation_is_a_status():
    assert driver.cuMemcpyHtoD(ok(driver.cuMemAlloc(8)), bytes(2**23), 2**23) == (Result.CUDA_ERROR_INVALID_VALUE,)


def test_asynchronous_copies_with_pinned_memory():
    stream = ok(driver.cuStreamCreate(driver.CUstream_flags.CU_STREAM_NON_BLOCKING))
    pinned = ok(driver.cuMemHostAlloc(48, driver.CU_MEMHOSTALLOC_PORTABLE))
    ok(driver.cuMemcpyAsync(pinned, on_device(DATA), 48, stream))
    ok(driver.cuStreamSynchronize(stream))
    assert ctypes.string_at(pinned, 48) == DATA.tobytes()
    assert ok(driver.cuStreamGetFlags(stream)) == runtime.cudaStreamNonBlocking


def test_the_drivers_3d_copy():
    copy, out, source = driver.CUDA_MEMCPY3D(), np.zeros(4, "f4"), on_device(DATA)
    copy.srcMemoryType, copy.srcDevice = driver.CUmemorytype.CU_MEMORYTYPE_DEVICE, source
    copy.dstMemoryType, copy.dstHost = driver.CUmemorytype.CU_MEMORYTYPE_HOST, out
    copy.srcPitch, copy.srcHeight, copy.srcXInBytes, copy.dstPitch, copy.dstHeight = 12, 2, 4, 8, 1
    copy.WidthInBytes, copy.Height, copy.Depth = 8, 1, 2
    ok(driver.cuMemcpy3D(copy))
    assert out.tolist() == [1, 2, 7, 8]


def test_the_runtimes_3d_copy():
    extent, copy, out = runtime.make_cudaExtent(12, 2, 2), runtime.cudaMemcpy3DParms(), np.zeros(12, "f4")
    pitched = ok(runtime.cudaMalloc3D(extent))
    copy.srcPtr, copy.dstPtr = runtime.make_cudaPitchedPtr(DATA, 12, 3, 2), pitched
    copy.extent, copy.kind = extent, Kind.cudaMemcpyHostToDevice
    ok(runtime.cudaMemcpy3D(copy))
    ok(runtime.cudaMemcpy2D(out, 12, pitched.ptr, pitched.pitch, 12, 4, Kind.cudaMemcpyDeviceToHost))
    assert out.tolist() == DATA.tolist()


def test_pointer_attributes_have_their_types():
    address = on_device(DATA)

    def get(name):
        return ok(driver.cuPointerGetAttribute(getattr(Attribute, f"CU_POINTER_ATTRIBUTE_{name}"), int(address) + 4))

    assert get("MEMORY_TYPE") == driver.CUmemorytype.CU_MEMORYTYPE_DEVICE
    assert get("CONTEXT") == ok(driver.cuCtxGetCurrent())
    assert isinstance(get("RANGE_START_ADDR"), driver.CUdeviceptr)
    assert (int(get("RANGE_START_ADDR")), get("RANGE_SIZE"), get("DEVICE_ORDINAL")) == (int(address), 48, 0)
    assert get("IS_MANAGED") is False
    wanted = [Attribute.CU_POINTER_ATTRIBUTE_RANGE_SIZE, Attribute.CU_POINTER_ATTRIBUTE_IS_MANAGED]
    assert ok(driver.cuPointerGetAttributes(2, wanted, address)) == [48, False]


def test_kinds_of_memory():
    Type, managed = runtime.cudaMemoryType, ok(runtime.cudaMallocManaged(64, runtime.cudaMemAttachGlobal))
    addresses = [ok(runtime.cudaMalloc(8)), ok(runtime.cudaMallocHost(8)), managed]
    found = [ok(runtime.cudaPointerGetAttributes(each)) for each in addresses]
    assert [each.type for each in found] == [
        Type.cudaMemoryTypeDevice,
        Type.cudaMemoryTypeHost,
        Type.cudaMemoryTypeManaged,
    ]
    assert (found[0].devicePointer, found[0].hostPointer) == (addresses[0], 0)
    assert ok(driver.cuPointerGetAttribute(Attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, managed)) == 2


def test_advice():
    managed, location = ok(runtime.cudaMallocManaged(4096, runtime.cudaMemAttachGlobal)), runtime.cudaMemLocation()
    location.type, Range = runtime.cudaMemLocationType.cudaMemLocationTypeHost, runtime.cudaMemRangeAttribute
    ok(runtime.cudaMemAdvise(managed, 4096, runtime.cudaMemoryAdvise.cudaMemAdviseSetPreferredLocation, location))
    ok(runtime.cudaMemPrefetchAsync(managed, 4096, location, 0, 0))
    preferred, accessors = Range.cudaMemRangeAttributePreferredLocation, Range.cudaMemRangeAttributeAccessedBy
    assert ok(runtime.cudaMemRangeGetAttribute(4, preferred, managed, 4096)) == runtime.cudaCpuDeviceId
    both = ok(runtime.cudaMemRangeGetAttributes([4, 8], [preferred, accessors], 2, managed, 4096))
    assert both == [-1, [runtime.cudaInvalidDeviceId] * 2]


def test_pools():
    properties, Pool = runtime.cudaMemPoolProps(), runtime.cudaMemPoolAttr
    properties.allocType = runtime.cudaMemAllocationType.cudaMemAllocationTypePinned
    properties.location.type = runtime.cudaMemLocationType.cudaMemLocationTypeDevice
    pool = ok(runtime.cudaMemPoolCreate(properties))
    # A number is a number, even if there is memory at that address.
    for threshold in (2**64 - 1, DATA.ctypes.data):
        ok(runtime.cudaMemPoolSetAttribute(pool, Pool.cudaMemPoolAttrReleaseThreshold, driver.cuuint64_t(threshold)))
        found = ok(runtime.cudaMemPoolGetAttribute(pool, Pool.cudaMemPoolAttrReleaseThreshold))
        assert (type(found), int(found)) == (driver.cuuint64_t, threshold)
    ok(runtime.cudaMemPoolSetAttribute(pool, Pool.cudaMemPoolReuseAllowOpportunistic, 0))
    assert ok(runtime.cudaMemPoolGetAttribute(pool, Pool.cudaMemPoolReuseAllowOpportunistic)) == 0
    ok(driver.cuMemFreeAsync(ok(driver.cuMemAllocFromPoolAsync(64, pool, 0)), 0))
    assert runtime.cudaDeviceSynchronize() == (Error.cudaSuccess,)


def test_a_stream_writes_and_waits():
    word, stream = on_device(np.zeros(1, "u4")), ok(driver.cuStreamCreate(0))
    ok(driver.cuStreamWriteValue32(stream, word, driver.cuuint32_t(2**31), 0))
    ok(driver.cuStreamWaitValue32(stream, word, 2**31, driver.CUstreamWaitValue_flags.CU_STREAM_WAIT_VALUE_EQ))
    assert on_host(word, 1, "u4") == [2**31]


def test_callbacks():
    seen, stream = [], ok(runtime.cudaStreamCreate())
    host = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(seen.append)
    full = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(lambda *all: seen.append(all))
    ok(runtime.cudaLaunchHostFunc(stream, runtime.cudaHostFn_t(_ptr=ctypes.addressof(host)), 7))
    ok(driver.cuStreamAddCallback(stream, driver.CUstreamCallback(_ptr=ctypes.addressof(full)), 8, 0))
    ok(runtime.cudaStreamSynchronize(stream))
    assert seen == [7, (int(stream), 0, 8)]


def test_memory_that_the_driver_does_not_know_has_no_type():
    found = driver.cuPointerGetAttribute(Attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, DATA.ctypes.data)
    assert found == (Result.CUDA_ERROR_INVALID_VALUE, None)


def test_a_device_may_read_and_write_its_memory():
    flags = ok(driver.cuPointerGetAttribute(Attribute.CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, on_device(DATA)))
    assert flags == driver.CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS.CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE


def test_a_range_of_five_gibibytes():
    address = ok(driver.cuMemAlloc(5 << 30))
    assert ok(driver.cuPointerGetAttribute(Attribute.CU_POINTER_ATTRIBUTE_RANGE_SIZE, address)) == 5 << 30
    ok(driver.cuMemFree(address))


def test_the_drivers_copy_between_peers():
    copy, source, target = driver.CUDA_MEMCPY3D_PEER(), on_device(DATA), on_device(np.zeros(4, "f4"))
    copy.srcMemoryType = copy.dstMemoryType = driver.CUmemorytype.CU_MEMORYTYPE_DEVICE
    copy.srcContext = copy.dstContext = ok(driver.cuCtxGetCurrent())
    copy.srcDevice, copy.srcPitch, copy.srcHeight, copy.srcXInBytes = source, 12, 2, 4
    copy.dstDevice, copy.dstPitch, copy.dstHeight = target, 8, 1
    copy.WidthInBytes, copy.Height, copy.Depth = 8, 1, 2
    ok(driver.cuMemcpy3DPeer(copy))
    assert on_host(target, 4) == [1, 2, 7, 8]


def test_runs_of_bytes_in_arrays_go_on_into_the_next_row():
    element = ok(runtime.cudaCreateChannelDesc(32, 0, 0, 0, runtime.cudaChannelFormatKind.cudaChannelFormatKindFloat))
    status, first = runtime.cudaMallocArray(element, 3, 5, 0)
    if status == Error.cudaErrorNotSupported:
        assert ok(runtime.cudaGetDeviceProperties(0)).maxSurface1D == 0  # AMD's gfx94x has no images
        return
    second = ok(runtime.cudaMallocArray(element, 4, 4, 0))
    out = np.zeros(10, "f4")
    ok(runtime.cudaMemcpyToArrayAsync(first, 4, 0, DATA, 48, Kind.cudaMemcpyHostToDevice, 0))
    ok(runtime.cudaMemcpyArrayToArray(second, 8, 1, first, 8, 0, 40, Kind.cudaMemcpyDeviceToDevice))
    ok(runtime.cudaMemcpyFromArrayAsync(out, second, 8, 1, 40, Kind.cudaMemcpyDeviceToHost, 0))
    ok(runtime.cudaDeviceSynchronize())
    assert out.tolist() == DATA[1:11].tolist()
    ok(runtime.cudaMemcpy2DArrayToArray(second, 0, 0, first, 0, 1, 12, 1, Kind.cudaMemcpyDeviceToDevice))
    ok(driver.cuMemcpyAtoH(out, int(second), 0, 12))
    assert out[:3].tolist() == [2, 3, 4]
    past_the_end = runtime.cudaMemcpyArrayToArray(second, 8, 1, first, 8, 0, 44, Kind.cudaMemcpyDeviceToDevice)
    assert past_the_end == (Error.cudaErrorInvalidValue,)


def test_the_default_pool_of_a_location():
    location, pinned = driver.CUmemLocation(), driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
    location.type = driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
    assert int(ok(driver.cuMemGetDefaultMemPool(location, pinned))) == int(ok(driver.cuDeviceGetDefaultMemPool(0)))


@pytest.mark.parametrize("is_managed", [False, True])
def test_pools_of_host_and_of_managed_memory(is_managed):
    properties, Pool, stream = driver.CUmemPoolProps(), driver.CUmemPool_attribute, ok(driver.cuStreamCreate(0))
    properties.allocType = driver.CUmemAllocationType(2 if is_managed else 1)
    properties.location.type = driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_HOST
    pool = ok(driver.cuMemPoolCreate(properties))
    ok(driver.cuMemPoolSetAttribute(pool, Pool.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, driver.cuuint64_t(2**33)))
    address = ok(driver.cuMemAllocFromPoolAsync(4096, pool, stream))
    ok(driver.cuMemcpyAsync(address, on_device(DATA), 48, stream))
    ok(driver.cuStreamSynchronize(stream))
    assert ctypes.string_at(int(address), 48) == DATA.tobytes()
    assert int(ok(driver.cuMemPoolGetAttribute(pool, Pool.CU_MEMPOOL_ATTR_USED_MEM_CURRENT))) == 4096
    ok(driver.cuMemFreeAsync(address, stream))
    ok(driver.cuStreamSynchronize(stream))
    wanted = [Pool.CU_MEMPOOL_ATTR_USED_MEM_CURRENT, Pool.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD]
    assert [int(ok(driver.cuMemPoolGetAttribute(pool, each))) for each in wanted] == [0, 2**33]
    ok(driver.cuMemPoolDestroy(pool))


def test_registered_ranges_may_not_overlap():
    memory = np.zeros(3 * 4096, "u1")
    start = memory.ctypes.data
    ok(runtime.cudaHostRegister(start, 8192, 0))
    assert runtime.cudaHostRegister(start + 4096, 8192, 0) == (Error.cudaErrorHostMemoryAlreadyRegistered,)
    ok(runtime.cudaHostUnregister(start))
