"""Callables that a library runs later. Each lives until it has run, or as long as the graph that captured it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from hip import hip
from hip._adapters import Call, Result, captures, converted, effective_stream
from hip._runtime import core, lifetimes

TABLE = "callbacks"  # those that have not run yet, by their tokens


def _release(callback: core.Callback) -> None:
    lifetimes.release(TABLE, int(callback))


def _call_with(call: Call, given: dict[str, Any], function: str, data: str, trampoline: int, graph: int = 0) -> Result:
    if not callable(given[function]):
        return call(**given)
    callback = converted(partial(core.Callback, given[function]), call, data, given[data])
    if not graph:
        callback.after = _release
        lifetimes.hold(TABLE, int(callback), "callback", callback)
    accepted = False
    try:
        result = call(**{**given, function: trampoline, data: callback})
        accepted = not result[0]
    finally:
        if not accepted:
            _release(callback)
    if accepted and graph:
        captures.hold(graph, [callback])
    return result


def host_function(call: Call, **given: Any) -> Result:
    graph = captures.capturing_graph(effective_stream(call, given)) if callable(given["fn"]) else 0
    return _call_with(call, given, "fn", "userData", core.HOST_FUNCTION, graph)


def _with_typed_arguments(function: Callable[..., object]) -> Callable[[int, int, object], None]:
    @wraps(function)
    def run(stream: int, status: int, data: object) -> None:
        function(hip.hipStream_t(stream) if stream else None, hip.hipError_t(status), data)

    return run


def stream_callback(call: Call, **given: Any) -> Result:
    if callable(given["callback"]) and not core.is_c_function(given["callback"]):
        given["callback"] = _with_typed_arguments(given["callback"])
    return _call_with(call, given, "callback", "userData", core.STREAM_FUNCTION)


def user_object(call: Call, **given: Any) -> Result:
    return _call_with(call, given, "destroy", "ptr", core.HOST_FUNCTION)
