"""Graphs, built and captured."""

import numpy as np
import pytest
from common import Error, Kind, Saxpy, ok, on_device, on_host
from cuda.bindings import driver, runtime

Type = driver.CUgraphNodeType


def kernel_node(work, params):
    params.func, params.kernelParams, params.blockDimX = work.kernel, work.arguments, 8
    params.gridDimX = params.gridDimY = params.gridDimZ = params.blockDimY = params.blockDimZ = 1
    return params


def play(graph, times=1):
    executable = ok(driver.cuGraphInstantiate(graph, 0))
    for _ in range(times):
        ok(runtime.cudaGraphLaunch(executable, 0))
    ok(runtime.cudaDeviceSynchronize())
    return executable


@pytest.mark.device_results
def test_a_kernel_node():
    work, graph = Saxpy(), ok(runtime.cudaGraphCreate(0))
    node = ok(driver.cuGraphAddKernelNode(graph, None, 0, kernel_node(work, driver.CUDA_KERNEL_NODE_PARAMS())))
    play(graph, 2)
    assert work.ran(2)
    params = ok(driver.cuGraphKernelNodeGetParams(node))
    assert (params.func, params.blockDimX, params.gridDimZ) == (work.kernel, 8, 1)
    assert ok(driver.cuGraphNodeGetType(node)) is Type.CU_GRAPH_NODE_TYPE_KERNEL


def test_a_memset_node():
    out, graph, params = on_device(np.zeros(4, "u2")), ok(driver.cuGraphCreate(0)), runtime.cudaMemsetParams()
    params.dst, params.value, params.elementSize, params.width, params.height = out, 300, 2, 3, 1
    node = ok(runtime.cudaGraphAddMemsetNode(graph, [], 0, params))
    play(graph)
    assert on_host(out, 4, "u2") == [300, 300, 300, 0]
    found = ok(runtime.cudaGraphMemsetNodeGetParams(node))
    assert (found.dst, found.value, found.elementSize, found.width) == (int(out), 300, 2, 3)


@pytest.mark.device_results
def test_general_nodes():
    work, graph, out = Saxpy(), ok(driver.cuGraphCreate(0)), on_device(np.zeros(8, "f4"))
    first, second = driver.CUgraphNodeParams(), driver.CUgraphNodeParams()
    first.type, second.type = Type.CU_GRAPH_NODE_TYPE_KERNEL, Type.CU_GRAPH_NODE_TYPE_MEMCPY
    kernel_node(work, first.kernel)
    copy, second.memcpy.copyCtx = second.memcpy.copyParams, ok(driver.cuCtxGetCurrent())
    copy.srcMemoryType = copy.dstMemoryType = driver.CUmemorytype.CU_MEMORYTYPE_DEVICE
    copy.srcDevice, copy.dstDevice, copy.WidthInBytes, copy.Height, copy.Depth = work.y, out, 32, 1, 1
    ok(driver.cuGraphAddNode(graph, [ok(driver.cuGraphAddNode(graph, None, None, 0, first))], None, 1, second))
    play(graph)
    assert on_host(out, 8) == [1 + 2 * i for i in range(8)]


def test_an_allocation_node_writes_its_address():
    graph, params = ok(runtime.cudaGraphCreate(0)), runtime.cudaMemAllocNodeParams()
    params.poolProps.allocType, params.bytesize = runtime.cudaMemAllocationType.cudaMemAllocationTypePinned, 8
    params.poolProps.location.type = runtime.cudaMemLocationType.cudaMemLocationTypeDevice
    node = ok(runtime.cudaGraphAddMemAllocNode(graph, None, 0, params))
    freeing = ok(runtime.cudaGraphAddMemFreeNode(graph, [node], 1, params.dptr))
    assert ok(runtime.cudaGraphMemFreeNodeGetParams(freeing)) == params.dptr != 0


def test_lists_take_a_count():
    graph = ok(driver.cuGraphCreate(0))
    first, second = (ok(driver.cuGraphAddEmptyNode(graph, None, 0)) for _ in range(2))
    ok(driver.cuGraphAddDependencies(graph, [first], [second], None, 1))
    assert ok(driver.cuGraphGetNodes(graph)) == ([], 2)
    assert ok(driver.cuGraphGetNodes(graph, 3)) == ([first, second, driver.CUgraphNode(0)], 2)
    assert ok(runtime.cudaGraphGetRootNodes(graph, 1)) == ([first], 1)
    assert ok(driver.cuGraphGetEdges(graph)) == ([], [], [], 1)
    sources, targets, edges, count = ok(driver.cuGraphGetEdges(graph, numEdges=1))
    assert (sources, targets, edges[0].type, count) == ([first], [second], 0, 1)
    assert ok(runtime.cudaGraphNodeGetDependencies(second, 1))[0] == [first]


@pytest.mark.device_results
def test_capture():
    work, stream, State = Saxpy(), ok(runtime.cudaStreamCreate()), runtime.cudaStreamCaptureStatus
    ok(runtime.cudaStreamBeginCapture(stream, runtime.cudaStreamCaptureMode.cudaStreamCaptureModeGlobal))
    ok(driver.cuLaunchKernel(work.kernel, 1, 1, 1, 8, 1, 1, 0, stream, work.arguments, 0))
    state, _, capturing, nodes, edges, count = ok(runtime.cudaStreamGetCaptureInfo(stream))
    graph = ok(runtime.cudaStreamEndCapture(stream))
    assert (state, capturing, len(edges), count) == (State.cudaStreamCaptureStatusActive, graph, 1, 1)
    assert nodes == ok(runtime.cudaGraphGetNodes(graph, 1))[0]
    assert work.ran(0)
    play(graph)
    assert work.ran()


def test_an_update():
    source, out = on_device(np.arange(2, dtype="f4")), on_device(np.zeros(1, "f4"))
    graphs = [ok(runtime.cudaGraphCreate(0)) for _ in range(3)]
    for offset, graph in zip((0, 4), graphs, strict=False):
        ok(runtime.cudaGraphAddMemcpyNode1D(graph, None, 0, out, int(source) + offset, 4, Kind.cudaMemcpyDefault))
    executable = play(graphs[0])
    info = ok(runtime.cudaGraphExecUpdate(executable, graphs[1]))
    assert info.result is runtime.cudaGraphExecUpdateResult.cudaGraphExecUpdateSuccess
    ok(runtime.cudaGraphLaunch(executable, 0))
    assert on_host(out, 1) == [1]
    assert runtime.cudaGraphExecUpdate(executable, graphs[2]) == (Error.cudaErrorGraphExecUpdateFailure, None)


def test_attributes_are_copied_to_the_first_node():
    work, graph, value = Saxpy(), ok(driver.cuGraphCreate(0)), driver.CUkernelNodeAttrValue()
    params, cooperative = kernel_node(work, driver.CUDA_KERNEL_NODE_PARAMS()), driver.CUkernelNodeAttrID(2)
    source, target = (ok(driver.cuGraphAddKernelNode(graph, None, 0, params)) for _ in range(2))
    value.cooperative = 1
    ok(driver.cuGraphKernelNodeSetAttribute(source, cooperative, value))
    ok(driver.cuGraphKernelNodeCopyAttributes(target, source))
    assert [ok(driver.cuGraphKernelNodeGetAttribute(each, cooperative)).cooperative for each in (source, target)] == [
        1,
        1,
    ]
