"""Allocations, copies and fills, against NumPy's slices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hip import check, hip
from tests.support.backend import ON_ROCM
from tests.support.kernels import DEFAULT, Status, on_device, on_host, same

Type = hip.hipMemoryType


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, "u1")


@st.composite
def placed(draw, extent):
    """The shape of a volume that holds `extent`, and the slices where it lies; all as depth, height, width."""
    starts = [draw(st.integers(0, 3)) for _ in extent]
    shape = [start + size + draw(st.integers(0, 3)) for start, size in zip(starts, extent, strict=True)]
    return shape, tuple(slice(start, start + size) for start, size in zip(starts, extent, strict=True))


def boxes(dimensions):
    extents = st.tuples(*[st.integers(1, 9)] * dimensions)
    return extents.flatmap(lambda extent: st.tuples(st.just(extent), placed(extent), placed(extent)))


def corner(array, shape, slices):
    return int(array) + int(np.ravel_multi_index([each.start for each in slices], shape))


@given(boxes(1), st.booleans())
def test_a_linear_copy(box, asynchronous):
    (size,), (to_shape, to), (from_shape, source) = box
    expected, values = noise(*to_shape), noise(*from_shape, seed=1)
    target, origin = on_device(expected), on_device(values)
    arguments = corner(target, to_shape, to), corner(origin, from_shape, source), size
    check(hip.hipMemcpyDtoDAsync(*arguments, None) if asynchronous else hip.hipMemcpyDtoD(*arguments))
    expected[to] = values[source]
    same(on_host(target), expected)


@given(boxes(2), st.booleans())
def test_a_2d_copy(box, asynchronous):
    (height, width), (to_shape, to), (from_shape, source) = box
    expected, values = noise(*to_shape), noise(*from_shape, seed=1)
    target = on_device(expected)
    places = corner(target, to_shape, to), to_shape[1], corner(values.ctypes.data, from_shape, source), from_shape[1]
    arguments = *places, width, height, hip.hipMemcpyKind.hipMemcpyHostToDevice
    check(hip.hipMemcpy2DAsync(*arguments, None) if asynchronous else hip.hipMemcpy2D(*arguments))
    expected[to] = values[source]
    same(on_host(target), expected)


@given(boxes(3), st.sampled_from(["runtime", "driver"]))
def test_a_3d_copy(box, form):
    extent, (to_shape, to), (from_shape, source) = box
    got, values = noise(*to_shape), noise(*from_shape, seed=1)
    expected, origin = got.copy(), on_device(values)
    to_start, from_start = ([each.start for each in reversed(slices)] for slices in (to, source))
    if form == "runtime":
        p = hip.hipMemcpy3DParms(extent=hip.hipExtent(*reversed(extent)), kind=DEFAULT)
        p.srcPtr, p.srcPos = hip.hipPitchedPtr(origin, from_shape[2], *from_shape[:0:-1]), hip.hipPos(*from_start)
        p.dstPtr, p.dstPos = hip.hipPitchedPtr(got, to_shape[2], *to_shape[:0:-1]), hip.hipPos(*to_start)
        check(hip.hipMemcpy3D(p))
    else:
        p = hip.HIP_MEMCPY3D(srcMemoryType=Type.hipMemoryTypeDevice, dstMemoryType=Type.hipMemoryTypeHost)
        p.srcDevice, p.dstHost = origin, got
        p.srcXInBytes, p.srcY, p.srcZ, p.srcHeight, p.srcPitch = *from_start, *from_shape[1:]
        p.dstXInBytes, p.dstY, p.dstZ, p.dstHeight, p.dstPitch = *to_start, *to_shape[1:]
        p.Depth, p.Height, p.WidthInBytes = extent
        check(hip.hipDrvMemcpy3D(p))
    expected[to] = values[source]
    same(got, expected)


@given(boxes(3))
def test_2d_and_3d_fills(box):
    extent, (shape, where), _ = box
    expected = noise(*shape)
    target = on_device(expected)
    pitched = hip.hipPitchedPtr(corner(target, shape, where), shape[2], shape[2], shape[1])
    check(hip.hipMemset3D(pitched, 7, hip.hipExtent(*reversed(extent))))
    check(hip.hipMemset2DAsync(corner(target, shape, where), shape[2], 0x1FE, extent[2], extent[1], None))
    expected[where] = 7
    expected[(where[0].start, *where[1:])] = 0xFE
    same(on_host(target), expected)


@pytest.mark.parametrize(("bits", "value"), [(8, 0xA1), (16, 0xA1B2), (32, 0x71B2C3D4)])
def test_a_fill_counts_elements(bits, value):
    target = on_device(np.zeros(6, f"u{bits // 8}"))
    check(getattr(hip, f"hipMemsetD{bits}")(target, value, 2))
    check(getattr(hip, f"hipMemsetD{bits}Async")(target[3:], value, 2, None))
    same(on_host(target), [value, value, 0, value, value, 0])


def test_pitched_memory_holds_its_rows():
    values = noise(5, 77)
    memory, pitch = check(hip.hipMallocPitch(77, 5))
    assert pitch >= 77 and pitch % 16 == 0
    check(hip.hipMemcpy2D(memory, pitch, values, 77, 77, 5, DEFAULT))
    same(on_host(memory, (5, pitch), "u1")[:, :77], values)
    check(hip.hipFree(memory))
    volume = check(hip.hipMalloc3D(hip.hipExtent(77, 5, 3)))
    assert check(hip.hipMemGetAddressRange(volume.ptr))[1] >= volume.pitch * 15 >= 77 * 15
    check(hip.hipFree(volume.ptr))


@pytest.mark.parametrize(
    ("allocate", "free", "kind"),
    [
        (hip.hipMalloc, hip.hipFree, Type.hipMemoryTypeDevice),
        (lambda size: hip.hipHostMalloc(size, 0), hip.hipHostFree, Type.hipMemoryTypeHost),
        (lambda size: hip.hipMallocManaged(size, hip.hipMemAttachGlobal), hip.hipFree, Type.hipMemoryTypeManaged),
    ],
)
def test_an_address_tells_what_it_lies_in(allocate, free, kind):
    memory = check(allocate(1000))
    inside = int(memory) + 100
    found = check(hip.hipPointerGetAttributes(inside))
    assert (found.type, found.device, int(found.devicePointer)) == (kind, 0, inside)
    assert check(hip.hipPointerGetAttribute(hip.HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, inside)) == memory
    assert int(memory) % 256 == 0
    check(free(memory))


def test_registered_memory_is_the_hosts_own():
    values = np.zeros(8192, "u1")
    assert check(hip.hipPointerGetAttributes(values)).type == Type.hipMemoryTypeUnregistered
    check(hip.hipHostRegister(values, values.nbytes, hip.hipHostRegisterMapped))
    # ROCm does not notice a second registration, and one hipHostUnregister ends both.
    again = Status.hipSuccess if ON_ROCM else Status.hipErrorHostMemoryAlreadyRegistered
    assert hip.hipHostRegister(values, values.nbytes, 0)[0] == again
    check(hip.hipMemset(check(hip.hipHostGetDevicePointer(values, 0)), 5, 100))
    check(hip.hipDeviceSynchronize())
    same(values[98:102], [5, 5, 0, 0])
    check(hip.hipHostUnregister(values))
    assert hip.hipHostUnregister(values)[0] == Status.hipErrorHostMemoryNotRegistered


def test_nothing_and_too_much():
    assert not check(hip.hipMalloc(0))
    check(hip.hipFree(None))
    assert hip.hipMalloc(2**60)[0] == Status.hipErrorOutOfMemory


def test_a_second_free_and_a_copy_past_the_end_are_refused():
    memory, values = on_device(np.zeros(64, "u1")), noise(2**22)
    assert hip.hipMemcpyHtoD(int(memory), values, values.nbytes)[0] == Status.hipErrorInvalidValue
    same(on_host(memory), 0)
    address = int(memory)
    check(hip.hipFree(memory))
    assert hip.hipFree(address)[0] == Status.hipErrorInvalidValue


def test_a_pool_accounts_for_stream_ordered_memory():
    location = hip.hipMemLocation(hip.hipMemLocationTypeDevice, 0)
    pool = check(hip.hipMemPoolCreate(hip.hipMemPoolProps(hip.hipMemAllocationTypePinned, location=location)))
    stream = check(hip.hipStreamCreate())
    memory, got = check(hip.hipMallocFromPoolAsync(4096, pool, stream)), np.zeros(4096, "u1")
    check(hip.hipMemsetAsync(memory, 3, 4096, stream))
    check(hip.hipMemcpyAsync(got, memory, 4096, DEFAULT, stream))
    assert check(hip.hipMemPoolGetAttribute(pool, hip.hipMemPoolAttrUsedMemCurrent)) == 4096
    check(hip.hipFreeAsync(memory, stream))
    check(hip.hipStreamSynchronize(stream))
    same(got, 3)
    assert check(hip.hipMemPoolGetAttribute(pool, hip.hipMemPoolAttrUsedMemCurrent)) == 0
    assert check(hip.hipMemPoolGetAttribute(pool, hip.hipMemPoolAttrUsedMemHigh)) == 4096
    check(hip.hipMemPoolSetAttribute(pool, hip.hipMemPoolAttrReleaseThreshold, 2**33))
    assert check(hip.hipMemPoolGetAttribute(pool, hip.hipMemPoolAttrReleaseThreshold)) == 2**33
    check(hip.hipMemPoolDestroy(pool))
