"""Callbacks run, and live for as long as they can be called and no longer."""

import ctypes
import gc
import os
import sys
import threading
import time
import weakref

import numpy as np
import pytest

from hip import check, hip
from tests.support.processes import python


class Counter:
    def __init__(self, calls):
        self.calls = calls

    def __call__(self, *arguments):
        self.calls.append(arguments)


def eventually(condition):
    """For what a library's thread does just after the call that we waited for has returned."""
    for _ in range(500):
        gc.collect()
        if condition():
            return True
        time.sleep(0.01)
    return False


def counter():
    """The list of its calls, a weak reference to it, and a list that holds it for the caller to pop."""
    made = Counter([])
    return made.calls, weakref.ref(made), [made]


def held_back(stream):
    gate = threading.Event()
    check(hip.hipLaunchHostFunc(stream, lambda _: gate.wait(30), None))
    return gate


def test_a_callable_gets_its_user_data_and_is_dropped_after_its_run(stream):
    (calls, alive, owner), gate = counter(), held_back(stream)
    check(hip.hipLaunchHostFunc(stream, owner[0], {"any": "object"}))
    check(hip.hipStreamAddCallback(stream, owner.pop(), 5, 0))
    gc.collect()
    assert alive() is not None
    gate.set()
    check(hip.hipStreamSynchronize(stream))
    assert calls == [({"any": "object"},), (stream, hip.hipSuccess, 5)]
    assert eventually(lambda: alive() is None)


def test_a_ctypes_function_is_kept_with_its_data(stream):
    seen, gate = [], held_back(stream)
    function = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_int))(lambda data: seen.append(data[0]))
    check(hip.hipLaunchHostFunc(stream, function, ctypes.c_int(41)))
    del function
    gc.collect()
    gate.set()
    check(hip.hipStreamSynchronize(stream))
    assert seen == [41]


def test_a_refused_callback_is_dropped(stream):
    _, alive, owner = counter()
    with pytest.raises(TypeError, match="'stream'"):
        hip.hipLaunchHostFunc(hip.hipEvent_t(8), owner[0], None)
    assert hip.hipStreamAddCallback(stream, owner.pop(), None, 99)[0] != hip.hipSuccess
    hip.hipGetLastError()
    assert eventually(lambda: alive() is None)
    with pytest.raises(TypeError, match="'fn'"):
        hip.hipLaunchHostFunc(stream, "print", None)


def test_an_exception_goes_to_the_hook(stream, monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "unraisablehook", lambda report: seen.append(report.exc_type))
    check(hip.hipLaunchHostFunc(stream, lambda _: 1 / 0, None))
    check(hip.hipStreamSynchronize(stream))
    assert seen == [ZeroDivisionError]


def by_hand(function, stream):
    graph = check(hip.hipGraphCreate(0))
    check(hip.hipGraphAddHostNode(graph, None, 0, hip.hipHostNodeParams(userData="data", fn=function)))
    return graph


def captured(function, stream):
    check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureModeRelaxed))
    check(hip.hipLaunchHostFunc(stream, function, "data"))
    return check(hip.hipStreamEndCapture(stream))


def cloned(function, stream):
    original = by_hand(function, stream)
    clone = check(hip.hipGraphClone(original))
    check(hip.hipGraphDestroy(original))
    return clone


def nested(function, stream):
    child, parent = by_hand(function, stream), check(hip.hipGraphCreate(0))
    check(hip.hipGraphAddChildGraphNode(parent, None, 0, child))
    check(hip.hipGraphDestroy(child))
    return parent


def replaced(function, stream):
    graph = by_hand(print, stream)
    check(
        hip.hipGraphHostNodeSetParams(check(hip.hipGraphGetNodes(graph))[0][0], hip.hipHostNodeParams(function, "data"))
    )
    return graph


@pytest.mark.parametrize("make", [by_hand, captured, cloned, nested, replaced])
def test_a_graphs_callback_lives_until_the_last_launch_is_done(stream, make):
    calls, alive, owner = counter()
    graph = make(owner.pop(), stream)
    gc.collect()
    executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
    check(hip.hipGraphDestroy(graph))
    check(hip.hipGraphLaunch(executable, stream))
    check(hip.hipStreamSynchronize(stream))
    gate = held_back(stream)
    check(hip.hipGraphLaunch(executable, stream))
    threading.Timer(0.05, gate.set).start()
    check(hip.hipGraphExecDestroy(executable))
    check(hip.hipStreamSynchronize(stream))
    assert calls == [("data",)] * 2
    assert eventually(lambda: alive() is None)


def test_a_node_gives_its_callable_back_and_drops_it_when_destroyed(stream):
    _, alive, owner = counter()
    graph = by_hand(owner.pop(), stream)
    (node,), _ = check(hip.hipGraphGetNodes(graph))
    assert check(hip.hipGraphHostNodeGetParams(node))[:] == [alive(), "data"]
    check(hip.hipGraphDestroyNode(node))
    assert eventually(lambda: alive() is None)
    check(hip.hipGraphDestroy(graph))


def test_an_executable_drops_a_callback_that_was_replaced(stream):
    (_, old, first), (calls, new, second) = counter(), counter()
    graph = by_hand(first.pop(), stream)
    executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
    (node,), _ = check(hip.hipGraphGetNodes(graph))
    check(hip.hipGraphExecHostNodeSetParams(executable, node, hip.hipHostNodeParams(second.pop(), 1)))
    check(hip.hipGraphDestroy(graph))
    assert eventually(lambda: old() is None)
    check(hip.hipGraphLaunch(executable, stream))
    check(hip.hipStreamSynchronize(stream))
    check(hip.hipGraphExecDestroy(executable))
    assert calls == [(1,)] and eventually(lambda: new() is None)


@pytest.mark.unsanitized
def test_exit_with_callbacks_still_queued():
    program = """
        import time
        from hip import check, hip
        stream = check(hip.hipStreamCreate())
        for _ in range(200):
            check(hip.hipLaunchHostFunc(stream, time.sleep, 0.01))
        print("leaving")
    """
    assert python(program, HIP_PYTHON_BACKEND=os.environ["HIP_PYTHON_BACKEND"]) == ["leaving"]


def test_refusals_around_a_callback_say_where():
    with pytest.raises(TypeError, match=r"hipLaunchHostFunc\(\) argument 'stream'"):
        hip.hipLaunchHostFunc(np.zeros(2), print, None)
    with pytest.raises(ValueError, match=r"hipHostNodeParams\.fn: the ctypes function is NULL"):
        hip.hipHostNodeParams(fn=ctypes.CFUNCTYPE(None, ctypes.c_void_p)())
