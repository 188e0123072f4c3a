"""Timing loops in turns, so that a change in the machine's load or clock affects them all alike.

Each contender runs in a worker process, since two packages with one name cannot share an interpreter. A run starts
fresh workers and asks them for one short timing after another. Only one of them is busy at a time.
"""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import json
import math
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple, SupportsInt

Loop = Callable[[int], float]  # Makes that many calls, and returns the seconds that they took.
Run = dict[str, dict[str, float]]  # The nanoseconds for one call, by row and then by contender.

SAMPLES_IN_A_TURN = 3  # The best counts, since the first refills the caches and another may be interrupted.
BATCH = 256  # This many calls never fill a stream's queue.


class Worker(NamedTuple):
    """A process that calls `serve`."""

    command: Sequence[str | os.PathLike[str]]
    environment: Mapping[str, str]


def parse_options(module: str, description: str | None, seconds: float) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python -m {module}", description=description)
    parser.add_argument("--runs", type=int, default=5, help="how many independent runs (default: 5)")
    parser.add_argument("--seconds", type=float, default=seconds, help=f"the length of a run (default: {seconds})")
    parser.add_argument("--quick", action="store_true", help="one turn each, only to see that it works")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if options.quick:
        options.runs, options.seconds = 1, 0
    return options


def python_loop(statement: str, names: dict[str, Any]) -> Loop:
    """The statement is evaluated once first. If it gives a tuple, the status in that must be success."""
    result = eval(statement, names)
    if isinstance(result, tuple) and result[0]:
        raise RuntimeError(f"{statement} returned {result[0]!r}")
    return timeit.Timer(statement, globals=names).timeit


def c_loop(function: Callable[..., int], callee: Any, *arguments: SupportsInt) -> Loop:
    """`function` is one of c_loops.c. It calls `callee`, which is a ctypes function or an address."""
    words = [ctypes.cast(callee, ctypes.c_void_p), *(ctypes.c_void_p(int(each)) for each in arguments)]

    def loop(count: int) -> float:
        start = time.perf_counter()
        status = function(ctypes.c_long(count), *words)
        seconds = time.perf_counter() - start
        if status:
            raise RuntimeError(f"the C loop {function.__name__} returned {status}")
        return seconds

    return loop


def from_empty_queue(loop: Loop, wait: Callable[[], object]) -> Loop:
    """Times only the host's part of queued work: it waits for the device after each batch, outside the timing."""

    def in_batches(count: int) -> float:
        # Every contender gets whole batches, because the first calls into an empty queue cost more than the rest.
        batches, seconds = math.ceil(count / BATCH), 0.0
        for _ in range(batches):
            seconds += loop(BATCH)
            wait()
        return seconds * count / (batches * BATCH)

    return in_batches


def _sample_size(loop: Loop, seconds: float) -> int:
    count = 1
    while min(loop(count), loop(count)) < seconds:
        count *= 2
    return count


def serve(loops: dict[str, dict[str, Loop]], *, sample_seconds: float = 0.0005, pin: bool = True) -> None:
    """A worker's main loop. `loops` is by contender and then by row."""
    entries = [(row, contender, loop) for contender, rows in loops.items() for row, loop in rows.items()]
    counts = [_sample_size(loop, sample_seconds) for _, _, loop in entries]
    if pin:
        # This moves only the calling thread. The library's own threads, which have started by now, keep every core.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(json.dumps([(row, contender) for row, contender, _ in entries]), flush=True)
    for request in sys.stdin:
        (_, _, loop), count = entries[int(request)], counts[int(request)]
        print(min(loop(count) for _ in range(SAMPLES_IN_A_TURN)) / count * 1e9, flush=True)


def _answer(process: subprocess.Popen[str]) -> Any:
    assert process.stdout
    if line := process.stdout.readline():
        return json.loads(line)
    sys.exit(f"{process.args!r} ended with status {process.wait()}")


def _take_turns(turns: dict[str, tuple[subprocess.Popen[str], int]], seconds: float) -> dict[str, float]:
    """The median of each contender's turns. The least would be luck where a driver's own time varies."""
    times: dict[str, list[float]] = {contender: [] for contender in turns}
    end = time.monotonic() + seconds
    while True:
        for contender, (process, index) in turns.items():
            print(index, file=process.stdin, flush=True)
            times[contender].append(_answer(process))
        if time.monotonic() >= end:
            return {contender: median(each) for contender, each in times.items()}


def measure(workers: Sequence[Worker], seconds: float, folder: os.PathLike[str]) -> Run:
    """One run, with the workers started in `folder`. Each row has an equal share of the time."""
    with contextlib.ExitStack() as stack:
        rows: dict[str, dict[str, tuple[subprocess.Popen[str], int]]] = {}
        for command, environment in workers:
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, text=True)
            stack.enter_context(process)
            for index, (row, contender) in enumerate(_answer(process)):
                rows.setdefault(row, {})[contender] = process, index
        return {row: _take_turns(turns, seconds / len(rows)) for row, turns in rows.items()}
