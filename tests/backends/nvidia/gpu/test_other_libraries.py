"""One process shared with PyTorch and CuPy."""

import threading

import numpy as np
import pytest

from hip import check, hip
from hip._util.types import DeviceArray
from tests.support.kernels import kernel, launch, on_device, on_host, same

pytestmark = pytest.mark.gpu
# Long enough that work which is not ordered after it sees the old values.
SLOW_ADD = """
extern "C" __global__ void k(float *values, float amount) {
    for (long long start = wall_clock64(); wall_clock64() - start < 200000000;) {}
    values[threadIdx.x] += amount;
}
"""
DOUBLE = 'extern "C" __global__ void k(float *values) { values[threadIdx.x] *= 2; }'


class PyTorch:
    def __init__(self):
        self.module = pytest.importorskip("torch")
        self.stream = self.module.cuda.Stream()
        self.address = self.stream.cuda_stream

    def on_its_stream(self):
        return self.module.cuda.stream(self.stream)

    def view(self, array):
        return self.module.as_tensor(array, device="cuda")

    def ones(self):
        return self.module.ones(4, device="cuda")


class CuPy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")
        self.stream = self.module.cuda.Stream(non_blocking=True)
        self.address = self.stream.ptr

    def on_its_stream(self):
        return self.stream

    def view(self, array):
        return self.module.asarray(array)

    def ones(self):
        return self.module.ones(4, "f4")


@pytest.fixture(params=[PyTorch, CuPy])
def other(request):
    made = request.param()
    # Loading a kernel waits for the device, which would hide a missing order.
    with made.on_its_stream():
        assert (made.ones() * 2).tolist() == [2] * 4
    return made


@pytest.fixture
def stream():
    made = check(hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking))
    yield made
    check(hip.hipStreamDestroy(made))


def address_of(array):
    return array.__cuda_array_interface__["data"][0]


@pytest.mark.parametrize("protocol", ["dlpack", "array interface"])
def test_our_array_is_theirs_without_a_copy(other, protocol):
    values = np.arange(12, dtype="f4").reshape(3, 4)
    ours = on_device(values)
    theirs = (other.module.from_dlpack if protocol == "dlpack" else other.view)(ours[1:, ::2])
    assert (address_of(theirs), theirs.tolist()) == (int(ours) + 16, values[1:, ::2].tolist())
    theirs += 100
    values[1:, ::2] += 100
    same(on_host(ours), values)


@pytest.mark.parametrize("wrap", [DeviceArray.from_dlpack, DeviceArray, lambda array: array])
def test_their_array_is_ours_without_a_copy(other, wrap):
    theirs = other.ones()
    ours = wrap(theirs)
    assert address_of(ours) == address_of(theirs)
    launch(kernel(DOUBLE), 3, ours)
    assert theirs.tolist() == [2, 2, 2, 1]


def test_their_stream_waits_for_ours_through_dlpack(other, stream):
    ours = on_device(np.ones(4, "f4")).configure(stream=stream)
    launch(kernel(SLOW_ADD), 4, ours, 2.0, stream=stream)
    with other.on_its_stream():
        theirs = other.module.from_dlpack(ours)
        assert hip.hipStreamQuery(stream)[0] == hip.hipErrorNotReady, "the host was made to wait"
        assert (theirs * 2).tolist() == [6] * 4


def test_our_stream_waits_for_theirs_through_dlpack(other, stream):
    slow_add, double = kernel(SLOW_ADD), kernel(DOUBLE)
    with other.on_its_stream():
        theirs = other.ones()
        launch(slow_add, 4, theirs, 2.0, stream=other.address)
        ours = DeviceArray.from_dlpack(theirs, stream=stream)
    launch(double, 4, ours, stream=stream)
    same(on_host(ours), [6] * 4)


@pytest.mark.parametrize("other", [CuPy], indirect=True)  # PyTorch's array interface has no stream
def test_the_array_interface_orders_both_ways(other, stream):
    slow_add, double = kernel(SLOW_ADD), kernel(DOUBLE)
    ours = on_device(np.ones(4, "f4")).configure(stream=stream)
    launch(slow_add, 4, ours, 2.0, stream=stream)
    with other.on_its_stream():
        theirs = other.view(ours) * 2
        launch(slow_add, 4, theirs, 1.0, stream=other.address)
        back = DeviceArray(theirs)
    launch(double, 4, back, stream=stream)
    same(on_host(back), [14] * 4)


def test_a_new_thread_works_in_their_context(other):
    theirs, double, seen = other.ones(), kernel(DOUBLE), []
    context = check(hip.hipPointerGetAttribute(hip.HIP_POINTER_ATTRIBUTE_CONTEXT, theirs))
    launch(double, 4, theirs)  # so that the thread's first call is the launch itself

    def work():
        launch(double, 4, theirs)
        seen.append(check(hip.hipCtxGetCurrent()))

    (thread := threading.Thread(target=work)).start()
    thread.join()
    assert (seen, theirs.tolist()) == ([context], [4] * 4)


def test_our_failure_is_not_taken_for_theirs(other):
    assert hip.hipMalloc(1 << 60)[0] == hip.hipErrorOutOfMemory
    assert (other.ones() * 2).tolist() == [2] * 4
    assert hip.hipGetLastError()[0] == hip.hipErrorOutOfMemory


def test_the_device_is_the_one_that_pytorch_sees():
    theirs, ours = PyTorch().module.cuda.get_device_properties(0), check(hip.hipGetDeviceProperties(0))
    assert (ours.name.decode(), ours.totalGlobalMem) == (theirs.name, theirs.total_memory)
    assert (ours.multiProcessorCount, ours.l2CacheSize) == (theirs.multi_processor_count, theirs.L2_cache_size)
    assert ours.gcnArchName.decode() == f"sm_{theirs.major}{theirs.minor}"
