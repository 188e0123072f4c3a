"""Every way to launch a kernel puts the same bytes in the dispatch packet, as the real runtime builds it."""

import ctypes
import gc
from contextlib import contextmanager

import numpy as np
import pytest

from hip import check, hip
from tests.support.hsa.dispatches import last_dispatch, recorded_dispatches
from tests.support.kernels import code

SOURCE = """
struct Pair { char tag; double value; };
extern "C" __global__ void k(
    int *out, signed char a, double b, short c, float d, unsigned long long e, bool f, float4 g, Pair h
) {}
"""
LAYOUT = "PbdhfQ?7x4fbd"  # C's own alignment, and float4 on a boundary of 16 bytes
GRID, BLOCK, SHARED = (2, 3, 4), (8, 2, 1), 96
SHAPE = (*GRID, *BLOCK, SHARED)
WORK_ITEMS = (16, 6, 4, *BLOCK, SHARED)


class Pair(ctypes.Structure):
    _fields_ = (("tag", ctypes.c_byte), ("value", ctypes.c_double))


def image():
    return code(SOURCE, "--offload-arch=gfx942")


def load():
    return check(hip.hipModuleGetFunction(check(hip.hipModuleLoadData(image())), "k"))


@pytest.fixture(scope="module")
def function():
    return load()


@pytest.fixture(scope="module")
def out():
    memory = check(hip.hipMalloc(64))
    yield memory
    check(hip.hipFree(memory))


def python_numbers(out):
    return (out, -3, 2.5, 300, 0.25, 2**63, True, hip.float4(1, 2, 3, 4), Pair(5, 6.5))


def numpy_values(out):
    numbers = (np.int8(-3), np.float64(2.5), np.int16(300), np.float32(0.25), np.uint64(2**63), np.True_)
    pair = np.array((5, 6.5), np.dtype([("tag", "i1"), ("value", "f8")], align=True))[()]
    return (int(out), *numbers, np.array([1, 2, 3, 4], "f4"), pair)


def ctypes_values(out):
    kinds = (ctypes.c_byte, ctypes.c_double, ctypes.c_short, ctypes.c_float, ctypes.c_ulonglong, ctypes.c_bool)
    numbers = [kind(value) for kind, value in zip(kinds, python_numbers(out)[1:], strict=False)]
    return (ctypes.c_void_p(int(out)), *numbers, (ctypes.c_float * 4)(1, 2, 3, 4), Pair(5, 6.5))


def other_values():
    return (None, 0, 0.0, 0, 0.0, 0, False, hip.float4(), Pair())


def assert_arrived(dispatch, out):
    assert dispatch.unpack(LAYOUT) == (int(out), -3, 2.5, 300, 0.25, 2**63, True, 1.0, 2.0, 3.0, 4.0, 5, 6.5)
    assert (dispatch.kernel, dispatch.grid, dispatch.block, dispatch.shared_bytes) == ("k", GRID, BLOCK, SHARED)


def dimensions():
    return hip.dim3(*GRID), hip.dim3(*BLOCK)


def node_parameters(function, **arguments):
    grid, block = dimensions()
    return hip.hipKernelNodeParams(func=function, gridDim=grid, blockDim=block, sharedMemBytes=SHARED, **arguments)


def any_node_parameters(function, values):
    parameters = hip.hipGraphNodeParams(type=hip.hipGraphNodeTypeKernel)
    parameters.kernel = node_parameters(function, kernelParams=values)
    return parameters


@contextmanager
def new_graph():
    graph = check(hip.hipGraphCreate(0))
    yield graph
    check(hip.hipGraphDestroy(graph))


@contextmanager
def launched(graph):
    """Gives the graph's executable, and launches it after the block."""
    executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
    yield executable
    gc.collect()
    check(hip.hipGraphLaunch(executable, None))
    check(hip.hipDeviceSynchronize())
    check(hip.hipGraphExecDestroy(executable))


def add_other_node(graph, function):
    return check(hip.hipGraphAddKernelNode(graph, None, 0, node_parameters(function, kernelParams=other_values())))


def in_new_node(add, parameters):
    with new_graph() as graph:
        check(add(graph, None, 0, parameters))
        with launched(graph):
            return (hip.hipSuccess,)


def in_changed_node(change, function, parameters):
    with new_graph() as graph:
        status = change(add_other_node(graph, function), parameters)
        with launched(graph):
            return status


def in_changed_executable(change, function, parameters):
    with new_graph() as graph:
        node = add_other_node(graph, function)
        with launched(graph) as executable:
            return change(executable, node, parameters)


def in_updated_executable(function, values):
    with new_graph() as old, new_graph() as new:
        add_other_node(old, function)
        check(hip.hipGraphAddKernelNode(new, None, 0, node_parameters(function, kernelParams=values)))
        with launched(old) as executable:
            return hip.hipGraphExecUpdate(executable, new)


def in_capture(function, values):
    stream = check(hip.hipStreamCreate())
    check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureModeRelaxed))
    check(hip.hipModuleLaunchKernel(function, *SHAPE, stream, None, values))
    graph = check(hip.hipStreamEndCapture(stream))
    check(hip.hipStreamDestroy(stream))
    with launched(graph):
        return hip.hipGraphDestroy(graph)


def from_library(function, values):
    library = check(hip.hipLibraryLoadData(image(), None, None, 0, None, None, 0))
    status = hip.hipModuleLaunchKernel(check(hip.hipLibraryGetKernel(library, "k")), *SHAPE, None, values, None)
    check(hip.hipDeviceSynchronize())
    check(hip.hipLibraryUnload(library))
    return status


WAYS = {
    "module, kernelParams": lambda k, values: hip.hipModuleLaunchKernel(k, *SHAPE, None, values, None),
    "module, extra": lambda k, values: hip.hipModuleLaunchKernel(k, *SHAPE, None, None, values),
    "module, by address": lambda k, values: hip.hipModuleLaunchKernel(int(k), *SHAPE, None, list(values), None),
    "module, cooperative": lambda k, values: hip.hipModuleLaunchCooperativeKernel(k, *SHAPE, None, values),
    "work items, kernelParams": lambda k, values: hip.hipExtModuleLaunchKernel(k, *WORK_ITEMS, None, values, None),
    "work items, extra": lambda k, values: hip.hipExtModuleLaunchKernel(k, *WORK_ITEMS, None, None, values),
    "work items, HCC": lambda k, values: hip.hipHccModuleLaunchKernel(k, *WORK_ITEMS, None, values, None),
    "runtime": lambda k, values: hip.hipLaunchKernel(k, *dimensions(), values, SHARED, None),
    "runtime, per thread": lambda k, values: hip.hipLaunchKernel_spt(k, *dimensions(), values, SHARED, None),
    "runtime, events": lambda k, values: hip.hipExtLaunchKernel(k, *dimensions(), values, SHARED, None, None, None, 0),
    "runtime, configured": lambda k, values: hip.hipLaunchKernelExC(
        hip.hipLaunchConfig_t(*dimensions(), SHARED), k, values
    ),
    "driver, configured": lambda k, values: hip.hipDrvLaunchKernelEx(hip.HIP_LAUNCH_CONFIG(*SHAPE), k, values, None),
    "driver, extra": lambda k, values: hip.hipDrvLaunchKernelEx(hip.HIP_LAUNCH_CONFIG(*SHAPE), k, None, values),
    "library": from_library,
    "node, kernelParams": lambda k, values: in_new_node(
        hip.hipGraphAddKernelNode, node_parameters(k, kernelParams=values)
    ),
    "node, extra": lambda k, values: in_new_node(hip.hipGraphAddKernelNode, node_parameters(k, extra=values)),
    "node of any kind": lambda k, values: in_new_node(hip.hipGraphAddNode, any_node_parameters(k, values)),
    "changed node": lambda k, values: in_changed_node(
        hip.hipGraphKernelNodeSetParams, k, node_parameters(k, kernelParams=values)
    ),
    "changed node of any kind": lambda k, values: in_changed_node(
        hip.hipGraphNodeSetParams, k, any_node_parameters(k, values)
    ),
    "changed executable": lambda k, values: in_changed_executable(
        hip.hipGraphExecKernelNodeSetParams, k, node_parameters(k, kernelParams=values)
    ),
    "changed executable of any kind": lambda k, values: in_changed_executable(
        hip.hipGraphExecNodeSetParams, k, any_node_parameters(k, values)
    ),
    "updated executable": in_updated_executable,
    "capture": in_capture,
}


@pytest.mark.parametrize("values", [python_numbers, numpy_values, ctypes_values])
@pytest.mark.parametrize("way", WAYS)
def test_the_arguments_arrive(way, values, function, out):
    with recorded_dispatches() as dispatches:
        check(WAYS[way](function, values(out)))
    (dispatch,) = dispatches
    assert_arrived(dispatch, out)


@pytest.mark.parametrize("way", [way for way in WAYS if way != "capture"])  # A refusal would leave the capture open.
def test_too_few_arguments_launch_nothing(way, function, out):
    with recorded_dispatches() as dispatches, pytest.raises((TypeError, ValueError)):
        WAYS[way](function, python_numbers(out)[:-1])
    assert dispatches == []


def test_each_device_of_a_cooperative_launch_gets_its_own_arguments(out):
    launches = []
    for device, values in enumerate([other_values(), python_numbers(out)]):
        check(hip.hipSetDevice(device))
        launches.append(hip.hipFunctionLaunchParams(load(), *SHAPE, check(hip.hipStreamCreate()), values))
    check(hip.hipSetDevice(0))
    with recorded_dispatches() as dispatches:
        check(hip.hipModuleLaunchCooperativeKernelMultiDevice(launches, 2, 0))
    first, second = sorted(dispatches, key=lambda dispatch: dispatch.device)
    assert not any(first.unpack(LAYOUT))
    assert_arrived(second, out)


def test_the_largest_arguments_arrive_whole():
    source = 'struct Large { int cells[1024]; }; extern "C" __global__ void k(Large a) {}'
    module = check(hip.hipModuleLoadData(code(source, "--offload-arch=gfx942")))
    cells = np.arange(1024, dtype="i4")
    check(hip.hipModuleLaunchKernel(check(hip.hipModuleGetFunction(module, "k")), *SHAPE, None, (cells,), None))
    assert last_dispatch().arguments[: cells.nbytes] == cells.tobytes()
