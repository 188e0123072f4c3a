"""Callables that a library runs later: each lives until it has run, or as long as the graph that captured it."""

from __future__ import annotations

from typing import Any

from hip import hip
from hip._adapters import Call, Result, graphs
from hip._runtime import core

_waiting: set[core.Callback] = set()


def _capturing_graph(stream: object) -> object:
    """None unless `stream` is being captured."""
    status, state = hip.hipStreamIsCapturing(stream)
    if status or state == hip.hipStreamCaptureStatus.hipStreamCaptureStatusNone:
        return None
    return hip.hipStreamGetCaptureInfo_v2(stream)[3]


def _call_with(call: Call, given: dict[str, Any], names: tuple[str, str], trampoline: int, stream: object) -> Result:
    function, data = names
    if not callable(given[function]):
        return call(**given)
    try:
        callback = core.Callback(given[function], given[data])
    except (TypeError, ValueError, OverflowError) as error:
        raise type(error)(f"{call.__name__}() argument {data!r}: {error}") from None
    graph = None
    if stream is not None:
        try:
            graph = _capturing_graph(stream)
        except (TypeError, OverflowError, RuntimeError):
            graph = None  # the call itself will say what is wrong
    if graph is None:
        callback.after = _waiting.discard
        _waiting.add(callback)
    accepted = False
    try:
        result = call(**{**given, function: trampoline, data: callback})
        accepted = not result[0]
    finally:
        if not accepted:
            _waiting.discard(callback)
    if accepted and graph is not None:
        graphs.hold_captured(graph, callback)
    return result


def host_function(call: Call, **given: Any) -> Result:
    stream = given["stream"] or (hip.hipStreamPerThread if call.__name__.endswith("_spt") else None)
    return _call_with(call, given, ("fn", "userData"), core.HOST_FUNCTION, stream)


def stream_callback(call: Call, **given: Any) -> Result:
    return _call_with(call, given, ("callback", "userData"), core.STREAM_FUNCTION, None)


def user_object(call: Call, **given: Any) -> Result:
    return _call_with(call, given, ("destroy", "ptr"), core.HOST_FUNCTION, None)
