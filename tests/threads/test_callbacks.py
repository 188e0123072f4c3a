"""Threads queue callbacks, and capture and build graphs, while the library's threads run what was queued."""

import gc
import weakref

import numpy as np
import pytest

from hip import check, hip
from tests.threads.racing import THREADS, together, while_disturbed
from tests.threads.support import all_die, own_stream

ROUNDS = 25
TO_DEVICE, TO_HOST = hip.hipMemcpyHostToDevice, hip.hipMemcpyDeviceToHost


class Recorder:
    """A callback that only the bindings keep alive."""

    def __init__(self, calls, references):
        self.calls = calls
        references.append(weakref.ref(self))

    def __call__(self, *arguments):
        self.calls.append(arguments[-1])


def test_callbacks_on_one_stream_each_run_once_and_in_their_threads_order():
    calls, references = [], []

    def queue(index):
        for turn in range(100):
            if turn % 2:
                check(hip.hipLaunchHostFunc(stream, Recorder(calls, references), (index, turn)))
            else:
                check(hip.hipStreamAddCallback(stream, Recorder(calls, references), (index, turn), 0))

    with own_stream() as stream:
        together(queue)
    assert sorted(calls, key=lambda call: call[0]) == [(index, turn) for index in range(THREADS) for turn in range(100)]
    assert all_die(references)


def test_the_collector_may_stop_every_thread_while_others_wait_for_callbacks():
    def wait(_):
        calls = []
        with own_stream() as stream:
            for turn in range(ROUNDS):
                check(hip.hipLaunchHostFunc(stream, calls.append, turn))
                check(hip.hipStreamSynchronize(stream))
        return calls

    gc.freeze()  # a collection need not visit all that the other tests have made
    try:
        assert while_disturbed(wait, lambda _: gc.collect(0), 4) == [list(range(ROUNDS))] * 2
    finally:
        gc.unfreeze()


def test_a_finalizer_may_call_the_bindings_on_any_thread():
    statuses = []

    class Owner:
        def __init__(self):
            self.graph, self.cycle = check(hip.hipGraphCreate(0)), self
            check(hip.hipGraphAddHostNode(self.graph, None, 0, hip.hipHostNodeParams(print, None)))

        def __del__(self):
            statuses.append(hip.hipGraphDestroy(self.graph))

    references = together(lambda _: [weakref.ref(Owner()) for _ in range(200)])
    assert all_die([each for own in references for each in own])
    assert statuses == [(hip.hipSuccess,)] * THREADS * 200


def run_twice(graph, stream):
    executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
    check(hip.hipGraphDestroy(graph))
    for _ in range(2):
        check(hip.hipGraphLaunch(executable, stream))
    check(hip.hipStreamSynchronize(stream))
    check(hip.hipGraphExecDestroy(executable))


def test_each_threads_graphs_keep_their_own_callbacks():
    references = []

    def build(index):
        calls = []
        with own_stream() as stream:
            for turn in range(ROUNDS):
                graph = check(hip.hipGraphCreate(0))
                check(hip.hipGraphAddHostNode(graph, None, 0, hip.hipHostNodeParams(Recorder(calls, references), turn)))
                clone = check(hip.hipGraphClone(graph))
                check(hip.hipGraphDestroy(graph))
                run_twice(clone, stream)
        return calls

    assert together(build) == [sorted(2 * [*range(ROUNDS)])] * THREADS
    assert all_die(references)


def test_each_threads_captures_keep_their_own_callbacks_and_buffers():
    references, memory = [], check(hip.hipMalloc(THREADS * 64)).configure(shape=(THREADS, 64), typestr="u1")

    def capture(index):
        calls, back = [], np.zeros(64, "u1")
        with own_stream() as stream:
            for turn in range(ROUNDS):
                source = np.full(64, index + turn, "u1")
                references.append(alive := weakref.ref(source))
                check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureModeRelaxed))
                check(hip.hipMemcpyAsync(memory[index], source, 64, TO_DEVICE, stream))
                check(hip.hipMemcpyAsync(back, memory[index], 64, TO_HOST, stream))
                check(hip.hipLaunchHostFunc(stream, Recorder(calls, references), turn))
                del source
                graph = check(hip.hipStreamEndCapture(stream))
                assert alive() is not None
                run_twice(graph, stream)
                assert (back == index + turn).all()
        return calls

    assert together(capture) == [sorted(2 * [*range(ROUNDS)])] * THREADS
    assert all_die(references)
    check(hip.hipFree(memory))


@pytest.mark.beyond_stand_in("ROCm cannot end a capture that it has invalidated")
def test_a_failed_capture_does_not_release_what_another_threads_capture_holds():
    references = []

    def capture(index):
        calls = []
        with own_stream() as stream:
            for turn in range(4 * ROUNDS):
                check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureModeRelaxed))
                check(hip.hipLaunchHostFunc(stream, Recorder(calls, references), turn))
                if turn % 2:
                    run_twice(check(hip.hipStreamEndCapture(stream)), stream)
                else:
                    assert hip.hipStreamSynchronize(stream) == (hip.hipErrorStreamCaptureUnsupported,)
                    assert hip.hipStreamEndCapture(stream)[0] is hip.hipErrorStreamCaptureInvalidated
        return calls

    assert together(capture) == [sorted(2 * [*range(1, 4 * ROUNDS, 2)])] * THREADS
    assert all_die(references)
