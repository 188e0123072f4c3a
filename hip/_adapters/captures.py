"""Stream capture. What a captured call refers to is held until the capture ends, and then passes to its graph."""

from __future__ import annotations

from _thread import get_ident
from typing import Any

from hip import hip
from hip._adapters import STREAM_PER_THREAD, Call, Result, address_of, effective_stream, graphs, releasing
from hip._runtime import core, lifetimes

TABLE = "captures"  # by the address of the graph that is being captured
_ORIGIN = "origin"


def capturing_graph(stream: Any) -> int:
    """The address of the graph that `stream` is being captured into, or 0."""
    try:
        status, state = hip.hipStreamIsCapturing(stream) if address_of(stream) else (0, 0)
        return address_of(hip.hipStreamGetCaptureInfo_v2(stream)[3]) if state and not status else 0
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return 0  # the call that follows reports what is wrong


def hold(graph: int, objects: list[Any]) -> None:
    for each in objects:
        lifetimes.hold(TABLE, graph, id(each), each)


def _identity(stream: Any) -> tuple[int, int]:
    address = address_of(stream)
    return address, get_ident() if address == STREAM_PER_THREAD else 0


def _begun_on(stream: Any) -> int:
    """The graph of the capture that began on `stream`, or 0. The library no longer tells once a capture is invalid."""
    for graph in list(lifetimes.entries(TABLE)):
        if lifetimes.held(TABLE, graph, _ORIGIN) == _identity(stream):
            return graph
    return 0


def begin(call: Call, **given: Any) -> Result:
    result = call(**given)
    stream = effective_stream(call, given)
    if not result[0] and (graph := capturing_graph(stream)):
        lifetimes.hold(TABLE, graph, _ORIGIN, _identity(stream))
        if call.__name__.endswith("ToGraph"):
            # The program owns this graph, so it keeps its nodes even if the capture is abandoned.
            lifetimes.hold(TABLE, graph, "outlives", True)
    return result


def _finish(graph: int, holdings: lifetimes.Holdings | None, has_graph: bool) -> None:
    if holdings is not None and (has_graph or "outlives" in holdings.objects):
        graphs.adopt_captured(graph, [each for key, each in holdings.objects.copy().items() if isinstance(key, int)])


def end(call: Call, **given: Any) -> Result:
    """A failed capture's graph is destroyed and another thread may get its address, so the entry is released first."""
    stream = effective_stream(call, given)
    graph = _begun_on(stream) or capturing_graph(stream)
    holdings = lifetimes.release(TABLE, graph)
    has_ended = False
    try:
        result = call(**given)
        has_ended = not result[0] or not capturing_graph(stream)
    finally:
        if not has_ended:
            lifetimes.restore(TABLE, graph, holdings)
    if has_ended:
        _finish(graph, holdings, has_graph=not result[0])
    return result


def destroy_stream(call: Call, **given: Any) -> Result:
    graph = _begun_on(effective_stream(call, given))
    holdings = lifetimes.entries(TABLE).get(graph)
    result = releasing(TABLE, [graph], call, given)
    if not result[0]:
        _finish(graph, holdings, has_graph=False)
    return result


def copy(call: Call, **given: Any) -> Result:
    """A captured copy reads and writes its buffers each time the graph is launched."""
    result = call(**given)
    owners = [] if result[0] else core.memory_owners(list(given.values()))
    if owners and (graph := capturing_graph(effective_stream(call, given))):
        hold(graph, owners)
    return result
