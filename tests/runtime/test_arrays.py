"""DeviceArray: slicing, and passing to and from other libraries."""

import gc
import os
import time
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from hip import DeviceArray, check, hip
from hip._util.types import NDBuffer, Pointer
from tests.support.kernels import module, on_host
from tests.support.tensors import Exchanged

DEVICE_TYPE = {"cpu": 1, "nvidia": 2, "rocm": 10}[os.environ["HIP_PYTHON_BACKEND"]]


@given(st.data(), arrays.array_shapes(min_dims=0, max_dims=4, min_side=0), st.sampled_from(["u1", "f4", "c16"]))
def test_slices_are_numpys(data, shape, dtype):
    expected = np.arange(np.prod(shape, dtype=int)).astype(dtype).reshape(shape)
    got = NDBuffer(expected)
    for _ in range(2):
        index = data.draw(arrays.basic_indices(expected.shape, allow_newaxis=True))
        parts = index if isinstance(index, tuple) else (index,)
        expected, got = expected[parts if ... in parts else (*parts, ...)], got[index]
        assert (got.shape, got.size, got.nbytes) == (expected.shape, expected.size, expected.nbytes)
        for view in (np.asarray(got), np.from_dlpack(got)):
            np.testing.assert_array_equal(view, expected, strict=True)
        if expected.flags.c_contiguous or expected.flags.f_contiguous:
            assert int(Pointer(got)) == expected.ctypes.data or not expected.size
        else:
            with pytest.raises(ValueError, match="contiguous"):
                Pointer(got)


@pytest.mark.parametrize(
    ("index", "error"),
    [
        (3, IndexError),
        (-4, IndexError),
        ((0, 0, 0), IndexError),
        ((..., ...), IndexError),
        ([0], TypeError),
        (True, TypeError),
    ],
)
def test_bad_indices(index, error):
    with pytest.raises(error):
        NDBuffer(np.zeros((3, 3)))[index]


def test_a_slice_bounds_a_call_and_an_element_is_an_address(upload):
    host = np.arange(12, dtype="i4").reshape(3, 4)
    device = upload(host)
    assert on_host(device[1, :]).tolist() == host[1].tolist() and type(device[1]) is DeviceArray
    with pytest.raises(ValueError, match="has 16"):
        hip.hipMemset(device[1], 0, 17)
    check(hip.hipMemset(device[2, 1], 0, 12))
    with pytest.raises(ValueError, match="has 12"):
        hip.hipMemset(device[2, 1], 0, 13)


def test_configure(upload):
    array = upload(np.zeros(24, "u1"))
    assert array.configure(typestr="float32") is array
    assert (array.shape, array.typestr, array.itemsize, array.rank, array.size) == ((6,), "float32", 4, 1, 6)
    array.configure(shape=(2, 3), stream=hip.hipStream_t(64), read_only=True)
    assert array.__cuda_array_interface__ == {
        "version": 3, "shape": (2, 3), "strides": None, "typestr": "<f4", "data": (int(array), True), "stream": 64,
    }  # fmt: skip
    for wrong in (
        {"shape": (7,)},
        {"shape": (-2, -3)},
        {"typestr": "O"},
        {"typestr": "f4", "itemsize": 8},
        {"shape": [1] * 65},
    ):
        with pytest.raises(ValueError, match="configure"):
            array.configure(**wrong)
    assert (array.shape, array.is_read_only, array.stream_as_int) == ((2, 3), True, 64)
    assert array.configure(shape=(2,), _force=True).shape == (2,)
    assert DeviceArray(int(array)).configure(shape=(3,), typestr=np.float64).nbytes == 24


@pytest.mark.parametrize("name", ["?", "b", "int16", ">u4", "l", "half", "D", "g", "M8[ms]", "U3", "V7", "S2"])
def test_element_types_are_numpys(name):
    array = DeviceArray(8).configure(shape=(1,), typestr=name)
    assert (array.__cuda_array_interface__["typestr"], array.itemsize) == (np.dtype(name).str, np.dtype(name).itemsize)


def test_only_memory_that_the_cpu_can_read_is_a_buffer(upload):
    device = upload(np.zeros(8, "u1"))
    for array in (device, DeviceArray(int(device))):
        for reader in (memoryview, np.asarray):
            with pytest.raises(BufferError, match="hipMemcpy"):
                reader(array)
    for allocate, free in [(hip.hipHostMalloc, hip.hipHostFree), (hip.hipMallocManaged, hip.hipFree)]:
        array = check(allocate(16, 1)).configure(typestr="i4")
        np.asarray(array)[:] = [1, 2, 3, 4]
        assert np.asarray(DeviceArray(int(array)).configure(shape=4, typestr="i4")).tolist() == [1, 2, 3, 4]
        tail = array[2:]
        assert on_host(tail).tolist() == [3, 4]
        check(free(array))
        with pytest.raises(BufferError, match="freed"):
            memoryview(tail)


def test_it_wraps_a_foreign_array_and_keeps_it(upload):
    class Foreign:
        __cuda_array_interface__ = upload(np.arange(6.0).reshape(2, 3)).__cuda_array_interface__

    foreign = Foreign()
    alive, row = weakref.ref(foreign), DeviceArray(foreign)[1]
    del foreign
    assert on_host(row).tolist() == [3, 4, 5] and alive() is not None
    del row
    assert alive() is None


def test_dlpack_between_device_arrays(upload, stream):
    array = upload(np.arange(6, dtype="i2").reshape(2, 3))
    assert array.__dlpack_device__() == (DEVICE_TYPE, 0)
    twin = DeviceArray.from_dlpack(array[:, ::2], stream=stream)
    assert (int(twin), twin.shape, twin.strides, twin.typestr) == (int(array), (2, 2), (6, 4), "<i2")
    assert "dltensor_versioned" in repr(array.__dlpack__(max_version=(1, 0))) and '"dltensor"' in repr(
        array.__dlpack__()
    )
    for wrong in ({"copy": True}, {"dl_device": (7, 0)}):
        with pytest.raises(BufferError):
            array.__dlpack__(**wrong)


def test_dlpack_keeps_the_producer_for_just_as_long_as_it_is_used():
    host = np.arange(4.0)
    alive, view = weakref.ref(host), np.from_dlpack(DeviceArray.from_dlpack(host))
    unused = NDBuffer(host).__dlpack__()
    del host, unused
    assert view.tolist() == [0, 1, 2, 3] and alive() is not None
    del view
    gc.collect()
    assert alive() is None


def test_dlpack_keeps_read_only():
    frozen = DeviceArray.from_dlpack(np.frombuffer(bytes(8)))
    assert frozen.is_read_only and not np.from_dlpack(frozen).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        frozen.__dlpack__()


def test_dlpack_orders_the_consumer_after_the_producer(upload):
    producer, consumer = (check(hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking)) for _ in range(2))
    array, seen = upload(np.zeros(4, "u1")).configure(stream=producer), np.zeros(4, "u1")
    check(hip.hipLaunchHostFunc(producer, time.sleep, 0.1))
    check(hip.hipMemsetAsync(array, 7, 4, producer))
    check(hip.hipMemcpyDtoHAsync(seen, DeviceArray.from_dlpack(array, stream=consumer), 4, consumer))
    check(hip.hipStreamSynchronize(consumer))
    assert seen.tolist() == [7] * 4
    for each in (producer, consumer):
        check(hip.hipStreamDestroy(each))


@pytest.mark.parametrize("pinned", [False, True])
def test_freed_memory_is_neither_read_nor_written(pinned):
    array = check(hip.hipHostMalloc(8, 0) if pinned else hip.hipMalloc(8))
    part, kernel = array[4:], check(hip.hipModuleGetFunction(module('extern "C" __global__ void k(int *) {}'), "k"))
    check((hip.hipHostFree if pinned else hip.hipFree)(array))
    for freed in (array, part):
        with pytest.raises(ValueError, match=r"hipMemcpy\(\) argument 'dst': the array's memory has been freed"):
            hip.hipMemcpy(freed, bytes(4), 4, hip.hipMemcpyDefault)
        with pytest.raises(ValueError, match="kernel argument 0: the array's memory has been freed"):
            hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, (freed,), None)


def test_a_type_alone_gives_an_address_no_size(upload):
    array, host = DeviceArray(int(upload(np.arange(4, dtype="f4")))).configure(typestr="float32"), np.zeros(4, "f4")
    check(hip.hipMemcpyDtoH(host, array, host.nbytes))
    assert host.tolist() == [0, 1, 2, 3]


def test_half_of_dlpack_is_no_tensor():
    half = type("Half", (), {"__dlpack__": lambda self, **_: None})()
    with pytest.raises(TypeError, match=r"hipMemset\(\) argument 'dst': expected a tensor"):
        hip.hipMemset(half, 0, 1)


@pytest.mark.parametrize("order", "CF")
def test_a_tensor_is_viewed_through_the_c_exchange_api(upload, order):
    source, tensor = upload(np.arange(7, dtype="f4")), Exchanged(np.zeros((2, 3), "f4", order))
    check(hip.hipMemcpyDtoH(tensor, source, 24))
    assert (tensor.array.ravel(order).tolist(), tensor.exports) == ([0, 1, 2, 3, 4, 5], 0)
    with pytest.raises(ValueError, match="needs 28 bytes of it, and it has 24"):
        hip.hipMemcpyDtoH(tensor, source, 28)
    with pytest.raises(ValueError, match="not contiguous"):
        hip.hipMemcpyDtoH(Exchanged(tensor.array[:, ::2]), source, 4)
