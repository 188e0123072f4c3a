"""hipDNN's C functions. Those that load plugins are absent, and so report that they are not supported."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

import hip
from hip._dnn_model import storage
from hip._dnn_model.errors import GraphError, require
from hip._dnn_model.fields import Record
from hip.backends._bridge import _entries
from hip.backends._bridge.abi import Pointer, known
from hip.backends._bridge.errors import Invalid, Refused, raise_if_interrupted
from hip.backends._bridge.library import Library, current
from hip.backends._hipdnn import descriptors, failures, planning, runtime
from hip.backends._hipdnn.descriptors import Descriptor, record
from hip.backends._hipdnn.engine import Device
from hip.backends._hipdnn.failures import TooSmall, log, non_null

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R", bound=Record)
_library = Library("hipdnn", "HIPDNN_STATUS_SUCCESS", failures.STATUSES)
_SUCCESS = _library.abi.values["HIPDNN_STATUS_SUCCESS"]
_device: Device
_VERSION = ctypes.create_string_buffer(f"{hip.__version__}.0".encode())
_ThreeAddresses = ctypes.c_size_t * 3
_UserCallback = ctypes.CFUNCTYPE(None, ctypes.c_size_t, ctypes.c_int, ctypes.c_char_p)


def resolve(symbol: str, device: Device) -> int | None:
    """A process has one back end, so `device` is the same at every call."""
    global _device
    _device = device
    if symbol == "hipdnnBackendExecute":
        return _entries.bind(symbol, _execute)
    return _library.resolve(symbol)


def _refuse(name: str, error: Exception) -> str:
    """Refusals are routine in hipDNN, so they go to its own last error and log rather than Python's."""
    raise_if_interrupted(error)
    failures.remember(f"hipdnn{name}: {error}")
    log.write("HIPDNN_SEV_ERROR", failures.last.message)
    return _library.status(error)


def _export(name: str) -> Callable[[F], F]:
    def register(function: F) -> F:
        def guarded(*arguments: Any) -> Any:
            try:
                return function(*arguments)
            except Exception as error:
                status = _refuse(name, error)
                if not isinstance(error, Refused | GraphError):
                    raise
                return status

        _library.function(f"hipdnn{name}")(guarded)
        return function

    return register


def _handle(handle: Pointer) -> planning.Handle:
    return descriptors.handles[non_null(handle)]


def _descriptor(descriptor: Pointer) -> Descriptor:
    return descriptors.descriptors[non_null(descriptor)]


@_export("Create")
def _create(handle: Pointer) -> None:
    runtime.current_device()
    non_null(handle).store(descriptors.add_handle(planning.Handle(_device)))


@_export("Destroy")
def _destroy(handle: Pointer) -> None:
    descriptors.handles.destroy(non_null(handle))


@_export("SetStream")
def _set_stream(handle: Pointer, stream: Pointer) -> None:
    _handle(handle).stream = int(stream)


@_export("GetStream")
def _get_stream(handle: Pointer, stream: Pointer) -> None:
    non_null(stream).store(_handle(handle).stream)


@_export("BackendCreateDescriptor")
def _create_descriptor(type_name: str, result: Pointer) -> None:
    descriptors.descriptors.create(non_null(result), descriptors.create(type_name))


@_export("BackendDestroyDescriptor")
def _destroy_descriptor(descriptor: Pointer) -> None:
    descriptors.descriptors.destroy(non_null(descriptor))


@_export("BackendSetAttribute")
def _set_attribute(descriptor: Pointer, attribute: str, type_name: str, count: int, elements: Pointer) -> None:
    descriptors.set_attribute(_descriptor(descriptor), attribute, type_name, count, elements)


@_export("BackendGetAttribute")
def _get_attribute(
    descriptor: Pointer, attribute: str, type_name: str, wanted: int, count: Pointer, elements: Pointer
) -> None:
    if not (wanted and elements):
        non_null(count)
    found = descriptors.get_attribute(_descriptor(descriptor), attribute, type_name, wanted, elements)
    if count:
        count.store(found)


@_export("BackendFinalize")
def _finalize(descriptor: Pointer) -> None:
    descriptors.finalize(_descriptor(descriptor))


def _argument(address: int, name: str) -> Pointer:
    return Pointer(address, name, _library.abi.signature("hipdnnBackendExecute")[1][name], _library.abi)


def _finalized(address: int, name: str, class_: type[R]) -> R:
    found = descriptors.descriptors.get(address)
    if found and found.finalized and isinstance(found.record, class_):
        return found.record
    return record(_argument(address, name), class_)


def _execute(arguments: int) -> int:
    """This call's overhead limits a small graph's speed, so its arguments are decoded only to report a bad one."""
    handle, plan, pack = _ThreeAddresses.from_address(arguments)[:]
    current.symbol = "hipdnnBackendExecute"
    try:
        context = descriptors.handles.get(handle) or _handle(_argument(handle, "handle"))
        chosen = _finalized(plan, "executionPlan", planning.Plan)
        chosen.execute(context, _finalized(pack, "variantPack", planning.VariantPack))
    except Exception as error:
        return _library.abi.values[_refuse("BackendExecute", error)]
    return _SUCCESS


def _give(data: bytes, capacity: int, size: Pointer, buffer: Pointer) -> None:
    non_null(size).store(len(data))
    if buffer and capacity < len(data):
        raise TooSmall(f"{buffer.name} needs {len(data)} bytes, and has {capacity}")
    if buffer:
        buffer.write(data)


def _taken(data: Pointer, size: int) -> bytes:
    require(0 < size <= storage.MAX_BYTES + 64, f"{data.name} has {size} bytes, and must have 1 to {storage.MAX_BYTES}")
    return non_null(data).read(size)


@_export("BackendGetSerializedJsonGraph_ext")
def _write_json(graph: Pointer, capacity: int, size: Pointer, buffer: Pointer) -> None:
    text = storage.to_json(record(graph, planning.Graph, finalized=False).content())
    _give(text.encode() + b"\0", capacity, size, buffer)


@_export("BackendGetSerializedBinaryGraph_ext")
def _write_graph(graph: Pointer, capacity: int, size: Pointer, buffer: Pointer) -> None:
    _give(storage.to_binary(record(graph, planning.Graph, finalized=False).content()), capacity, size, buffer)


@_export("BackendGetSerializedExecutionPlan_ext")
def _write_plan(plan: Pointer, capacity: int, size: Pointer, buffer: Pointer) -> None:
    built = record(plan, planning.Plan)
    data = storage.to_binary(built.graph.content(), storage.GRAPH | storage.PLAN, built.engine_global_index)
    _give(data, capacity, size, buffer)


@_export("BackendGetSerializedBinaryGraphAndPlan_ext")
def _write_both(graph: Pointer, plan: Pointer, capacity: int, size: Pointer, buffer: Pointer) -> None:
    if not plan:
        return _write_graph(graph, capacity, size, buffer)
    graphs = record(graph, planning.Graph, finalized=False), record(plan, planning.Plan).graph
    require(len({storage.to_json(each.content()) for each in graphs}) == 1, f"{plan.name} is of another graph")
    return _write_plan(plan, capacity, size, buffer)


@_export("BackendGetSerializedBinaryContents_ext")
def _contents(data: Pointer, size: int, flags: Pointer) -> None:
    contents = storage.open_binary(_taken(data, size))[0]
    names = {storage.GRAPH: "GRAPH", storage.PLAN: "EXECUTION_PLAN"}
    non_null(flags).store(
        sum(descriptors.CODEC.number(f"SERIALIZED_CONTENT_{n}") for b, n in names.items() if contents & b)
    )


@_export("BackendCreateAndDeserializeJsonGraph_ext")
def _read_json(result: Pointer, text: Pointer, size: int) -> None:
    graph = planning.Graph.of(storage.from_json(_taken(text, size).rstrip(b"\0")))
    descriptors.descriptors.create(non_null(result), Descriptor(graph))


@_export("BackendCreateAndDeserializeGraph_ext")
def _read_graph(result: Pointer, data: Pointer, size: int) -> None:
    graph = planning.Graph.of(storage.from_binary(_taken(data, size)))
    descriptors.descriptors.create(non_null(result), Descriptor(graph))


@_export("BackendCreateAndDeserializeExecutionPlan_ext")
def _read_plan(handle: Pointer, result: Pointer, data: Pointer, size: int) -> None:
    contents, engine_id, text = storage.open_binary(_taken(data, size))
    require(contents & storage.PLAN, f"{data.name} holds no plan")
    graph, plan = planning.Graph.of(storage.from_json(text)), planning.Plan()
    graph.handle = _handle(handle)
    descriptors.finalize(Descriptor(graph))
    plan.engine_config = planning.Configuration()
    plan.engine_config.engine = planning.EngineChoice.of(graph, engine_id)
    plan.finalize()
    descriptors.descriptors.create(non_null(result), Descriptor(plan, finalized=True))


@_export("GetEngineCount_ext")
def _engine_count(handle: Pointer, count: Pointer) -> None:
    non_null(count).store(len(_handle(handle).device.engines))


@_export("GetEngineInfo_ext")
def _engine_info(handle: Pointer, index: int, engine_id: Pointer, *buffers_and_sizes: Pointer) -> None:
    engines = sorted(_handle(handle).device.engines, key=lambda each: each.name)
    require(index < len(engines), f"engineIndex is {index}, and there are {len(engines)} engines")
    buffers, sizes = buffers_and_sizes[::2], [non_null(each) for each in buffers_and_sizes[1::2]]
    texts = (engines[index].name, "hip-bindings", hip.__version__, "HIPDNN_PLUGIN_TYPE_ENGINE")
    for text, buffer, size in zip(texts, buffers, sizes, strict=True):
        if all(buffers):
            _give(text.encode() + b"\0", size.items(1)[0], size, buffer)
        else:
            size.store(len(text) + 1)
    if engine_id:
        engine_id.store(engines[index].id)


@_export("GetLoadedEnginePluginPaths_ext")
def _plugin_paths(handle: Pointer, count: Pointer, _paths: Pointer, longest: Pointer) -> None:
    _policy_count(handle, count)
    non_null(longest).store(0)


@_export("GetHeuristicPolicyCount_ext")
def _policy_count(handle: Pointer, count: Pointer) -> None:
    """The engines are built in, and have a fixed order."""
    _handle(handle)
    non_null(count).store(0)


@_export("GetHeuristicPolicyInfo_ext")
def _policy_info(_handle: Pointer, index: int, *_results: Pointer) -> None:
    raise Invalid(f"policyIndex is {index}, and there are no policies")


@_export("GetErrorString")
def _error_string(status: str) -> str:
    return status if status.isidentifier() else "HIPDNN_STATUS_UNKNOWN"


@_export("PeekLastErrorString_ext")
def _peek_last_error(buffer: Pointer, capacity: int) -> None:
    if buffer and capacity:
        buffer.write(failures.last.message.encode(errors="replace")[: capacity - 1] + b"\0")


@_export("GetLastErrorString")
def _take_last_error(buffer: Pointer, capacity: int) -> None:
    _peek_last_error(buffer, capacity)
    failures.remember("")


@_export("VersionString_ext")
def _version_string() -> int:
    return ctypes.addressof(_VERSION)


@_export("GetVersion_ext")
def _version(result: Pointer) -> None:
    non_null(result).store(_version_string())


@_export("BackendSetGlobalLogLevel_ext")
def _set_log_level(level: str) -> None:
    log.level = known("level", level)


@_export("BackendGetGlobalLogLevel_ext")
def _get_log_level(level: Pointer) -> None:
    non_null(level).store(log.level)


@_export("LoggingCallback_ext")
def _log(severity: str, message: Pointer) -> None:
    if message:
        log.write(severity, ctypes.string_at(message).decode(errors="replace"))


@_export("SetUserLogCallback_ext")
def _set_log_callback(callback: Pointer, least: str, mode: str, user: Pointer) -> None:
    """The level OFF removes it."""
    key, function = (non_null(callback), user), _UserCallback(callback)
    known("mode", mode)

    def listener(severity: str, message: str) -> None:
        function(user, _library.abi.values[severity], message.encode(errors="replace"))

    if known("minLevel", least) != "HIPDNN_SEV_OFF":
        log.listeners[key] = least, listener
    elif not log.listeners.pop(key, None):
        raise Invalid("callback is not registered with that userHandle")
