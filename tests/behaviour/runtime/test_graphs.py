"""Graphs, built by hand and captured."""

import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hip import check, hip
from tests.support.backend import ON_ROCM
from tests.support.kernels import DEFAULT, Status, kernel, launch, on_device, on_host, same
from tests.support.queues import captured

APPEND = 'extern "C" __global__ void k(long long *x, int digit) { *x = *x * 10 + digit; }'
GLOBAL = hip.hipStreamCaptureMode.hipStreamCaptureModeGlobal


def number():
    return on_device(np.zeros(1, "i8"))


def appending(target, digit, function=None):
    one = hip.dim3()
    return hip.hipKernelNodeParams(
        func=function or kernel(APPEND), gridDim=one, blockDim=one, kernelParams=(target, digit)
    )


def chain(target, *digits):
    graph, nodes = check(hip.hipGraphCreate(0)), []
    for digit in digits:
        nodes.append(check(hip.hipGraphAddKernelNode(graph, nodes[-1:], len(nodes[-1:]), appending(target, digit))))
    return graph, nodes


def instantiate(graph):
    return check(hip.hipGraphInstantiateWithFlags(graph, 0))


def run(executable):
    check(hip.hipGraphLaunch(executable, None))
    check(hip.hipDeviceSynchronize())


@given(
    st.permutations(range(7)), st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)).filter(lambda e: e[0] < e[1]))
)
def test_every_node_runs_once_and_after_its_dependencies(creation, edges):
    graph, ran = check(hip.hipGraphCreate(0)), []
    nodes = {
        index: check(hip.hipGraphAddHostNode(graph, None, 0, hip.hipHostNodeParams(lambda _, i=index: ran.append(i))))
        for index in creation
    }
    for first, second in edges:
        check(hip.hipGraphAddDependencies(graph, [nodes[first]], [nodes[second]], 1))
    sources, targets, _ = check(hip.hipGraphGetEdges(graph))
    assert set(zip(sources, targets, strict=True)) == {(nodes[first], nodes[second]) for first, second in edges}
    roots = set(nodes.values()) - {nodes[second] for _, second in edges}
    assert set(check(hip.hipGraphGetRootNodes(graph))[0]) == roots
    run(instantiate(graph))
    assert sorted(ran) == list(range(7))
    assert all(ran.index(first) < ran.index(second) for first, second in edges)


@pytest.mark.device_results
def test_copies_fills_and_kernels_in_one_graph():
    graph, target, got = check(hip.hipGraphCreate(0)), number(), np.zeros(1, "i8")
    fill = hip.hipMemsetParams(dst=target, elementSize=4, height=1, value=42, width=1)
    node = check(hip.hipGraphAddMemsetNode(graph, None, 0, fill))
    assert check(hip.hipGraphMemsetNodeGetParams(node)).value == 42
    node = check(hip.hipGraphAddKernelNode(graph, [node], 1, appending(target, 7)))
    node = check(hip.hipGraphAddMemcpyNode1D(graph, [node], 1, got, target, 8, DEFAULT))
    assert check(hip.hipGraphNodeGetType(node)) == hip.hipGraphNodeTypeMemcpy
    run(instantiate(graph))
    same(got, 427)


@pytest.mark.device_results
def test_an_executable_is_a_snapshot_that_can_be_changed():
    target = number()
    graph, (first, second) = chain(target, 1, 2)
    executable = instantiate(graph)
    check(hip.hipGraphKernelNodeSetParams(first, appending(target, 9)))
    run(executable)
    check(hip.hipGraphExecKernelNodeSetParams(executable, second, appending(target, 3)))
    run(executable)
    check(hip.hipGraphNodeSetEnabled(executable, first, 0))
    assert check(hip.hipGraphNodeGetEnabled(executable, first)) == 0
    check(hip.hipGraphDestroy(graph))
    run(executable)
    same(on_host(target), 12_13_3)


@pytest.mark.device_results
def test_an_update_takes_new_parameters_but_no_new_shape():
    target = number()
    executable = instantiate(chain(target, 1, 2)[0])
    assert check(hip.hipGraphExecUpdate(executable, chain(target, 3, 4)[0]))[1] == hip.hipGraphExecUpdateSuccess
    assert hip.hipGraphExecUpdate(executable, chain(target, 5)[0])[0] == Status.hipErrorGraphExecUpdateFailure
    run(executable)
    same(on_host(target), 34)


@pytest.mark.device_results
def test_clones_and_children_are_copies():
    target = number()
    graph, (first, _) = chain(target, 1, 2)
    parent, (head,) = chain(target, 5)
    check(hip.hipGraphAddChildGraphNode(parent, [head], 1, graph))
    clone = check(hip.hipGraphClone(graph))
    check(hip.hipGraphDestroyNode(check(hip.hipGraphNodeFindInClone(first, clone))))
    check(hip.hipGraphKernelNodeSetParams(first, appending(target, 8)))
    for each in (parent, clone, graph):
        run(instantiate(each))
    same(on_host(target), 512_2_82)


def test_a_cycle_cannot_be_instantiated():
    graph, (first, second) = chain(number(), 1, 2)
    status = hip.hipGraphAddDependencies(graph, [second], [first], 1)[0]
    assert (status or hip.hipGraphInstantiateWithFlags(graph, 0)[0]) == Status.hipErrorInvalidValue


@pytest.mark.device_results
def test_captured_work_runs_only_at_each_launch(stream):
    target, append = number(), kernel(APPEND)
    with captured(stream, launches=3):
        launch(append, 1, target, 1, stream=stream)
        launch(append, 1, target, 2, stream=stream)
        assert check(hip.hipStreamIsCapturing(stream)) == hip.hipStreamCaptureStatusActive
    same(on_host(target), 121212)


@pytest.mark.device_results
def test_a_capture_forks_and_joins(stream):
    side, append, left, right = check(hip.hipStreamCreate()), kernel(APPEND), number(), number()
    forked, joined = check(hip.hipEventCreate()), check(hip.hipEventCreate())
    check(hip.hipStreamBeginCapture(stream, GLOBAL))
    launch(append, 1, right, 1, stream=stream)
    check(hip.hipEventRecord(forked, stream))
    check(hip.hipStreamWaitEvent(side, forked, 0))
    launch(append, 1, right, 2, stream=side)
    launch(append, 1, left, 3, stream=stream)
    check(hip.hipEventRecord(joined, side))
    check(hip.hipStreamWaitEvent(stream, joined, 0))
    launch(append, 1, right, 4, stream=stream)
    graph = check(hip.hipStreamEndCapture(stream))
    assert check(hip.hipStreamIsCapturing(side)) == hip.hipStreamCaptureStatusNone
    assert (check(hip.hipGraphGetNodes(graph))[1], check(hip.hipGraphGetEdges(graph))[2]) == (4, 4)
    run(instantiate(graph))
    same([*on_host(left), *on_host(right)], [3, 124])


def test_a_fork_that_is_not_joined_fails_the_capture(stream):
    side, forked, target = check(hip.hipStreamCreate()), check(hip.hipEventCreate()), number()
    check(hip.hipStreamBeginCapture(stream, GLOBAL))
    check(hip.hipEventRecord(forked, stream))
    check(hip.hipStreamWaitEvent(side, forked, 0))
    check(hip.hipMemsetAsync(target, 1, 8, side))
    assert hip.hipStreamEndCapture(stream)[0] == Status.hipErrorStreamCaptureUnjoined
    check(hip.hipStreamDestroy(side))


@pytest.mark.parametrize("unsafe", [hip.hipStreamSynchronize, lambda _: hip.hipMalloc(8)])
def test_an_unsafe_call_invalidates_a_capture(stream, unsafe):
    check(hip.hipStreamBeginCapture(stream, GLOBAL))
    assert unsafe(stream)[0] == Status.hipErrorStreamCaptureUnsupported
    assert hip.hipStreamEndCapture(stream)[0] == Status.hipErrorStreamCaptureInvalidated
    if ON_ROCM:  # ROCm leaves the stream invalidated until another capture on it has ended.
        assert hip.hipStreamSynchronize(stream)[0] == Status.hipErrorStreamCaptureUnsupported
        check(hip.hipStreamBeginCapture(stream, GLOBAL))
        check(hip.hipGraphDestroy(check(hip.hipStreamEndCapture(stream))))
    check(hip.hipStreamSynchronize(stream))


@pytest.mark.device_results
def test_a_captured_allocation_lives_within_each_launch(stream):
    total, append = number(), kernel(APPEND)
    with captured(stream, launches=2):
        scratch = check(hip.hipMallocAsync(8, stream))
        check(hip.hipMemcpyAsync(scratch, total, 8, DEFAULT, stream))
        launch(append, 1, scratch, 6, stream=stream)
        check(hip.hipMemcpyAsync(total, scratch, 8, DEFAULT, stream))
        check(hip.hipFreeAsync(scratch, stream))
    same(on_host(total), 66)


def test_event_nodes_record_at_each_launch():
    graph, start, stop = check(hip.hipGraphCreate(0)), check(hip.hipEventCreate()), check(hip.hipEventCreate())
    node = check(hip.hipGraphAddEventRecordNode(graph, None, 0, start))
    assert check(hip.hipGraphEventRecordNodeGetEvent(node)) == start
    node = check(
        hip.hipGraphAddHostNode(graph, [node], 1, hip.hipHostNodeParams(lambda _: threading.Event().wait(0.01)))
    )
    check(hip.hipGraphAddEventRecordNode(graph, [node], 1, stop))
    run(instantiate(graph))
    assert check(hip.hipEventElapsedTime(start, stop)) >= 9


def test_a_user_object_lives_as_long_as_any_graph_that_holds_it():
    destroyed, graph = threading.Event(), check(hip.hipGraphCreate(0))
    owned = check(hip.hipUserObjectCreate(None, lambda _: destroyed.set(), 1, hip.hipUserObjectNoDestructorSync))
    check(hip.hipGraphRetainUserObject(graph, owned, 1, hip.hipGraphUserObjectMove))
    executable = instantiate(graph)
    check(hip.hipGraphDestroy(graph))
    assert not destroyed.is_set()
    check(hip.hipGraphExecDestroy(executable))
    assert destroyed.wait(10)
