"""The callbacks of host nodes live as long as a node, an executable graph or a launch that can run them.

These adapters run only while some callback is alive, so other programs pay nothing for them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from hip import hip
from hip._adapters import Call, Result, address_of, effective_stream, released
from hip._runtime import core

# Each by address.
_nodes: dict[int, core.Callback] = {}
_captures: dict[int, list[core.Callback]] = {}  # of graphs whose nodes cannot be listed yet
_executables: dict[int, dict[int, list[core.Callback]]] = {}  # then by the node of the graph that it was made from


def _nodes_of(graph: Any) -> list[int]:
    return [int(node) for node in hip.hipGraphGetNodes(graph)[1] if node] if address_of(graph) else []


def _callback_in(params: Any) -> core.Callback | None:
    function, data = memoryview(hip.hipHostNodeParams.fromObj(params)).cast("P")
    return core.Callback.find(data) if function == core.HOST_FUNCTION else None


def _found(nodes: Iterable[int]) -> Iterator[tuple[int, core.Callback]]:
    """The host nodes among `nodes` and in their child graphs. Asking the library covers every way to make one."""
    for node in nodes:
        status, kind = hip.hipGraphNodeGetType(node)
        if not status and kind == hip.hipGraphNodeType.hipGraphNodeTypeGraph:
            yield from _found(_nodes_of(hip.hipGraphChildGraphNodeGetGraph(node)[1]))
        elif not status and kind == hip.hipGraphNodeType.hipGraphNodeTypeHost:
            callback = _callback_in(hip.hipGraphHostNodeGetParams(node)[1])
            yield from [(node, callback)] if callback else []


def _callbacks(nodes: Iterable[int]) -> list[core.Callback]:
    return [callback for _, callback in _found(nodes)]


def capturing_graph(stream: Any) -> int:
    """0 unless `stream` is being captured."""
    try:
        status, state = hip.hipStreamIsCapturing(stream) if stream else (0, 0)
        return address_of(hip.hipStreamGetCaptureInfo_v2(stream)[3]) if state and not status else 0
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return 0  # the call that follows says what is wrong


def hold_captured(graph: int, callback: core.Callback) -> None:
    _captures.setdefault(graph, []).append(callback)


def end_capture(call: Call, **given: Any) -> Result:
    graph = capturing_graph(effective_stream(call, given))
    result = call(**given)
    _nodes.update(_found(_nodes_of(result[1])))
    if graph and not capturing_graph(effective_stream(call, given)):
        _captures.pop(graph, None)
    return result


def add_node(call: Call, **given: Any) -> Result:
    result = call(**given)
    _nodes.update(_found([int(result[1])] if not result[0] and result[1] else []))
    return result


def clone(call: Call, **given: Any) -> Result:
    result = call(**given)
    _nodes.update(_found(_nodes_of(result[1])))
    return result


def _without(nodes: list[int], call: Call, given: dict[str, Any]) -> Result:
    # First, since another thread may be given the same addresses as soon as the call returns.
    held = {node: _nodes.pop(node, callback) for node, callback in _found(nodes)}
    accepted = False
    try:
        accepted = not (result := call(**given))[0]
    finally:
        _nodes.update({} if accepted else held)
    return result


def set_node(call: Call, **given: Any) -> Result:
    nodes = list(filter(None, [address_of(given["node"])]))
    result = _without(nodes, call, given)
    _nodes.update(_found([] if result[0] else nodes))
    return result


def destroy_node(call: Call, **given: Any) -> Result:
    return _without(list(filter(None, [address_of(given["node"])])), call, given)


def destroy(call: Call, **given: Any) -> Result:
    return _without(_nodes_of(address_of(given["graph"])), call, given)


def _hold_for(executable: Any, held: dict[int, list[core.Callback]]) -> None:
    if any(held.values()):
        _executables[address_of(executable)] = {node: callbacks for node, callbacks in held.items() if callbacks}
    else:
        _executables.pop(address_of(executable), None)


def instantiate(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0]:
        graph = given["graph"] if "graph" in given else given["hGraph"]
        _hold_for(given.get("hGraphExec", result[1]), {node: _callbacks([node]) for node in _nodes_of(graph)})
    return result


def _new_callbacks(given: dict[str, Any]) -> list[core.Callback]:
    if "childGraph" in given:
        return _callbacks(_nodes_of(given["childGraph"]))
    params = given.get("pNodeParams")
    if params is None:
        params = hip.hipGraphNodeParams.fromObj(given["nodeParams"])
        if params.type == hip.hipGraphNodeType.hipGraphNodeTypeGraph:
            return _callbacks(_nodes_of(params.graph.graph))
        if params.type != hip.hipGraphNodeType.hipGraphNodeTypeHost:
            return []
        params = params.host
    return list(filter(None, [_callback_in(params)]))


def set_executable_node(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0]:
        executable, node, _ = given.values()
        _hold_for(executable, {**_executables.get(address_of(executable), {}), address_of(node): _new_callbacks(given)})
    return result


def destroy_executable(call: Call, **given: Any) -> Result:
    return released(_executables, call, given)


def launch(call: Call, **given: Any) -> Result:
    held = _executables.get(address_of(given["graphExec"]))
    result = call(**given)
    if held and not result[0]:
        # The executable may be changed or destroyed while it runs, so a last callback holds its own until then.
        hip.hipLaunchHostFunc(effective_stream(call, given), lambda _: None, held)
    return result
