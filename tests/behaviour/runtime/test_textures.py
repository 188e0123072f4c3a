"""Arrays, textures and surfaces."""

import numpy as np
import pytest

from hip import check, hip
from tests.support.backend import ON_ROCM
from tests.support.kernels import DEFAULT, attribute, kernel, launch, on_device, on_host, same

pytestmark = pytest.mark.beyond_stand_in("images")
IMAGE = np.arange(32, dtype="f4").reshape(4, 8)
ROW = IMAGE[0].nbytes
SAMPLE = """
extern "C" __global__ void k(float *out, hipTextureObject_t image) {
    out[threadIdx.x] = tex2D<float>(image, threadIdx.x + 1.0f, 1.5f);
}
"""
# Halfway between neighbours in the second row, and clamped at its end.
SAMPLED = [*(IMAGE[1, :-1] + 0.5), IMAGE[1, -1]]


def floats():
    return hip.hipChannelFormatDesc(32, 0, 0, 0, hip.hipChannelFormatKindFloat)


@pytest.fixture(autouse=True)
def _images():
    if ON_ROCM and not attribute("ImageSupport"):
        assert hip.hipMallocArray(floats(), 8, 4, 0)[0] == hip.hipErrorNotSupported
        pytest.skip("needs a GPU with image support, which AMD's Instinct MI300 series lacks")


@pytest.fixture
def array():
    made = check(hip.hipMallocArray(floats(), 8, 4, hip.hipArraySurfaceLoadStore))
    check(hip.hipMemcpy2DToArray(made, 0, 0, IMAGE, ROW, ROW, 4, DEFAULT))
    yield made
    check(hip.hipFreeArray(made))


def contents(array):
    values = np.zeros_like(IMAGE)
    check(hip.hipMemcpy2DFromArray(values, ROW, array, 0, 0, ROW, 4, DEFAULT))
    return values


def resource(array):
    made = hip.hipResourceDesc(resType=hip.hipResourceTypeArray)
    made.res.array.array = array
    return made


def sampled(texture):
    out = on_device(np.zeros(8, "f4"))
    launch(kernel(SAMPLE), 8, out, texture)
    return on_host(out)


@pytest.mark.gpu
def test_a_texture_interpolates_and_describes_itself(array):
    how = hip.hipTextureDesc(filterMode=hip.hipFilterModeLinear, addressMode=[hip.hipAddressModeClamp] * 3)
    view = hip.hipResourceViewDesc(format=hip.hipResViewFormatFloat1, width=8, height=4)
    texture = check(hip.hipCreateTextureObject(resource(array), how, view))
    same(sampled(texture), SAMPLED)
    assert check(hip.hipGetTextureObjectTextureDesc(texture)).filterMode == hip.hipFilterModeLinear
    assert check(hip.hipGetTextureObjectResourceDesc(texture)).res.array.array == array
    assert check(hip.hipGetTextureObjectResourceViewDesc(texture)).width == 8
    check(hip.hipDestroyTextureObject(texture))


@pytest.mark.gpu
def test_the_drivers_form_of_a_texture(array):
    what = hip.HIP_RESOURCE_DESC(resType=hip.HIP_RESOURCE_TYPE_ARRAY)
    what.res.array.hArray = array
    how = hip.HIP_TEXTURE_DESC(
        filterMode=hip.HIP_TR_FILTER_MODE_LINEAR, addressMode=[hip.HIP_TR_ADDRESS_MODE_CLAMP] * 3
    )
    texture = check(hip.hipTexObjectCreate(what, how, None))
    same(sampled(texture), SAMPLED)
    assert check(hip.hipTexObjectGetTextureDesc(texture)).filterMode == hip.HIP_TR_FILTER_MODE_LINEAR
    assert check(hip.hipTexObjectGetResourceDesc(texture)).res.array.hArray == array
    check(hip.hipTexObjectDestroy(texture))


@pytest.mark.gpu
def test_a_kernel_writes_a_surface(array):
    surface = check(hip.hipCreateSurfaceObject(resource(array)))
    source = 'extern "C" __global__ void k(hipSurfaceObject_t s) { surf2Dwrite(-1.0f, s, 4 * threadIdx.x, 2); }'
    launch(kernel(source), 8, surface)
    same(contents(array), np.where(np.arange(4)[:, None] == 2, -1, IMAGE))
    check(hip.hipDestroySurfaceObject(surface))


def test_an_array_describes_itself(array):
    channels, extent, flags = check(hip.hipArrayGetInfo(array))
    assert (channels.x, channels.f, extent.width, extent.height) == (32, hip.hipChannelFormatKindFloat, 8, 4)
    assert flags == hip.hipArraySurfaceLoadStore
    assert check(hip.hipGetChannelDesc(array)).x == 32
    flat, solid = check(hip.hipArrayGetDescriptor(array)), check(hip.hipArray3DGetDescriptor(array))
    assert (flat.Width, flat.Format, solid.Height, solid.Depth) == (8, hip.HIP_AD_FORMAT_FLOAT, 4, 0)


@pytest.mark.gpu
def test_copies_between_arrays_and_their_mipmap_levels(array):
    mipmap = check(hip.hipMallocMipmappedArray(floats(), hip.hipExtent(16, 8, 0), 2, 0))
    level = check(hip.hipGetMipmappedArrayLevel(mipmap, 1))
    check(hip.hipMemcpy2DArrayToArray(level, 0, 0, array, 0, 0, ROW, 4, hip.hipMemcpyDeviceToDevice))
    same(contents(level), IMAGE)
    check(hip.hipFreeMipmappedArray(mipmap))


def test_the_drivers_copies_of_arrays():
    shape = hip.HIP_ARRAY_DESCRIPTOR(Width=32, Height=0, Format=hip.HIP_AD_FORMAT_FLOAT, NumChannels=1)
    first, second = (check(hip.hipArrayCreate(shape)) for _ in range(2))
    between, back = on_device(np.zeros_like(IMAGE)), np.zeros_like(IMAGE)
    check(hip.hipMemcpyHtoA(first, 0, IMAGE, IMAGE.nbytes))
    check(hip.hipMemcpyAtoD(between, first, 0, IMAGE.nbytes))
    check(hip.hipMemcpyDtoA(second, 0, between, IMAGE.nbytes))
    check(hip.hipMemcpyAtoA(first, 0, second, ROW, ROW))
    check(hip.hipMemcpyAtoH(back, first, 0, IMAGE.nbytes))
    same(back, IMAGE[[1, 1, 2, 3]])
    for each in (first, second):
        check(hip.hipArrayDestroy(each))


def test_a_volume_goes_in_by_the_runtimes_copy_and_out_by_the_drivers():
    volume, back = IMAGE.reshape(2, 2, 8), np.zeros((2, 2, 8), "f4")
    array = check(hip.hipMalloc3DArray(floats(), hip.hipExtent(8, 2, 2), 0))
    source = hip.hipPitchedPtr(volume, ROW, 8, 2)
    check(
        hip.hipMemcpy3D(
            hip.hipMemcpy3DParms(srcPtr=source, dstArray=array, extent=hip.hipExtent(8, 2, 2), kind=DEFAULT)
        )
    )
    out = hip.HIP_MEMCPY3D(
        srcMemoryType=hip.hipMemoryTypeArray, srcArray=array, WidthInBytes=ROW, Height=2, Depth=2,
        dstMemoryType=hip.hipMemoryTypeHost, dstHost=back, dstPitch=ROW, dstHeight=2,
    )  # fmt: skip
    check(hip.hipDrvMemcpy3D(out))
    same(back, volume)
    check(hip.hipFreeArray(array))
