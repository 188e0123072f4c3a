"""What the CPU back end lacks: textures and virtual memory."""

import numpy as np
from common import Kind, kernel, ok, on_device, on_host
from cuda.bindings import driver, runtime


def test_a_texture():
    channel = ok(runtime.cudaCreateChannelDesc(32, 0, 0, 0, runtime.cudaChannelFormatKind.cudaChannelFormatKindFloat))
    made = runtime.cudaMallocArray(channel, 2, 2, 0)
    if made[0] == runtime.cudaError_t.cudaErrorNotSupported:  # AMD's Instinct MI300 series has no textures.
        from hip import hip

        assert hip.hipDeviceGetAttribute(hip.hipDeviceAttributeImageSupport, 0) == (hip.hipSuccess, 0)
        return
    array, data = ok(made), np.array([0, 1, 2, 3], "f4")
    ok(runtime.cudaMemcpy2DToArray(array, 0, 0, data, 8, 8, 2, Kind.cudaMemcpyHostToDevice))
    resource, sampling = runtime.cudaResourceDesc(), runtime.cudaTextureDesc()
    resource.resType, resource.res.array.array = runtime.cudaResourceType.cudaResourceTypeArray, array
    sampling.filterMode = runtime.cudaTextureFilterMode.cudaFilterModeLinear
    sampling.addressMode = [runtime.cudaTextureAddressMode.cudaAddressModeClamp] * 3
    texture, out = ok(runtime.cudaCreateTextureObject(resource, sampling, None)), on_device(np.zeros(1, "f4"))
    function = kernel('extern "C" __global__ void k(float *o, cudaTextureObject_t t) { *o = tex2D<float>(t, 1, 1); }')
    ok(driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, ((out, texture), (None, None)), 0))
    assert on_host(out, 1) == [1.5]
    assert ok(runtime.cudaGetTextureObjectResourceDesc(texture)).res.array.array == array
    assert ok(runtime.cudaArrayGetInfo(array))[1].width == 2


def test_virtual_memory():
    properties, access = driver.CUmemAllocationProp(), driver.CUmemAccessDesc()
    properties.type = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
    properties.location.type = access.location.type = driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
    access.flags = driver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE
    size = ok(driver.cuMemGetAllocationGranularity(properties, driver.CUmemAllocationGranularity_flags(0)))
    address, memory = ok(driver.cuMemAddressReserve(size, 0, 0, 0)), ok(driver.cuMemCreate(size, properties, 0))
    ok(driver.cuMemMap(address, size, 0, memory, 0))
    ok(driver.cuMemSetAccess(address, size, [access], 1))
    ok(driver.cuMemsetD8(address, 9, 2))
    assert on_host(address, 2, "u1") == [9, 9]
    assert ok(driver.cuMemGetAccess(access.location, address)) == access.flags
