"""Arguments are packed by the kernel's own signature, and without one as C would lay them out."""

import ctypes
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hip import check, hip
from tests.support import stand_ins
from tests.support.kernels import module, on_host

SOURCE = """
struct Pair { char tag; double value; };
struct Row { int cells[3]; };
extern "C" __global__ void numbers(
    double *out, signed char a, double b, short c, float d, unsigned long long e, bool f
) {
    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f;
}
extern "C" __global__ void records(double *out, char a, float4 b, Pair c, Row d, float2 e) {
    out[0] = a; out[1] = b.w; out[2] = c.tag; out[3] = c.value; out[4] = d.cells[2]; out[5] = e.y;
}
struct Large { double cells[400]; };
extern "C" __global__ void large(double *out, Large a, const double *b) { out[0] = a.cells[399]; out[1] = b ? *b : -1; }
"""
ONE = (1, 1, 1, 1, 1, 1, 0, None)
KERNEL_PARAMS_OFFSET = 48  # in hipKernelNodeParams


class Pair(ctypes.Structure):
    _fields_ = (("tag", ctypes.c_byte), ("value", ctypes.c_double))


@cache
def kernel(name):
    return check(hip.hipModuleGetFunction(module(SOURCE), name))


def in_graph(function, **arguments):
    graph, params = (
        check(hip.hipGraphCreate(0)),
        hip.hipKernelNodeParams(**arguments, gridDim=1, blockDim=1, func=function),
    )
    try:
        check(hip.hipGraphAddKernelNode(graph, None, 0, params))
        executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
        check(hip.hipGraphLaunch(executable, None))
        check(hip.hipDeviceSynchronize())
        return hip.hipGraphExecDestroy(executable)
    finally:
        check(hip.hipGraphDestroy(graph))


WAYS = {
    "extra": lambda function, values: hip.hipModuleLaunchKernel(function, *ONE, None, values),
    "kernelParams": lambda function, values: hip.hipModuleLaunchKernel(function, *ONE, list(values), None),
    "by address": lambda function, values: hip.hipModuleLaunchKernel(int(function), *ONE, values, None),
    "graph": lambda function, values: in_graph(function, kernelParams=values),
    "graph extra": lambda function, values: in_graph(function, extra=values),
}


@pytest.fixture(params=WAYS)
def launch(request, upload):
    def run(name, *values):
        out = upload(np.zeros(6))
        check(WAYS[request.param](kernel(name), (out, *values)))
        return on_host(out).tolist()

    return run


@pytest.mark.device_results
def test_numbers_take_the_declared_width(launch):
    expected = [-3, 2.5, 300, 0.25, 2**63, 1]
    assert launch("numbers", -3, 2.5, 300, 0.25, 2**63, True) == expected
    assert (
        launch("numbers", np.int8(-3), np.float64(2.5), np.int16(300), np.float32(0.25), np.uint64(2**63), np.True_)
        == expected
    )
    kinds = (ctypes.c_byte, ctypes.c_double, ctypes.c_short, ctypes.c_float, ctypes.c_ulonglong, ctypes.c_bool)
    assert launch("numbers", *(kind(value) for kind, value in zip(kinds, expected, strict=True))) == expected


@pytest.mark.device_results
def test_structs_and_arrays_by_value(launch):
    pair = np.array((3, 4.5), np.dtype([("tag", "i1"), ("value", "f8")], align=True))[()]
    for values in [
        (1, hip.float4(w=2), Pair(3, 4.5), (ctypes.c_int * 3)(0, 0, 5), 6j),
        (1, np.array([0, 0, 0, 2], "f4"), pair, np.array([0, 0, 5], "i4"), np.complex64(6j)),
    ]:
        assert launch("records", *values) == [1, 2, 3, 4.5, 5, 6]


@pytest.mark.device_results
def test_large_arguments_and_pointers(launch, upload):
    cells, seven = np.arange(400.0), upload(np.array([0.0, 7.0]))
    for pointer, value in [(seven[1:], 7), (int(seven) + 8, 7), (ctypes.c_void_p(int(seven)), 0), (None, -1)]:
        assert launch("large", cells, pointer)[:2] == [399, value]


@pytest.mark.parametrize(
    ("name", "values", "error", "message"),
    [
        ("numbers", (1, 2.0), TypeError, "takes 7 arguments, got 3"),
        ("numbers", (1, ctypes.c_float(2), 3, 4.0, 5, 1), TypeError, "kernel argument 2: the kernel takes 8 bytes"),
        ("numbers", (1, 2.0, np.int32(3), 4.0, 5, 1), TypeError, "kernel argument 3: the kernel takes 2 bytes"),
        ("numbers", (256, 2.0, 3, 4.0, 5, 1), OverflowError, "kernel argument 1"),
        ("numbers", (1, "2", 3, 4.0, 5, 1), TypeError, "kernel argument 2"),
        ("records", (1, 2.0, Pair(), bytes(12), 0j), TypeError, "kernel argument 2: the kernel takes 16 bytes"),
        ("large", (np.zeros(399), None), TypeError, "kernel argument 1: the kernel takes 3200 bytes"),
    ],
)
def test_wrong_arguments(launch, name, values, error, message):
    with pytest.raises(error, match=message):
        launch(name, *values)


def test_missing_or_too_few_pointers():
    for pointers in (None, (ctypes.c_void_p * 2)()):
        with pytest.raises(TypeError, match=r"'kernelParams': the kernel takes 7"):
            hip.hipModuleLaunchKernel(kernel("numbers"), *ONE, pointers, None)


def packed_without_a_signature(values):
    """The bytes that a library is given in `extra`."""
    seen = []

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, *[ctypes.c_uint] * 7, *[ctypes.POINTER(ctypes.c_void_p)] * 3)
    def library(*arguments):
        pointer_mark, data, size_mark, size, end_mark = arguments[-1][:5]
        marks = [hip.HIP_LAUNCH_PARAM_BUFFER_POINTER, hip.HIP_LAUNCH_PARAM_BUFFER_SIZE, hip.HIP_LAUNCH_PARAM_END]
        seen.append(ctypes.string_at(data, ctypes.c_size_t.from_address(size).value))
        return [pointer_mark, size_mark, end_mark] != marks

    function = stand_ins.rebound(hip, "hipModuleLaunchKernel", lambda _: library)
    check(function(None, *ONE, None, values))
    return seen[0]


SCALARS = [ctypes.c_byte, ctypes.c_short, ctypes.c_int, ctypes.c_long, ctypes.c_float, ctypes.c_double, ctypes.c_void_p]


@given(st.lists(st.sampled_from([*SCALARS, Pair, ctypes.c_short * 3, ctypes.c_double * 70]), max_size=40))
def test_without_a_signature_the_layout_is_that_of_a_c_struct(kinds):
    values = [kind.from_buffer_copy(bytes([place + 1]) * ctypes.sizeof(kind)) for place, kind in enumerate(kinds)]
    layout = type("Layout", (ctypes.Structure,), {"_fields_": [(f"f{i}", kind) for i, kind in enumerate(kinds)]})
    expected = bytearray()
    for place, value in enumerate(values):
        expected += bytes(getattr(layout, f"f{place}").offset - len(expected)) + bytes(value)
    assert packed_without_a_signature(tuple(values)) == expected


def test_without_a_signature_the_library_reads_each_int_at_its_own_width():
    seen = []

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, *[ctypes.c_uint] * 7, *[ctypes.POINTER(ctypes.c_void_p)] * 3)
    def library(*arguments):
        *_, pointers, extra = arguments
        kinds = [ctypes.c_void_p, ctypes.c_int, ctypes.c_long, ctypes.c_float]
        seen.extend(kind.from_address(pointers[index]).value for index, kind in enumerate(kinds))
        return bool(extra)

    function = stand_ins.rebound(hip, "hipModuleLaunchKernel", lambda _: library)
    check(function(None, *ONE, None, (1 << 40, 3, -4, np.float32(5))))
    assert seen == [1 << 40, 3, -4, 5]


def test_without_a_signature_a_node_refuses_an_int_in_extra():
    function = stand_ins.rebound(hip, "hipGraphKernelNodeSetParams", lambda _: ctypes.CDLL(None).getpid)
    with pytest.raises(TypeError, match="kernel argument 1: the kernel's signature is not known"):
        function(None, hip.hipKernelNodeParams(extra=(1 << 40, 3)))


def test_an_extra_array_must_be_whole():
    data, size = (ctypes.c_char * 256)(), ctypes.c_size_t(4)
    words = [1, ctypes.addressof(data), 2, ctypes.addressof(size), 3]
    for count in range(5):
        with pytest.raises(ValueError, match=r"'extra': (its \d+ bytes do not reach|the kernel takes \d+ bytes)"):
            hip.hipModuleLaunchKernel(kernel("numbers"), *ONE, None, np.array(words, "u8")[:count])
    with pytest.raises(ValueError, match=r"'extra': the kernel takes \d+ bytes of arguments, got 4"):
        hip.hipModuleLaunchKernel(kernel("numbers"), *ONE, None, np.array(words, "u8"))


def test_without_a_signature_a_python_number_has_no_width():
    assert (
        packed_without_a_signature((np.int16(1), 2 << 32, hip.float4(3)))[:20]
        == np.array([1, 0, 0, 2, 0x40400000], "u4").tobytes()
    )
    with pytest.raises(TypeError, match="kernel argument 0: the kernel's signature is not known"):
        packed_without_a_signature((1.5,))
    with pytest.raises(ValueError, match="limit of 32768"):
        packed_without_a_signature(((ctypes.c_char * 32769)(),))


def test_a_structs_arguments_are_packed_again_only_if_they_change():
    """Threads may pass one struct at the same time, so a call must not free what another call is reading."""
    seen = []

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    def record(node, params):
        array = ctypes.c_void_p.from_address(params + KERNEL_PARAMS_OFFSET).value
        seen.append((array, ctypes.cast(array, ctypes.POINTER(ctypes.POINTER(ctypes.c_double)))[2][0]))
        return 0

    value = ctypes.c_double(1.5)
    params = hip.hipKernelNodeParams(func=kernel("numbers"), kernelParams=(None, 1, value, 1, 1.0, 1, True))
    set_params = stand_ins.rebound(hip, "hipGraphKernelNodeSetParams", lambda _: record)
    for value.value in (1.5, 1.5, 2.5):
        check(set_params(1, params))
    assert [number for _, number in seen] == [1.5, 1.5, 2.5]
    assert seen[0][0] == seen[1][0]
