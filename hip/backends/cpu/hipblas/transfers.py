"""Strided copies between host and device, which are the runtime's 2D copies."""

from __future__ import annotations

from hip.backends._bridge.errors import Invalid
from hip.backends._bridge.library import Call
from hip.backends.cpu import streams
from hip.backends.cpu.hipblas.context import library


@library.family("hipblas[GS]et(Vector|Matrix)(Async)?")
def copy(call: Call) -> None:
    values = list(call.arguments.values())
    stream = [values.pop()] if call.match[2] else []
    if call.match[1] == "Vector":
        values.insert(0, 1)  # a matrix of one row
    rows, columns, size, source, source_step, target, target_step = values
    for name, value in call.arguments.items():
        least = 1 if name == "elemSize" else max(rows, 1) if name.startswith(("inc", "ld")) else 0
        if value < least:
            raise Invalid(f"{name} is {value}; it must be at least {least}")
    if rows and columns:
        sides = target.required(), target_step * size, source.required(), source_step * size
        streams.runtime(
            "hipMemcpy2D" + (call.match[2] or ""), *sides, rows * size, columns, "hipMemcpyDefault", *stream
        )
