"""A repeated call takes cached short cuts. It must still see every change, and refuse what a first call does."""

import ctypes
import gc
import struct
import weakref
from unittest import mock

import numpy as np
import pytest

from hip import check, hip, hipblas
from hip._runtime import core
from tests.support import stand_ins
from tests.support.kernels import module
from tests.support.tensors import Exchanged

SOURCE = """
extern "C" __global__ void numbers(int a, unsigned b, long long c, float d, char *e) {}
extern "C" __global__ void single(int a) {}
"""
ONE = (1, 1, 1, 1, 1, 1, 0, None)
LAYOUT = "<iIqf4xQ"
TYPES = (ctypes.c_int, ctypes.c_uint, ctypes.c_longlong, ctypes.c_float, ctypes.c_void_p)


def recorded(library, name, *types):
    """The function, over a C function that does nothing but list its arguments."""
    calls = []
    recorder = ctypes.CFUNCTYPE(ctypes.c_int, *types)(lambda *arguments: calls.append(arguments) or 0)
    return stand_ins.rebound(library, name, lambda _: recorder), calls


@pytest.fixture
def launch():
    """Launches `numbers` twice through `extra`, and gives the bytes that the library received."""
    received = []

    @ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 10, ctypes.POINTER(ctypes.c_size_t))
    def recorder(*arguments):
        extra = arguments[-1]
        received.append(ctypes.string_at(extra[1], ctypes.c_size_t.from_address(extra[3]).value))
        return 0

    function = stand_ins.rebound(hip, "hipModuleLaunchKernel", lambda _: recorder)
    kernel = check(hip.hipModuleGetFunction(module(SOURCE), "numbers"))
    check(function(kernel, *ONE, None, ((0, 0, 0, 0.0, 0), TYPES)))

    def twice(arguments):
        for _ in range(2):
            check(function(kernel, *ONE, None, arguments))
        assert received[-1] == received[-2]
        return received[-1]

    return twice


@pytest.mark.parametrize(
    "values", [(2**31 - 1, 2**32 - 1, 2**63 - 1, 0.5, 2**64 - 1), (-(2**31), 2**30, -1, -2.0, 2**47)]
)
def test_kernel_arguments_at_the_ends_of_their_ranges_are_packed_as_struct_packs_them(launch, values):
    expected = struct.pack(LAYOUT, *values)
    assert launch(values) == expected
    assert launch((values, TYPES)) == expected
    assert launch(tuple(kind(value) for kind, value in zip(TYPES, values, strict=True))) == expected


@pytest.mark.parametrize("values", [(2**32, 0, 0, 0.0, 0), (0, 2**32, 0, 0.0, 0), (0, 0, 2**64, 0.0, 0)])
def test_a_kernel_argument_just_past_its_range_is_refused(launch, values):
    with pytest.raises(OverflowError, match="kernel argument"):
        launch(values)


def test_a_tensor_is_passed_by_its_present_address_and_refused_once_it_has_gaps(launch):
    for array in (np.zeros((2, 4), "f4"), np.zeros(3, "f4")):
        assert launch((1, 2, 3, 4.0, Exchanged(array))) == struct.pack(LAYOUT, 1, 2, 3, 4.0, array.ctypes.data)
    with pytest.raises(ValueError, match="kernel argument 4: the array is not contiguous"):
        launch((1, 2, 3, 4.0, Exchanged(array[::2])))


@pytest.mark.parametrize("nothing", [None, 0])
def test_a_launch_with_no_arguments_in_either_form_is_refused(nothing):
    kernel = check(hip.hipModuleGetFunction(module(SOURCE), "single"))
    with pytest.raises(TypeError, match="'kernelParams': the kernel takes 1 arguments, got none"):
        hip.hipModuleLaunchKernel(kernel, *ONE, nothing, 0)


def test_ints_reach_c_whole_up_to_the_end_of_their_range():
    memset, calls = recorded(hip, "hipMemset", ctypes.c_size_t, ctypes.c_int, ctypes.c_size_t)
    arguments = [(2**57 - 1, 2**31 - 1, 2**64 - 1), (4096, -(2**31), 2**63), (2**47, 2**30, 2**63 - 1)]
    for each in arguments:
        check(memset(*each))
    assert calls == arguments
    with pytest.raises(OverflowError, match="'value'"):
        memset(4096, 2**31, 1)
    for address in (4095, 2**57):
        with pytest.raises(ValueError, match="there is no memory at the address"):
            memset(address, 0, 1)


def test_an_array_is_checked_again_after_it_has_changed():
    memset, _ = recorded(hip, "hipMemset", ctypes.c_size_t, ctypes.c_int, ctypes.c_size_t)
    array = np.zeros(4, "f8")
    for _ in range(2):
        check(memset(array, 0, 32))
    array.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        memset(array, 0, 32)


@pytest.mark.parametrize(("long", "short"), [("S8", "S2"), ("U8", "U1"), ("f8,f8", "i1,i1")])
def test_dtypes_of_one_class_each_have_their_own_size(long, short):
    memset, _ = recorded(hip, "hipMemset", ctypes.c_size_t, ctypes.c_int, ctypes.c_size_t)
    for _ in range(2):
        check(memset(np.zeros(1, long), 0, 8))
    with pytest.raises(ValueError, match=f"needs 8 bytes of it, and it has {np.dtype(short).itemsize}"):
        memset(np.zeros(1, short), 0, 8)


def test_a_scalar_of_the_wrong_type_is_refused_however_often_its_class_was_accepted_elsewhere():
    types = (ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int)
    single, double = (recorded(hipblas, name, *types)[0] for name in ("hipblasSscal", "hipblasDscal"))
    for _ in range(2):
        check(single(1, 0, ctypes.c_float(2), None, 1))
    with pytest.raises(TypeError, match="expected a number of 8 bytes, got one of 4"):
        double(1, 0, ctypes.c_float(2), None, 1)


def test_passing_an_object_does_not_keep_its_class_alive():
    kind = type("Buffer", (bytearray,), {})
    assert int(core.Pointer(kind(8)))
    watched = weakref.ref(kind)
    del kind
    gc.collect()
    assert watched() is None


def test_more_classes_than_the_cache_holds_are_each_read_rightly():
    for number in range(2000):
        base = (ctypes.c_void_p, ctypes.c_size_t)[number % 3 == 0]
        value = type("Word", (base,), {})(8192)
        assert int(core.Pointer(value)) == (8192 if base is ctypes.c_void_p else ctypes.addressof(value))


def test_a_modules_attribute_can_be_replaced_in_every_way():
    original = hip.hipGetDevice
    assert hip.hipGetDevice is original
    with mock.patch.object(hip, "hipGetDevice", "patched"):
        assert hip.hipGetDevice == "patched"
    with mock.patch.dict(vars(hip), hipGetDevice="in the dictionary"):
        assert hip.hipGetDevice == "in the dictionary"
    assert hip.hipGetDevice is original
    assert not hasattr(hipblas, "hipGetDevice")


@pytest.mark.parametrize("name", ["own", "borrowed", "Malloc", "", 'hipFree":0,"hipMalloc', "\udc80", "größe"])
def test_text_that_merely_occurs_in_the_index_of_plans_is_no_attribute(name):
    assert not hasattr(hip, name)
