"""What runs when. A host function holds a stream back, so no test depends on how fast anything is."""

import threading
import time

import numpy as np
import pytest

from hip import check, hip
from tests.support.backend import ON_ROCM
from tests.support.kernels import DEFAULT, Status, on_device, on_host, same
from tests.support.queues import held


@pytest.fixture
def blocking():
    made = check(hip.hipStreamCreate())
    yield made
    check(hip.hipStreamDestroy(made))


def note(stream, seen, what):
    check(hip.hipLaunchHostFunc(stream, seen.append, what))


def test_work_is_queued_and_runs_in_order(stream):
    seen = []
    with held(stream):
        for number in range(50):
            note(stream, seen, f"{number}")
        assert hip.hipStreamQuery(stream)[0] == Status.hipErrorNotReady
        assert not seen
    assert seen == [f"{number}" for number in range(50)]
    assert hip.hipStreamQuery(stream)[0] == Status.hipSuccess


def test_a_pageable_source_is_read_before_the_call_returns(stream):
    target, values = on_device(np.zeros(100, "i4")), np.arange(100, dtype="i4")
    with held(stream):
        check(hip.hipMemcpyAsync(target, values, values.nbytes, DEFAULT, stream))
        values[:] = -1
    same(on_host(target), np.arange(100))


def test_a_pinned_source_is_read_when_the_copy_runs(stream):
    target, pinned = on_device(np.zeros(8, "u1")), check(hip.hipHostMalloc(8, 0))
    with held(stream):
        check(hip.hipMemcpyAsync(target, pinned, 8, DEFAULT, stream))
        np.frombuffer(pinned, "u1")[:] = 9
    same(on_host(target), 9)


@pytest.mark.parametrize("null_first", [True, False])
def test_the_null_stream_and_a_blocking_one_wait_for_each_other(blocking, null_first):
    first, second = (None, blocking) if null_first else (blocking, None)
    event = check(hip.hipEventCreate())
    with held(first):
        check(hip.hipEventRecord(event, second))
        time.sleep(0.02)
        assert hip.hipEventQuery(event)[0] == Status.hipErrorNotReady
    check(hip.hipEventSynchronize(event))


def test_a_non_blocking_stream_passes_the_null_stream(stream):
    if ON_ROCM:
        # Streams of one priority share four hardware queues, so every fourth one waits behind the null stream.
        _, highest = check(hip.hipDeviceGetStreamPriorityRange())
        stream = check(hip.hipStreamCreateWithPriority(hip.hipStreamNonBlocking, highest))
    memory = on_device(np.zeros(4, "u1"))
    check(hip.hipMemsetAsync(memory, 1, 4, stream))
    check(hip.hipStreamSynchronize(stream))
    with held(None):
        check(hip.hipMemsetAsync(memory, 2, 4, stream))
        check(hip.hipStreamSynchronize(stream))
        assert hip.hipStreamQuery(None)[0] == Status.hipErrorNotReady
    same(on_host(memory), 2)


def test_a_wait_is_for_the_record_that_came_before_it(stream, blocking):
    event, seen = check(hip.hipEventCreate()), []
    with held(stream):
        note(stream, seen, "before")
        check(hip.hipEventRecord(event, stream))
        check(hip.hipStreamWaitEvent(blocking, event, 0))
        check(hip.hipEventRecord(event, check(hip.hipStreamCreate())))
        note(blocking, seen, "after")
        time.sleep(0.02)
        assert not seen
    check(hip.hipStreamSynchronize(blocking))
    assert seen == ["before", "after"]


def test_events_time_the_work_between_them(stream):
    start, stop = check(hip.hipEventCreate()), check(hip.hipEventCreate())
    assert hip.hipEventElapsedTime(start, stop)[0] == Status.hipErrorInvalidHandle
    began = time.perf_counter()
    with held(stream):
        check(hip.hipEventRecord(start, stream))
        check(hip.hipLaunchHostFunc(stream, lambda _: time.sleep(0.03), None))
        check(hip.hipEventRecord(stop, stream))
        assert hip.hipEventElapsedTime(start, stop)[0] == Status.hipErrorNotReady
    assert 29 <= check(hip.hipEventElapsedTime(start, stop)) <= (time.perf_counter() - began) * 1000
    untimed = check(hip.hipEventCreateWithFlags(hip.hipEventDisableTiming))
    check(hip.hipEventRecord(untimed, stream))
    check(hip.hipEventSynchronize(untimed))
    assert hip.hipEventElapsedTime(start, untimed)[0] == Status.hipErrorInvalidHandle


def test_a_callback_gets_its_stream_and_status_on_another_thread(stream):
    seen = []
    check(hip.hipStreamAddCallback(stream, lambda *given: seen.extend([*given, threading.get_ident()]), "data", 0))
    check(hip.hipStreamSynchronize(stream))
    assert seen[:3] == [stream, Status.hipSuccess, "data"] and seen[3] != threading.get_ident()


def test_a_destroyed_stream_finishes_its_work():
    doomed, seen = check(hip.hipStreamCreate()), []
    check(hip.hipLaunchHostFunc(doomed, lambda _: time.sleep(0.02), None))
    note(doomed, seen, "done")
    check(hip.hipStreamDestroy(doomed))
    check(hip.hipDeviceSynchronize())
    assert seen == ["done"]


def test_each_thread_has_a_stream_of_its_own():
    found = []
    thread = threading.Thread(target=lambda: found.append(hip.hipStreamQuery(hip.hipStreamPerThread)[0]))
    with held(hip.hipStreamPerThread):
        assert hip.hipStreamQuery_spt(None)[0] == Status.hipErrorNotReady
        thread.start()
        thread.join()
    assert found == [Status.hipSuccess]


def test_a_stream_remembers_its_flags_and_priority():
    least, greatest = check(hip.hipDeviceGetStreamPriorityRange())
    made = check(hip.hipStreamCreateWithPriority(hip.hipStreamNonBlocking, greatest - 5))
    assert check(hip.hipStreamGetFlags(made)) == hip.hipStreamNonBlocking
    assert check(hip.hipStreamGetPriority(made)) == greatest <= least
    assert check(hip.hipStreamGetDevice(made)) == 0
