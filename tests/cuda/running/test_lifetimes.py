"""What a graph or a registration refers to lives as long as it can be used, whichever API names it."""

import gc
import weakref

import numpy as np
import pytest

from hip import check, hip
from hip_python_as_cuda.bindings import driver, runtime

INSTANTIATIONS = [
    lambda graph: runtime.cudaGraphInstantiate(graph, 0),
    lambda graph: runtime.cudaGraphInstantiateWithFlags(graph, 0),
    lambda graph: runtime.cudaGraphInstantiateWithParams(graph, runtime.cudaGraphInstantiateParams()),
    lambda graph: driver.cuGraphInstantiate(graph, 0),
    lambda graph: driver.cuGraphInstantiateWithParams(graph, driver.CUDA_GRAPH_INSTANTIATE_PARAMS()),
]
APIS = pytest.mark.parametrize("api", [(driver, "cu"), (runtime, "cuda")], ids=["driver", "runtime"])


def call(api, name, *arguments):
    return check(getattr(api[0], api[1] + name)(*arguments))


class HostGraph:
    """A graph that was built with HIP's names, whose one node runs a Python callback."""

    def __init__(self, seen, tag):
        def callback(data):
            seen.append(data)

        self.callback, self.graph = weakref.ref(callback), int(check(hip.hipGraphCreate(0)))
        self.node = int(check(hip.hipGraphAddHostNode(self.graph, None, 0, hip.hipHostNodeParams(callback, tag))))

    def is_released(self):
        gc.collect()
        return self.callback() is None


def play(executable):
    gc.collect()
    check(driver.cuGraphLaunch(executable, 0))
    check(runtime.cudaDeviceSynchronize())


@pytest.mark.parametrize("instantiate", INSTANTIATIONS)
def test_an_executable_keeps_a_callback(instantiate):
    seen = []
    host = HostGraph(seen, 1)
    executable = check(instantiate(host.graph))
    check(hip.hipGraphDestroy(host.graph))
    play(executable)
    assert seen == [1]


@APIS
def test_destruction_releases_a_callback(api):
    in_graph, in_node, in_executable = HostGraph([], 1), HostGraph([], 2), HostGraph([], 3)
    executable = call(api, "GraphInstantiate", in_executable.graph, 0)
    call(api, "GraphDestroy", in_graph.graph)
    call(api, "GraphDestroyNode", in_node.node)
    call(api, "GraphDestroy", in_executable.graph)
    assert in_graph.is_released() and in_node.is_released() and not in_executable.is_released()
    call(api, "GraphExecDestroy", executable)
    assert in_executable.is_released()


@APIS
def test_a_clone_and_a_parent_keep_a_callback(api):
    seen, parent = [], call(api, "GraphCreate", 0)
    cloned, child = HostGraph(seen, 1), HostGraph(seen, 2)
    clone = call(api, "GraphClone", cloned.graph)
    call(api, "GraphAddChildGraphNode", parent, None, 0, child.graph)
    for each in (cloned, child):
        check(hip.hipGraphDestroy(each.graph))
    assert not cloned.is_released() and not child.is_released()
    for graph in (clone, parent):
        play(call(api, "GraphInstantiate", graph, 0))
    assert seen == [1, 2]


@APIS
def test_an_update_keeps_the_new_callback_and_releases_the_old(api):
    seen = []
    old, new = HostGraph(seen, 1), HostGraph(seen, 2)
    executable = call(api, "GraphInstantiate", old.graph, 0)
    call(api, "GraphExecUpdate", executable, new.graph)
    for each in (old, new):
        call(api, "GraphDestroy", each.graph)
    play(executable)
    assert seen == [2] and old.is_released()


@APIS
@pytest.mark.parametrize("is_abandoned", [False, True])
def test_a_captured_callback(api, is_abandoned):
    def callback(data):
        seen.append(data)

    seen, stream, alive = [], check(runtime.cudaStreamCreate()), weakref.ref(callback)
    call(api, "StreamBeginCapture", stream, 2)
    check(hip.hipLaunchHostFunc(stream, callback, 5))
    del callback
    if not is_abandoned:
        graph = call(api, "StreamEndCapture", stream)
        play(executable := call(api, "GraphInstantiate", graph, 0))
        call(api, "GraphDestroy", graph)
        call(api, "GraphExecDestroy", executable)
    call(api, "StreamDestroy", stream)
    gc.collect()
    assert (seen, alive()) == ([] if is_abandoned else [5], None)


def copy_in_a_node(graph, target, source):
    check(runtime.cudaGraphAddMemcpyNode1D(graph, None, 0, target, source, 16, runtime.cudaMemcpyDefault))


def copy_in_a_general_node(graph, target, source):
    params = driver.CUgraphNodeParams(type=driver.CU_GRAPH_NODE_TYPE_MEMCPY)
    params.memcpy.copyParams = driver.CUDA_MEMCPY3D(
        srcMemoryType=1, srcHost=source, dstMemoryType=2, dstDevice=target, WidthInBytes=16, Height=1, Depth=1
    )
    check(driver.cuGraphAddNode(graph, None, None, 0, params))


def copy_in_a_capture(graph, target, source):
    stream = check(driver.cuStreamCreate(0))
    check(driver.cuStreamBeginCaptureToGraph(stream, graph, None, None, 0, 2))
    check(driver.cuMemcpyHtoDAsync(target, source, 16, stream))
    check(driver.cuStreamEndCapture(stream))


@pytest.mark.parametrize("add_copy", [copy_in_a_node, copy_in_a_general_node, copy_in_a_capture])
def test_a_graph_keeps_the_memory_that_it_copies(add_copy):
    source, target, graph = np.arange(4, dtype="f4"), check(driver.cuMemAlloc(16)), check(driver.cuGraphCreate(0))
    add_copy(graph, target, source)
    alive = weakref.ref(source)
    del source
    assert alive() is not None
    check(driver.cuGraphDestroy(graph))
    assert alive() is None


@pytest.mark.parametrize(
    ("register", "unregister"),
    [(driver.cuMemHostRegister, driver.cuMemHostUnregister), (runtime.cudaHostRegister, runtime.cudaHostUnregister)],
)
def test_registered_memory_stays_alive(register, unregister):
    memory = np.zeros(4096, "u1")
    address, alive = memory.ctypes.data, weakref.ref(memory)
    check(register(memory, 4096, 0))
    del memory
    assert alive() is not None
    check(unregister(address))
    assert alive() is None


@pytest.mark.parametrize("free", [driver.cuMemFree, runtime.cudaFree, lambda array: runtime.cudaFreeAsync(array, 0)])
def test_an_array_of_hips_that_was_freed_here_is_refused(free):
    array = check(hip.hipMallocAsync(16, None))
    check(free(array))
    with pytest.raises(ValueError, match="freed"):
        driver.cuMemcpyDtoH(bytearray(16), array, 16)
