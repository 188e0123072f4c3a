"""Calls of ROCm's real runtime, through whichever `hip` package this interpreter has. The argument names it."""

from __future__ import annotations

import ctypes
import sys
from typing import Any

from benchmarks import timing, workspace
from benchmarks.workers import made
from hip import hip

SIZE = 4096
LAUNCH, COPY = "Launch, 4 arguments", "`hipMemcpyHtoDAsync`, 4 kB pinned"
RECORD, QUERY = "`hipEventRecord`", "`hipEventQuery`"
CALLS = {
    LAUNCH: "hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, stream, None, (x, y, scale, length))",
    COPY: f"hip.hipMemcpyHtoDAsync(x, host, {SIZE}, stream)",
    RECORD: "hip.hipEventRecord(event, stream)",
    QUERY: "hip.hipEventQuery(finished)",
}


def variables() -> dict[str, Any]:
    module = made(hip.hipModuleLoadData(workspace.CODE_OBJECT.read_bytes()))
    stream, finished = made(hip.hipStreamCreate()), made(hip.hipEventCreate())
    made(hip.hipEventRecord(finished, stream))
    made(hip.hipEventSynchronize(finished))
    return {
        "hip": hip,
        "kernel": made(hip.hipModuleGetFunction(module, b"axpy")),
        "x": made(hip.hipMalloc(SIZE)),
        "y": made(hip.hipMalloc(SIZE)),
        "host": made(hip.hipHostMalloc(SIZE, 0)),
        "scale": ctypes.c_float(2),
        "length": ctypes.c_int(64),
        "stream": stream,
        "event": made(hip.hipEventCreate()),
        "finished": finished,
    }


def c_loops(library: ctypes.CDLL, names: dict[str, Any]) -> dict[str, timing.Loop]:
    loops, x, stream = ctypes.CDLL(str(workspace.C_LOOPS)), names["x"], names["stream"]
    return {
        LAUNCH: timing.c_loop(loops.launches, library.hipModuleLaunchKernel, names["kernel"], stream, x, names["y"]),
        COPY: timing.c_loop(loops.copies, library.hipMemcpyHtoDAsync, x, names["host"], SIZE, stream),
        RECORD: timing.c_loop(loops.records, library.hipEventRecord, names["event"], stream),
        QUERY: timing.c_loop(loops.queries, library.hipEventQuery, names["finished"]),
    }


def main(contender: str) -> None:
    library = ctypes.CDLL(str(workspace.UNVERSIONED_HIP))
    names = variables()
    loops = {contender: {row: timing.python_loop(call, names) for row, call in CALLS.items()}}
    if contender == workspace.OURS:
        loops["C"] = c_loops(library, names)
    for rows in loops.values():
        for row in (LAUNCH, COPY, RECORD):
            rows[row] = timing.from_empty_queue(rows[row], lambda: made(hip.hipStreamSynchronize(names["stream"])))
    timing.serve(loops)


if __name__ == "__main__":
    main(sys.argv[1])
