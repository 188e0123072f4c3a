"""The callbacks of host nodes live as long as a graph, an executable graph or a launch that can run them.

These adapters run only while some callback is alive, so other programs pay nothing for them.
"""

from __future__ import annotations

import contextlib
from typing import Any

from hip import hip
from hip._adapters import Call, Result, address_of
from hip._runtime import core

# By the address of a graph or an executable graph: for each of its nodes, the callbacks that the node can run.
Held = dict[int, list[core.Callback]]
_graphs: dict[int, Held] = {}
_executables: dict[int, Held] = {}


def _host_callbacks(node: object) -> list[core.Callback]:
    """Asking the library covers every way in which a node can have got its function."""
    kinds = hip.hipGraphNodeType
    status, kind = hip.hipGraphNodeGetType(node)
    if not status and kind == kinds.hipGraphNodeTypeHost:
        return _in_params(hip.hipGraphHostNodeGetParams(node)[1])
    if not status and kind == kinds.hipGraphNodeTypeGraph:
        return _flat(_scan(hip.hipGraphChildGraphNodeGetGraph(node)[1]))
    return []


def _scan(graph: object) -> Held:
    found = {int(node): _host_callbacks(node) for node in hip.hipGraphGetNodes(graph)[1]} if graph else {}
    return {node: callbacks for node, callbacks in found.items() if callbacks}


def _flat(held: Held) -> list[core.Callback]:
    return [callback for callbacks in held.values() for callback in callbacks]


def _in_params(params: Any) -> list[core.Callback]:
    """Of the parameters of a host node, or of any node."""
    if not isinstance(params, hip.hipHostNodeParams) and hasattr(params, "host"):
        if params.type == hip.hipGraphNodeType.hipGraphNodeTypeGraph:
            return _flat(_scan(params.graph.graph))
        if params.type != hip.hipGraphNodeType.hipGraphNodeTypeHost:
            return []
        params = params.host
    words = memoryview(hip.hipHostNodeParams.fromObj(params)).cast("P")
    callback = core.Callback.find(words[1]) if words[0] == core.HOST_FUNCTION else None
    return [callback] if callback else []


def _put(table: dict[int, Held], owner: int, held: Held) -> None:
    if held:
        table[owner] = held
    else:
        table.pop(owner, None)


def _put_node(table: dict[int, Held], owner: int, node: int, callbacks: list[core.Callback]) -> None:
    held = {**table.get(owner, {}), node: callbacks}
    _put(table, owner, {node: each for node, each in held.items() if each})


def hold_captured(graph: object, callback: core.Callback) -> None:
    """The node that a capture makes is not known, so the callback stays for as long as the graph."""
    _graphs.setdefault(address_of(graph), {}).setdefault(0, []).append(callback)


def add_node(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0] and result[1]:
        _put_node(_graphs, address_of(given["graph"]), int(result[1]), _host_callbacks(result[1]))
    return result


def _graph_of(node: int) -> int:
    """A node does not know its graph, so one that holds no callback yet is filed under 0."""
    return next((graph for graph, held in list(_graphs.items()) if node in held), 0)


def set_node(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0]:
        node = address_of(given["node"])
        _put_node(_graphs, _graph_of(node), node, _host_callbacks(node))
    return result


def destroy_node(call: Call, **given: Any) -> Result:
    node = address_of(given["node"])
    graph = _graph_of(node)
    result = call(**given)
    if not result[0]:
        _put_node(_graphs, graph, node, [])
    return result


def clone(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0] and result[1]:
        _put(_graphs, int(result[1]), _scan(result[1]))
    return result


def destroy(call: Call, **given: Any) -> Result:
    graph = address_of(given["graph"])
    # The nodes that were given their callback when their graph was not known.
    with contextlib.suppress(KeyError):
        for node in _graphs[0].keys() & set(map(int, hip.hipGraphGetNodes(given["graph"])[1])):
            _put_node(_graphs, 0, node, [])
    return _release(_graphs, graph, call, given)


def _release(table: dict[int, Held], owner: int, call: Call, given: dict[str, Any]) -> Result:
    # First, since another thread may be given the same address as soon as the call returns.
    held = table.pop(owner, {}) if owner else {}
    result = call(**given)
    if result[0] and held:
        table[owner] = held
    return result


def instantiate(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0] and result[1]:
        _put(_executables, int(result[1]), _scan(given["graph"]))
    return result


def update(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0]:
        _put(_executables, address_of(given["hGraphExec"]), _scan(given["hGraph"]))
    return result


def set_executable_node(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0]:
        executable, node, new = given.values()
        callbacks = _flat(_scan(new)) if "childGraph" in given else _in_params(new)
        _put_node(_executables, address_of(executable), address_of(node), callbacks)
    return result


def destroy_executable(call: Call, **given: Any) -> Result:
    return _release(_executables, address_of(given["graphExec"]), call, given)


def launch(call: Call, **given: Any) -> Result:
    callbacks = _flat(_executables.get(address_of(given["graphExec"]), {}))
    result = call(**given)
    if not result[0] and callbacks:
        # The executable may be changed or destroyed while it runs, so a last callback holds them until it is done.
        stream = given["stream"] or (hip.hipStreamPerThread if call.__name__.endswith("_spt") else None)
        hip.hipLaunchHostFunc(stream, lambda _: None, callbacks)
    return result
