"""Callables that a library runs later: each lives until it has run, or as long as the graph that captured it."""

from __future__ import annotations

from functools import partial
from typing import Any

from hip._adapters import Call, Result, converted, effective_stream, graphs
from hip._runtime import core

_waiting: set[core.Callback] = set()


def _call_with(call: Call, given: dict[str, Any], function: str, data: str, trampoline: int, graph: int = 0) -> Result:
    if not callable(given[function]):
        return call(**given)
    callback = converted(partial(core.Callback, given[function]), call, data, given[data])
    if not graph:
        callback.after = _waiting.discard
        _waiting.add(callback)
    accepted = False
    try:
        accepted = not (result := call(**{**given, function: trampoline, data: callback}))[0]
    finally:
        if not accepted:
            _waiting.discard(callback)
    if accepted and graph:
        graphs.hold_captured(graph, callback)
    return result


def host_function(call: Call, **given: Any) -> Result:
    graph = graphs.capturing_graph(effective_stream(call, given)) if callable(given["fn"]) else 0
    return _call_with(call, given, "fn", "userData", core.HOST_FUNCTION, graph)


def stream_callback(call: Call, **given: Any) -> Result:
    return _call_with(call, given, "callback", "userData", core.STREAM_FUNCTION)


def user_object(call: Call, **given: Any) -> Result:
    return _call_with(call, given, "destroy", "ptr", core.HOST_FUNCTION)
