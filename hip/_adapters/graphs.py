"""Callbacks and memory live as long as a node, an executable graph or a launch that can use them.

The registry has an entry for each node that refers to such objects. A graph's own entry has the memory whose node is
not known, as after a capture. An executable graph's entry has a list for each node of the graph that it came from.
Arguments are taken by position, so that the CUDA layer's functions can use the same adapters.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from hip import hip
from hip._adapters import Call, Result, address_of, effective_stream, releasing
from hip._runtime import core, lifetimes

TABLE = "graphs"
_NodeType = hip.hipGraphNodeType


def _nodes_of(graph: Any) -> list[int]:
    return [int(node) for node in hip.hipGraphGetNodes(graph)[1] if node] if address_of(graph) else []


def _walk(nodes: Iterable[int]) -> Iterator[tuple[int, Any]]:
    """The address and type of each node, and of the nodes in their child graphs."""
    for node in nodes:
        status, kind = hip.hipGraphNodeGetType(node)
        if not status:
            yield node, kind
            if kind == _NodeType.hipGraphNodeTypeGraph:
                yield from _walk(_nodes_of(hip.hipGraphChildGraphNodeGetGraph(node)[1]))


def _callback_in(params: Any) -> core.Callback | None:
    function, data = memoryview(hip.hipHostNodeParams.fromObj(params)).cast("P")
    return core.Callback.find(data) if function == core.HOST_FUNCTION else None


def _callbacks(nodes: Iterable[int]) -> Iterator[tuple[int, core.Callback]]:
    """The host nodes that run a Python callback. Asking the library covers every way in which a node can be made."""
    for node, kind in _walk(nodes):
        if kind == _NodeType.hipGraphNodeTypeHost and (
            callback := _callback_in(hip.hipGraphHostNodeGetParams(node)[1])
        ):
            yield node, callback


def _hold_callbacks(nodes: Iterable[int]) -> None:
    for node, callback in _callbacks(nodes):
        lifetimes.hold(TABLE, node, "callback", callback)


def _memory(addresses: Iterable[int]) -> list[Any]:
    return [each for address in addresses for each in lifetimes.held(TABLE, address, "memory", ())]


def _hold_memory(address: int, owners: list[Any]) -> None:
    # Callbacks are held by their own nodes, so that each is released with its node.
    if memory := [each for each in owners if not isinstance(each, core.Callback)]:
        lifetimes.hold(TABLE, address, "memory", memory)


def _all_addresses(graph: Any) -> list[int]:
    return [address_of(graph), *(node for node, _ in _walk(_nodes_of(graph)))]


def _used_by(node: int) -> list[Any]:
    return [*(callback for _, callback in _callbacks([node])), *_memory(each for each, _ in _walk([node]))]


def _described(call: Call, arguments: list[Any]) -> list[Any]:
    """The callbacks and the memory that a node refers to, given the arguments that describe the node."""
    owners = core.memory_owners(arguments)
    last, host, child = arguments[-1], None, None
    if "HostNode" in call.__name__:
        host = int(core.Pointer(last))
    elif "ChildGraph" in call.__name__:
        child = address_of(last)
    elif call.__name__.endswith(("GraphAddNode", "GraphNodeSetParams", "GraphExecNodeSetParams")):
        params = hip.hipGraphNodeParams.fromObj(int(core.Pointer(last)))
        if params.type == _NodeType.hipGraphNodeTypeHost:
            host = int(params.host)
        elif params.type == _NodeType.hipGraphNodeTypeGraph:
            child = address_of(params.graph.graph)
    if host and (callback := _callback_in(host)):
        owners.append(callback)
    if child and lifetimes.entries(TABLE):
        owners += [*(callback for _, callback in _callbacks(_nodes_of(child))), *_memory(_all_addresses(child))]
    return owners


def _hold_for_node(node: int, owners: list[Any]) -> None:
    if owners:
        _hold_callbacks([node])
        _hold_memory(node, owners)


def adopt_captured(graph: int, owners: list[Any]) -> None:
    if owners:
        _hold_callbacks(_nodes_of(graph))
        _hold_memory(graph, [*_memory([graph]), *owners])


def add_node(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0] and result[1]:
        # The graph, the dependencies and their count come first.
        _hold_for_node(address_of(result[1]), _described(call, list(given.values())[3:]))
    return result


def set_node(call: Call, **given: Any) -> Result:
    node, *arguments = given.values()
    result = destroy_node(call, **given)
    if not result[0]:
        _hold_for_node(address_of(node), _described(call, arguments))
    return result


def destroy_node(call: Call, **given: Any) -> Result:
    node = address_of(next(iter(given.values())))
    nodes = [node] if node and lifetimes.entries(TABLE) else []
    return releasing(TABLE, [each for each, _ in _walk(nodes)], call, given)


def clone(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0]:
        _hold_callbacks(_nodes_of(address_of(result[1])))
        _hold_memory(address_of(result[1]), _memory(_all_addresses(address_of(*given.values()))))
    return result


def destroy(call: Call, **given: Any) -> Result:
    return releasing(TABLE, _all_addresses(address_of(*given.values())), call, given)


def _hold_for_executable(executable: Any, graph: Any) -> None:
    used = {node: _used_by(node) for node in _nodes_of(address_of(graph))}
    used[address_of(graph)] = _memory([address_of(graph)])
    lifetimes.release(TABLE, address_of(executable))
    for node, objects in used.items():
        if objects:
            lifetimes.hold(TABLE, address_of(executable), node, objects)


def instantiate(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0]:
        _hold_for_executable(result[1], next(iter(given.values())))
    return result


def update(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0]:
        executable, graph, *_ = given.values()
        _hold_for_executable(executable, graph)
    return result


def set_executable_node(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0]:
        executable, node, *arguments = given.values()
        owners = _described(call, arguments)
        if owners or address_of(executable) in lifetimes.entries(TABLE):
            lifetimes.hold(TABLE, address_of(executable), address_of(node), owners)
    return result


def destroy_executable(call: Call, **given: Any) -> Result:
    return releasing(TABLE, [address_of(*given.values())], call, given)


def launch(call: Call, **given: Any) -> Result:
    holdings = lifetimes.entries(TABLE).get(address_of(next(iter(given.values()))))
    held = [each for objects in list(holdings.objects.values()) for each in objects] if holdings else []
    result = call(**given)
    # The executable may be changed or destroyed while it runs, so a last callback holds its objects until then. Other
    # packages' device arrays need none, since their allocators free them in stream order.
    if not result[0] and any(isinstance(each, core.Pointer) for each in held):
        hip.hipLaunchHostFunc(effective_stream(call, given), lambda _: None, held)
    return result
