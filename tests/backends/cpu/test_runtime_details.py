"""Calls whose details HIP leaves to each back end, and many threads at once."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from hip import check, hip
from tests.support.kernels import DEFAULT, Status, kernel, launch, module, on_device, on_host, same

ROTATE = """
extern "C" __global__ void k(int *x) {
    __shared__ int all[96];
    all[threadIdx.x] = x[blockIdx.x * 96 + threadIdx.x];
    __syncthreads();
    x[blockIdx.x * 96 + threadIdx.x] = all[(threadIdx.x + 1) % 96];
}
"""


def test_threads_launch_on_streams_of_their_own_at_once():
    def rotated(turns):
        values, loaded = np.arange(5 * 96, dtype="i4").reshape(5, 96) * turns, module(ROTATE)
        function, stream = check(hip.hipModuleGetFunction(loaded, "k")), check(hip.hipStreamCreate())
        memory, got = check(hip.hipMallocAsync(values.nbytes, stream)), np.empty_like(values)
        check(hip.hipMemcpyAsync(memory, values, values.nbytes, DEFAULT, stream))
        for _ in range(turns):
            launch(function, 96, memory, blocks=5, stream=stream)
        check(hip.hipModuleUnload(loaded))
        check(hip.hipMemcpyAsync(got, memory, got.nbytes, DEFAULT, stream))
        check(hip.hipFree(memory))
        check(hip.hipStreamDestroy(stream))
        same(got, np.roll(values, -turns, 1))

    kernel(ROTATE)
    with ThreadPoolExecutor(8) as pool:
        assert len(list(pool.map(rotated, range(1, 65)))) == 64


def test_a_wide_2d_fill_counts_elements():
    target = on_device(np.zeros((3, 4), "u2"))
    check(hip.hipMemsetD2D16(target, 8, 0x0102, 3, 2))
    same(on_host(target), [[0x0102] * 3 + [0]] * 2 + [[0] * 4])


def test_the_drivers_2d_copy_and_a_batch_of_boxes():
    values, target = np.arange(12, dtype="u1").reshape(3, 4), on_device(np.zeros((2, 2), "u1"))
    p = hip.hip_Memcpy2D(srcMemoryType=hip.hipMemoryTypeHost, dstMemoryType=hip.hipMemoryTypeDevice)
    p.srcHost, p.srcPitch, p.srcXInBytes, p.srcY = values, 4, 1, 1
    p.dstDevice, p.dstPitch, p.WidthInBytes, p.Height = target, 2, 2, 2
    check(hip.hipMemcpyParam2D(p))
    same(on_host(target), values[1:, 1:3])
    box = hip.hipMemcpy3DBatchOp(extent=hip.hipExtent(2, 2, 1))
    box.src.type = box.dst.type = hip.hipMemcpyOperandTypePointer
    box.src.op.ptr.ptr, box.src.op.ptr.rowLength, box.dst.op.ptr.ptr = values, 4, target
    check(hip.hipMemcpy3DBatchAsync(1, [box], 0, None))
    same(on_host(target), values[:2, :2])


def test_advice_holds_for_its_own_pages():
    half = 1 << 16
    memory = int(check(hip.hipMallocManaged(2 * half, hip.hipMemAttachGlobal)))
    check(hip.hipMemAdvise(memory + half, half, hip.hipMemAdviseSetReadMostly, 0))
    ranges = [(memory, half), (memory + half, half), (memory, 2 * half)]
    read_mostly = hip.hipMemRangeAttributeReadMostly
    assert [check(hip.hipMemRangeGetAttribute(4, read_mostly, *each)) for each in ranges] == [0, 1, 0]


def test_a_cooperative_grid_must_fit_at_once():
    function, memory = kernel(ROTATE), on_device(np.zeros(96, "i4"))
    status = hip.hipModuleLaunchCooperativeKernel(function, 10**5, 1, 1, 96, 1, 1, 0, None, (memory,))[0]
    assert status == Status.hipErrorCooperativeLaunchTooLarge


def test_a_graph_prints_as_dot(tmp_path):
    graph = check(hip.hipGraphCreate(0))
    first = check(hip.hipGraphAddEmptyNode(graph, None, 0))
    second = check(hip.hipGraphAddEmptyNode(graph, [first], 1))
    check(hip.hipGraphDebugDotPrint(graph, str(tmp_path / "graph.dot"), 0))
    edges = re.findall(r'"(\w+)" -> "(\w+)"', (tmp_path / "graph.dot").read_text())
    assert edges == [(hex(int(first)), hex(int(second)))]


def test_a_destroyed_node_takes_its_edges_along_and_the_others_keep_their_order():
    graph = check(hip.hipGraphCreate(0))
    first, hub = (check(hip.hipGraphAddEmptyNode(graph, None, 0)) for _ in range(2))
    check(hip.hipGraphAddDependencies(graph, [first], [hub], 1))
    leaves = [check(hip.hipGraphAddEmptyNode(graph, [hub, first], 2)) for _ in range(4)]
    for node in (leaves.pop(1), hub):
        check(hip.hipGraphDestroyNode(node))
    assert list(check(hip.hipGraphGetNodes(graph))[0]) == [first, *leaves]
    assert list(check(hip.hipGraphNodeGetDependentNodes(first))[0]) == leaves
    assert list(check(hip.hipGraphNodeGetDependencies(leaves[0]))[0]) == [first]
