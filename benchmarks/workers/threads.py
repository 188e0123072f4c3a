"""Calls of the idle library from several threads at once. The arguments are the numbers of threads.

Each thread makes its own numbers. CPython makes a module's constants immortal only if it loads them from cached
bytecode, so in a first run the threads would contend for their reference counts.
"""

from __future__ import annotations

import struct
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import repeat
from typing import Any

from benchmarks import timing
from hip import check, hip

SIZE = 4096
Calls = Callable[[int], None]


def packed(value: Any) -> bytes:
    """MessagePack, for values that are small enough for its one-byte headers."""
    if isinstance(value, int):
        return bytes([value])
    if isinstance(value, str):
        return bytes([0xA0 + len(value)]) + value.encode()
    if isinstance(value, list):
        return bytes([0x90 + len(value)]) + b"".join(map(packed, value))
    return bytes([0x80 + len(value)]) + b"".join(packed(key) + packed(item) for key, item in value.items())


def axpy_metadata() -> bytes:
    """An AMDGPU ELF file with a kernel's metadata and no code, so that this benchmark needs no GPU compiler."""
    places = [(0, 8, "global_buffer"), (8, 8, "global_buffer"), (16, 4, "by_value"), (20, 4, "by_value")]
    arguments = [{".offset": offset, ".size": size, ".value_kind": kind} for offset, size, kind in places]
    metadata = packed({"amdhsa.kernels": [{".name": "axpy", ".args": arguments}]})
    em_amdgpu, pt_note, nt_amdgpu_metadata = 224, 4, 32
    note = struct.pack("<III8s", 7, len(metadata), nt_amdgpu_metadata, b"AMDGPU") + metadata
    header = struct.pack("<18sH12xQ14xHH6x", b"\x7fELF\x02\x01", em_amdgpu, 64, 56, 1)
    segment = struct.pack("<I4xQ16xQ16x", pt_note, 64 + 56, len(note))
    return header + segment + note


def builtin_calls(count: int) -> None:
    for _ in repeat(None, count):
        abs(1)


def synchronize(count: int) -> None:
    for _ in repeat(None, count):
        hip.hipDeviceSynchronize()


def copy(target: Any, source: bytes, stream: Any, count: int) -> None:
    size, to_device = len(source), hip.hipMemcpyKind.hipMemcpyHostToDevice
    for _ in repeat(None, count):
        hip.hipMemcpyAsync(target, source, size, to_device, stream)


def launch(kernel: Any, x: Any, y: Any, stream: Any, count: int) -> None:
    factor = float(count)
    for _ in repeat(None, count):
        hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, stream, (x, y, factor, 64), None)


def together(threads: int, prepare: Callable[[], Calls], count: int) -> float:
    """The seconds for each `count` calls. Every thread runs `prepare` itself, and so owns the objects that it makes."""
    barrier = threading.Barrier(threads)

    def one_thread(_: int) -> tuple[float, float]:
        barrier.wait()
        calls = prepare()
        start = time.perf_counter()
        calls(count)
        return start, time.perf_counter()

    with ThreadPoolExecutor(threads) as pool:
        starts, ends = zip(*pool.map(one_thread, range(threads)), strict=True)
    return float(max(ends) - min(starts)) / threads


def array() -> Any:
    return check(hip.hipMalloc(SIZE))


def stream() -> Any:
    return check(hip.hipStreamCreate())


def main(thread_counts: list[str]) -> None:
    kernel = check(hip.hipModuleGetFunction(check(hip.hipModuleLoadData(axpy_metadata())), "axpy"))
    shared_arrays = array(), bytes(SIZE)
    rows: dict[str, Callable[[], Calls]] = {
        "`hipDeviceSynchronize()`": lambda: synchronize,
        "`hipMemcpyAsync`, each thread's own arrays": lambda: partial(copy, array(), bytes(SIZE), stream()),
        "`hipMemcpyAsync`, shared arrays": lambda: partial(copy, *shared_arrays, stream()),
        "Launch of one shared kernel": lambda: partial(launch, kernel, array(), array(), stream()),
        "Python's own `abs(1)`, for comparison": lambda: builtin_calls,
    }
    loops: dict[str, dict[str, timing.Loop]] = {
        threads: {row: partial(together, int(threads), prepare) for row, prepare in rows.items()}
        for threads in thread_counts
    }
    timing.serve(loops, sample_seconds=0.005, pin=False)


if __name__ == "__main__":
    main(sys.argv[1:])
