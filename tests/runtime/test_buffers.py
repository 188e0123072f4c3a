"""What stands for memory, and what is refused before any is touched."""

import array
import ctypes
import mmap
import threading
import weakref

import numpy as np
import pytest

from hip import Pointer, check, hip, hiprtc
from tests.support.kernels import compiled, on_host, program

DATA = bytes(range(1, 17))


class Pair(ctypes.Structure):
    _fields_ = (("One", ctypes.c_uint64), ("Other", ctypes.c_uint64))


class Addressed:
    def __init__(self):
        self.memory = ctypes.create_string_buffer(16)

    def as_c_void_p(self):
        return ctypes.c_void_p(ctypes.addressof(self.memory))


class Foreign:
    def __init__(self, target, **changes):
        self.__cuda_array_interface__ = {**target.__cuda_array_interface__, **changes}


@pytest.mark.parametrize(
    "make",
    [
        lambda: bytearray(16),
        lambda: memoryview(bytearray(20))[4:],
        lambda: array.array("i", [0] * 4),
        lambda: mmap.mmap(-1, 16),
        lambda: np.zeros((2, 2), "i4", order="F"),
        lambda: np.zeros(2, "M8[s]"),
        lambda: np.zeros(2, [("Oh", "i4"), ("b", "f4")]).view(np.recarray),
        lambda: Pair(),
        lambda: ctypes.c_longdouble(),
        lambda: ctypes.byref(Pair()),
        lambda: ctypes.pointer(Pair()),
        lambda: Pointer(bytearray(24))[8],
        Addressed,
    ],
)
def test_destinations(upload, make):
    target = make()
    check(hip.hipMemcpyDtoH(target, upload(np.frombuffer(DATA, "u1")), 16))
    assert ctypes.string_at(int(Pointer(target)), 16) == DATA


@pytest.mark.parametrize(
    ("make", "error", "reason"),
    [
        (lambda: bytes(16), ValueError, "read-only"),
        (lambda: np.frombuffer(bytes(16)), ValueError, "read-only"),
        (lambda: ctypes.c_char_p(bytes(16)), ValueError, "read-only"),
        (lambda: Pointer(bytes(32))[4], ValueError, "read-only"),
        (lambda: np.zeros(8, "i4")[::2], ValueError, "contiguous"),
        (lambda: memoryview(bytearray(32))[::2], ValueError, "contiguous"),
        (lambda: np.zeros(4, object), TypeError, "Python objects"),
        (lambda: np.zeros(4, [("a", "O")]).view(np.recarray), TypeError, "Python objects"),
        (lambda: (ctypes.py_object * 4)(), TypeError, "Python objects"),
        (lambda: bytearray(15), ValueError, "needs 16 bytes of it, and it has 15"),
        (lambda: ctypes.c_int(), ValueError, "has 4"),
        (lambda: ctypes.byref(Pair(), 8), ValueError, "has 8"),
        (lambda: ctypes.pointer(ctypes.c_int()), ValueError, "has 4"),
        (lambda: Pointer(bytearray(16))[1], ValueError, "has 15"),
        (lambda: hip.dim3(), ValueError, "has 12"),
        (lambda: [0] * 16, TypeError, "got list"),
        (lambda: "text", TypeError, "got str"),
        (lambda: 1.0, TypeError, "got float"),
        (lambda: True, TypeError, "got bool"),
        (lambda: -1, OverflowError, "-1"),
        (lambda: 2**64, OverflowError, "between"),
    ],
)
def test_refused_destinations(upload, make, error, reason):
    with pytest.raises(error, match=rf"hipMemcpyDtoH\(\) argument 'dst': .*{reason}"):
        hip.hipMemcpyDtoH(make(), upload(np.zeros(16, "u1")), 16)


def test_numpy_integers_are_addresses(upload):
    source, target = upload(np.frombuffer(DATA, "u1")), np.zeros(16, "u1")
    check(hip.hipMemcpyDtoH(np.uint64(target.ctypes.data), np.int64(int(source)), np.uint8(16)))
    assert target.tobytes() == DATA


def test_foreign_device_arrays(upload):
    target = upload(np.zeros((2, 8), "u1"))
    check(hip.hipMemcpyHtoD(Foreign(target), DATA, 16))
    assert on_host(target).tobytes() == DATA
    for changes, reason in [
        ({"strides": (16, 2)}, "contiguous"),
        ({"shape": (15,)}, "has 15"),
        ({"data": (int(target), True)}, "read-only"),
        ({"typestr": "|O"}, "no type"),
        ({"mask": target}, "masked"),
    ]:
        with pytest.raises(ValueError, match=reason):
            hip.hipMemcpyHtoD(Foreign(target, **changes), bytes(16), 16)
    assert on_host(target).tobytes() == DATA


def test_a_buffer_cannot_be_resized_during_the_call(upload, stream):
    source, target, gate, entered = (
        upload(np.frombuffer(DATA, "u1")),
        bytearray(16),
        threading.Event(),
        threading.Event(),
    )

    class Size:
        def __index__(self):
            entered.set()
            gate.wait()
            return 16

    caller = threading.Thread(target=lambda: hip.hipMemcpyDtoH(target, source, Size()))
    caller.start()
    entered.wait()
    try:
        with pytest.raises(BufferError):
            target.clear()
    finally:
        gate.set()
        caller.join()
    assert target == DATA
    target.clear()


@pytest.mark.parametrize(
    ("call", "needed"),
    [
        (lambda d: hip.hipMemset(d, 0, 24), 24),
        (lambda d: hip.hipMemsetD16(d, 0, 12), 24),
        (lambda d: hip.hipMemsetD32Async(d, 0, 6), 24),
        (lambda d: hip.hipMemsetD2D32(d, 16, 0, 2, 2), 24),
        (lambda d: hip.hipMemset2D(d, 10, 0, 4, 3), 24),
        (lambda d: hip.hipMemcpy2D(d, 10, bytes(12), 4, 4, 3, hip.hipMemcpyHostToDevice), 24),
        (lambda d: hip.hipMemcpy2D(bytearray(12), 4, d, 10, 4, 3, hip.hipMemcpyDeviceToHost), 24),
        (lambda d: hip.hipMemset3D(hip.hipPitchedPtr(d, 8, 8, 3), 0, (4, 2, 2)), 36),
        (
            lambda d: hip.hipMemcpyParam2D(
                hip.hip_Memcpy2D(
                    srcMemoryType=hip.hipMemoryTypeHost, srcHost=bytes(8), srcPitch=4, WidthInBytes=4, Height=2,
                    dstMemoryType=hip.hipMemoryTypeDevice, dstDevice=d, dstPitch=8, dstXInBytes=2, dstY=1,
                )
            ),
            22,
        ),
        (
            lambda d: hip.hipMemcpy3D(
                hip.hipMemcpy3DParms(
                    srcPtr=hip.make_hipPitchedPtr(d, 8, 8, 2), srcPos=(1, 0, 1), extent=(4, 2, 1),
                    dstPtr=hip.make_hipPitchedPtr(bytearray(8), 4, 4, 2), kind=hip.hipMemcpyDeviceToHost,
                )
            ),
            29,
        ),
    ],
)  # fmt: skip
def test_just_enough_is_taken_and_one_byte_less_is_not(upload, call, needed):
    memory = upload(np.zeros(256, "u1"))
    check(call(memory[:needed]))
    check(hip.hipDeviceSynchronize())
    with pytest.raises(ValueError, match=f"needs {needed} bytes"):
        call(memory[: needed - 1])


def test_a_size_that_would_wrap_is_refused():
    with pytest.raises(ValueError, match="needs"):
        hip.hipMemset2D(bytearray(8), 2**63, 0, 1, 3)


def test_results_of_hiprtc():
    made = compiled(program('extern "C" __global__ void k() {}'))
    size = check(hiprtc.hiprtcGetCodeSize(made))
    room = bytearray(size)
    check(hiprtc.hiprtcGetCode(made, room))
    assert room == check(hiprtc.hiprtcGetCode(made))
    for wrong in (bytearray(size - 1), bytes(size), None):
        with pytest.raises(ValueError, match="'code'"):
            hiprtc.hiprtcGetCode(made, wrong)
    check(hiprtc.hiprtcDestroyProgram(made.createRef()))


def test_host_results_must_fit_and_be_the_hosts(upload):
    with pytest.raises(ValueError, match=r"'prop'.*needs 1472"):
        hip.hipGetDeviceProperties(bytearray(100), 0)
    with pytest.raises(ValueError, match="got device memory"):
        hip.hipGetDeviceProperties(upload(np.zeros(2000, "u1")), 0)
    with pytest.raises(TypeError, match="expected a hipDeviceProp_t, got dim3"):
        hip.hipGetDeviceProperties(hip.dim3(), 0)
    with pytest.raises(ValueError, match="must not be None"):
        hip.hipMemcpy3D(None)
    with pytest.raises(ValueError, match="limit"):
        hip.hipDeviceGetName(2**31 - 1, 0)
    with pytest.raises(ValueError, match="negative"):
        hip.hipDeviceGetName(-1, 0)


def test_host_arrays_take_lists_but_not_other_widths():
    with pytest.raises(TypeError, match="elements of 4 bytes, got elements of 8"):
        hip.hipExtStreamCreateWithCUMask(1, np.array([1], "i8"))
    with pytest.raises(OverflowError, match=r"'cuMask': element 1"):
        hip.hipExtStreamCreateWithCUMask(2, [1, -1])
    with pytest.raises(ValueError, match="needs 12 bytes"):
        hip.hipExtStreamCreateWithCUMask(3, [1, 1])
    with pytest.raises(TypeError, match="takes a buffer"):
        hip.hipExtStreamGetCUMask(None, 1, [0])


def test_registered_memory_is_kept_until_it_is_unregistered():
    memory = np.zeros(1 << 20, "u1")
    alive, address = weakref.ref(memory), memory.ctypes.data
    with pytest.raises(ValueError, match="'hostPtr': the call needs"):
        hip.hipHostRegister(memory, memory.nbytes + 1, 0)
    check(hip.hipHostRegister(memory, memory.nbytes, 0))
    del memory
    assert alive() is not None
    check(hip.hipHostUnregister(address))
    assert alive() is None


def test_a_handle_is_no_memory(stream):
    with pytest.raises(TypeError, match=r"hipMemcpy\(\) argument 'dst': expected memory, got a handle"):
        hip.hipMemcpy(stream, bytes(8), 8, hip.hipMemcpyDefault)


def test_a_ctypes_pointer_is_bounded_by_what_it_was_made_from():
    numbers = (ctypes.c_int * 2)()
    pointer = ctypes.cast(numbers, ctypes.POINTER(ctypes.c_int))
    check(hip.hipMemcpy(pointer, bytes([1, 0, 0, 0, 2, 0, 0, 0]), 8, hip.hipMemcpyHostToHost))
    assert list(numbers) == [1, 2]
    for short, size in ((pointer, 8), (ctypes.byref(numbers, 4), 4), (ctypes.byref(numbers, 12), 0)):
        with pytest.raises(ValueError, match=f"needs 9 bytes of it, and it has {size}"):
            hip.hipMemcpy(short, bytes(9), 9, hip.hipMemcpyHostToHost)
