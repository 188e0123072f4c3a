"""Calls between `ncclGroupStart` and `ncclGroupEnd`, which must all begin before any of them waits for a peer.

So each is a generator that yields before it waits, and a lone call is a group of one. They go on in the order of
what they yield, for steps that all processes must take in one order.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from hip.backends.cpu import services, streams
from hip.backends.cpu.rccl.transport import Misuse

Steps = Iterator[bytes]


class _Group(threading.local):
    def __init__(self) -> None:
        self.depth = 0
        self.on_host: list[Steps] = []
        self.queued: dict[tuple[int, int], list[Callable[[], Steps]]] = {}  # by device and stream


_group = _Group()


def interleave(calls: Iterable[Steps]) -> None:
    running = list(calls)
    while running:
        keys = {steps: key for steps in running if (key := next(steps, None)) is not None}
        running = sorted(keys, key=keys.__getitem__)


def _run_queued(operations: list[Callable[[], Steps]]) -> None:
    interleave(operation() for operation in operations)


def _flush() -> None:
    if _group.depth:
        return
    on_host, queued, _group.on_host, _group.queued = _group.on_host, _group.queued, [], {}
    interleave(on_host)
    before = services.current_device()
    try:
        for (device, stream), operations in queued.items():
            # The null stream is that of the communicator's device, whichever is current.
            streams.runtime("hipSetDevice", device)
            streams.submit(stream, partial(_run_queued, operations))
    finally:
        streams.runtime("hipSetDevice", before)


def start() -> None:
    _group.depth += 1


def end() -> None:
    if not _group.depth:
        raise Misuse("no group has been started")
    _group.depth -= 1
    _flush()


def on_host(*calls: Steps) -> None:
    _group.on_host += calls
    _flush()


def on_stream(device: int, stream: int, operation: Callable[[], Steps]) -> None:
    _group.queued.setdefault((device, int(stream)), []).append(operation)
    _flush()
