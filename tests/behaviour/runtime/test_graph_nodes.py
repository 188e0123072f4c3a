"""Graph nodes whose parameters take the most converting."""

import numpy as np
import pytest

from hip import check, hip
from tests.support.backend import ON_ROCM
from tests.support.kernels import DEFAULT, kernel, on_device, on_host, same

ADD = 'extern "C" __global__ void k(int *out, char amount) { out[blockIdx.y * blockDim.z + threadIdx.z] += amount; }'


@pytest.fixture
def graph():
    made = check(hip.hipGraphCreate(0))
    yield made
    check(hip.hipGraphDestroy(made))


def run(executable):
    check(hip.hipGraphLaunch(executable, None))
    check(hip.hipStreamSynchronize(None))


def adding(out, amount, form="kernelParams"):
    shape = {"gridDim": hip.dim3(1, 2, 1), "blockDim": hip.dim3(1, 1, 3)}
    return hip.hipKernelNodeParams(func=kernel(ADD), **shape, **{form: (out, amount)})


@pytest.mark.device_results
@pytest.mark.parametrize("form", ["kernelParams", "extra"])
def test_a_kernel_node_reads_back_and_takes_attributes(graph, form):
    out = on_device(np.zeros(7, "i4"))
    first, second = (check(hip.hipGraphAddKernelNode(graph, None, 0, adding(out, n, form))) for n in (1, 2))
    check(hip.hipGraphAddDependencies(graph, [first], [second], 1))
    back = check(hip.hipGraphKernelNodeGetParams(first))
    assert ([*back.gridDim], [*back.blockDim]) == ([1, 2, 1], [1, 1, 3])
    highest = check(hip.hipDeviceGetStreamPriorityRange())[1]
    value = hip.hipLaunchAttributeValue(priority=highest)
    status = hip.hipGraphKernelNodeSetAttribute(first, hip.hipLaunchAttributePriority, value)[0]
    check(hip.hipGraphKernelNodeCopyAttributes(first, second))
    copied = check(hip.hipGraphKernelNodeGetAttribute(second, hip.hipLaunchAttributePriority)).priority
    if ON_ROCM:  # ROCm refuses every priority of a node.
        assert (status, copied) == (hip.hipErrorInvalidValue, 0)
    else:
        assert (status, copied) == (hip.hipSuccess, highest)
    run(check(hip.hipGraphInstantiateWithParams(graph, hip.hipGraphInstantiateParams())))
    same(on_host(out), [3] * 6 + [0])


@pytest.mark.device_results
def test_nodes_of_any_kind_through_the_one_record(graph):
    out, copy = on_device(np.zeros(7, "i4")), on_device(np.zeros(7, "i4"))

    def filling(value):
        memset = hip.hipMemsetParams(dst=out, elementSize=4, width=7, height=1, value=value)
        return hip.hipGraphNodeParams(type=hip.hipGraphNodeTypeMemset, memset=memset)

    ends = {"srcPtr": hip.hipPitchedPtr(out, 28, 28, 1), "dstPtr": hip.hipPitchedPtr(copy, 28, 28, 1)}
    memcpy = hip.hipMemcpyNodeParams(
        copyParams=hip.hipMemcpy3DParms(**ends, extent=hip.hipExtent(28, 1, 1), kind=DEFAULT)
    )
    nodes = []
    for parameters in (
        filling(1),
        hip.hipGraphNodeParams(type=hip.hipGraphNodeTypeKernel, kernel=adding(out, 2)),
        hip.hipGraphNodeParams(type=hip.hipGraphNodeTypeMemcpy, memcpy=memcpy),
    ):
        nodes.append(check(hip.hipGraphAddNode(graph, nodes[-1:], len(nodes[-1:]), parameters)))
    check(hip.hipGraphNodeSetParams(nodes[0], filling(10)))
    run(executable := check(hip.hipGraphInstantiateWithFlags(graph, 0)))
    same(on_host(copy), [12] * 6 + [10])
    check(hip.hipGraphExecNodeSetParams(executable, nodes[0], filling(20)))
    run(executable)
    same(on_host(copy), [22] * 6 + [20])


def test_a_graph_allocates_and_frees_its_own_memory(graph):
    place = hip.hipMemLocation(hip.hipMemLocationTypeDevice, 0)
    wanted = hip.hipMemAllocNodeParams(bytesize=16)
    wanted.poolProps = hip.hipMemPoolProps(allocType=hip.hipMemAllocationTypePinned, location=place)
    node, out = check(hip.hipGraphAddMemAllocNode(graph, None, 0, wanted)), on_device(np.zeros(4, "i4"))
    address = int(wanted.dptr)
    assert int(check(hip.hipGraphMemAllocNodeGetParams(node)).dptr) == address != 0
    fill = hip.hipMemsetParams(dst=address, elementSize=4, width=4, height=1, value=6)
    node = check(hip.hipGraphAddMemsetNode(graph, [node], 1, fill))
    node = check(hip.hipGraphAddMemcpyNode1D(graph, [node], 1, out, address, 16, hip.hipMemcpyDeviceToDevice))
    node = check(hip.hipGraphAddMemFreeNode(graph, [node], 1, address))
    assert int(check(hip.hipGraphMemFreeNodeGetParams(node))) == address
    run(executable := check(hip.hipGraphInstantiateWithFlags(graph, 0)))
    same(on_host(out), [6] * 4)
    assert check(hip.hipDeviceGetGraphMemAttribute(0, hip.hipGraphMemAttrUsedMemHigh)) >= 16
    check(hip.hipGraphExecDestroy(executable))


@pytest.mark.device_results
def test_a_capture_continues_a_graph(graph):
    out, stream = on_device(np.zeros(7, "i4")), check(hip.hipStreamCreate())
    first = check(hip.hipGraphAddKernelNode(graph, None, 0, adding(out, 5)))
    mode = hip.hipStreamCaptureModeThreadLocal
    status = hip.hipStreamBeginCaptureToGraph(stream, graph, [first], [hip.hipGraphEdgeData()], 1, mode)[0]
    if ON_ROCM:  # ROCm has no edge data.
        assert status == hip.hipErrorNotSupported
        status = hip.hipStreamBeginCaptureToGraph(stream, graph, [first], None, 1, mode)[0]
    assert status == hip.hipSuccess
    check(hip.hipMemsetAsync(out, 0, 8, stream))
    assert check(hip.hipStreamEndCapture(stream)) == graph
    run(check(hip.hipGraphInstantiateWithFlags(graph, 0)))
    same(on_host(out), [0, 0, 5, 5, 5, 5, 0])
    check(hip.hipStreamDestroy(stream))
