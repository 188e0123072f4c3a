"""Streams on which a test can see when a library's work runs."""

import threading
from contextlib import contextmanager

import pytest

from hip import check, hip


@pytest.fixture
def stream():
    """One that does not wait for the null stream, so that memory can be read while it is held."""
    made = check(hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking))
    yield made
    check(hip.hipStreamDestroy(made))


@contextmanager
def held(stream):
    """What the block queues on `stream` runs after the block. Run it once before: loading GPU code may wait."""
    release = threading.Event()
    check(hip.hipLaunchHostFunc(stream, lambda _: release.wait(20), None))
    try:
        yield
    finally:
        release.set()
        check(hip.hipStreamSynchronize(stream))


@contextmanager
def captured(stream, launches):
    """What the block queues on `stream` becomes a graph, which then runs `launches` times."""
    check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureMode.hipStreamCaptureModeRelaxed))
    try:
        yield
    finally:
        graph = check(hip.hipStreamEndCapture(stream))
    executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
    for _ in range(launches):
        check(hip.hipGraphLaunch(executable, stream))
    check(hip.hipStreamSynchronize(stream))
    check(hip.hipGraphExecDestroy(executable))
    check(hip.hipGraphDestroy(graph))
