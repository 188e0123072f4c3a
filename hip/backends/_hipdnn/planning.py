"""The objects that lead from a graph to its execution: handle, heuristics, engine, configuration, plan and pack."""

from __future__ import annotations

import ctypes
import json
import math
from dataclasses import dataclass
from typing import Any

from hip._dnn_model import model, scalars
from hip._dnn_model.errors import require
from hip._dnn_model.fields import (
    FLAG,
    HEURISTIC_MODE,
    INTEGER,
    INTEGERS,
    TEXT,
    Kind,
    Record,
    declare,
    instance_of,
    list_of,
)
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import Tensor
from hip.backends._bridge.errors import Invalid, Unsupported
from hip.backends._hipdnn import runtime, support
from hip.backends._hipdnn.engine import Arguments, Device, Engine, Executable


@dataclass
class Handle:
    device: Device
    stream: int = 0


def _descriptor(class_: type) -> Kind[Any]:
    return Kind("BACKEND_DESCRIPTOR", instance_of(class_))


def _given(kind: Kind[Any], c_name: str = "") -> Any:
    return declare(kind, None, c_name, required=True)[0]


def _optional(kind: Kind[Any], default: Any, c_name: str = "") -> Any:
    return declare(kind, default, c_name)[0]


def _result(kind: Kind[Any], c_name: str = "") -> Any:
    """An attribute that finalising fills in, and that cannot be set."""
    return declare(kind, None, c_name, role="result")[0]


_HANDLE = Kind("HANDLE", instance_of(Handle))
_POINTER = Kind("VOID_PTR", int)


class Graph(model.Model):
    handle = _given(_HANDLE, "OPERATIONGRAPH_HANDLE")
    ops = _given(list_of(_descriptor(Operation)), "OPERATIONGRAPH_OPS")
    engine_count = _result(INTEGER, "OPERATIONGRAPH_ENGINE_GLOBAL_COUNT")
    obstacle = ""  # why no engine can run it

    @classmethod
    def of(cls, content: model.Model) -> Graph:
        graph = cls()
        graph.values.update(content.values, ops=content.operations)
        return graph

    def content(self) -> model.Model:
        """Without the handle, and checked."""
        content = model.Model()
        content.values = {name: value for name, value in self.values.items() if name in content.fields}
        content.operations = self.ops or []
        model.complete(content)
        return content

    def finalize(self) -> None:
        self.operations = self.content().operations
        try:
            support.check(self)
        except Unsupported as reason:
            self.obstacle = str(reason)
        self.engine_count = len(self.engines)

    @property
    def engines(self) -> list[Engine]:
        return [] if self.obstacle else list(self.handle.device.engines)


class EngineChoice(Record):
    c_pattern = "ENGINE_{name}"

    operation_graph = _given(_descriptor(Graph))
    global_index = _given(INTEGER)
    name = _result(TEXT)
    behavior_note = _result(list_of(Kind("BEHAVIOR_NOTE", str, c_member="BEHAVIOR_NOTE_{}")))
    knob_info = _result(list_of(_descriptor(Record)))
    engine: Engine

    @classmethod
    def of(cls, graph: Graph, engine_id: int) -> EngineChoice:
        choice = cls()
        choice.operation_graph, choice.global_index = graph, engine_id
        choice.finalize()
        return choice

    def finalize(self) -> None:
        found = [each for each in self.operation_graph.engines if each.id == self.global_index]
        if not found:
            raise Unsupported(self.operation_graph.obstacle or f"no engine has the ID {self.global_index}")
        self.engine, self.name, self.knob_info = found[0], found[0].name, []
        self.behavior_note = [*self.engine.notes, "SUPPORTS_EXECUTION_PLAN_SERIALIZATION"]


class Configuration(Record):
    c_pattern = "ENGINECFG_{name}"

    engine = _given(_descriptor(EngineChoice))
    _built: Executable | None = None

    def built(self) -> Executable:
        """It may compile, so it waits until a plan or the workspace's size is asked for."""
        self._built = self._built or self.engine.engine.build(self.engine.operation_graph.operations)
        return self._built


class Heuristics(Record):
    c_pattern = "ENGINEHEUR_{name}"

    operation_graph = _given(_descriptor(Graph))
    mode = _given(list_of(HEURISTIC_MODE))
    find_first = _optional(FLAG, False)
    results = _result(list_of(_descriptor(EngineChoice)))

    def finalize(self) -> None:
        graph = self.operation_graph
        self.results = [EngineChoice.of(graph, each.id) for each in graph.engines[: 1 if self.find_first else None]]


class VariantPack(Record):
    c_pattern = "VARIANT_PACK_{name}"

    unique_ids = _given(INTEGERS)
    data_pointers = _given(list_of(_POINTER))
    workspace = _optional(_POINTER, 0)
    pointers: dict[int, int]

    def finalize(self) -> None:
        uids, pointers = self.unique_ids, self.data_pointers
        require(len(uids) == len(pointers), f"there are {len(uids)} UIDs and {len(pointers)} pointers")
        self.pointers = dict(zip(uids, pointers, strict=True))
        require(len(self.pointers) == len(uids), "a UID is repeated")


class Plan(Record):
    c_pattern = "EXECUTION_PLAN_{name}"

    handle = _optional(_HANDLE, None)
    engine_config = _given(_descriptor(Configuration))
    workspace_size = _result(INTEGER)
    tensor_uids = _result(INTEGERS)
    engine_global_index = _result(INTEGER)
    json_representation = _result(TEXT)

    def finalize(self) -> None:
        choice = self.engine_config.engine
        self.graph: Graph = choice.operation_graph
        self._executable: Executable = self.engine_config.built()
        self._device = runtime.current_device()
        given = [each for each in model.tensors_of(self.graph.operations) if not each.virtual]
        self._by_value = [each for each in given if each.get_is_pass_by_value()]
        # Each one's UID, least size and alignment. A ragged tensor's size is known only to its offsets.
        self._in_memory = [
            (each, each.get_uid(), 1 if each.ragged_offset else each.nbytes, _alignment(each))
            for each in given
            if not each.get_is_pass_by_value()
        ]
        self.workspace_size, self.engine_global_index = self._executable.workspace_size, choice.global_index
        self.tensor_uids = [each.uid for each in given if not each.get_has_compile_time_constant()]
        self.json_representation = json.dumps({"engine": choice.name, "steps": self._executable.describe()})

    def execute(self, handle: Handle, pack: VariantPack) -> None:
        if (device := runtime.current_device()) != self._device:
            raise Invalid(f"the plan was built for device {self._device}, and the current device is {device}")
        addresses = {}
        for tensor, uid, size, alignment in self._in_memory:
            address = addresses[tensor] = pack.pointers.get(uid, 0)
            _check_memory(handle, tensor, address, size)
            if address % alignment:
                raise Invalid(f"the pointer for {tensor} is not aligned to {alignment} bytes; see set_alignment")
        if self._executable.workspace_size:
            _check_memory(handle, "the workspace", pack.workspace, self._executable.workspace_size)
        values = {each: _scalar(handle, each, pack.pointers.get(each.get_uid())) for each in self._by_value}
        self._executable.run(Arguments(handle.stream, addresses, values, pack.workspace))


def _alignment(tensor: Tensor) -> int:
    return math.lcm(tensor.alignment, scalars.size_in_bytes(tensor.data_type))


def _check_memory(handle: Handle, owner: object, address: int, size: int) -> None:
    if not address:
        raise Invalid(f"the variant pack has no pointer for {owner}")
    found = handle.device.accessible_bytes(address)
    # Memory that a captured graph allocates does not exist until the graph runs.
    if found < size and (found or not runtime.is_capturing(handle.stream)):
        lack = f"its allocation has {found}" if found else "its pointer is not to memory that the device can use"
        raise Invalid(f"{owner} needs {size} bytes, and {lack}")


def _scalar(handle: Handle, tensor: Tensor, address: int | None) -> scalars.Scalar:
    if tensor.value is not None and not (tensor.runtime and address):
        return tensor.value
    if not address:
        raise Invalid(f"the variant pack has no pointer for {tensor}, a runtime scalar with no default")
    if not scalars.can_be_scalar(tensor.data_type):
        raise Unsupported(f"{tensor} is a scalar of type {tensor.data_type.name}")
    data = ctypes.create_string_buffer(tensor.nbytes)
    if handle.device.accessible_bytes(address):
        runtime.call("hipMemcpy", data, address, len(data), "hipMemcpyDefault")
    else:
        ctypes.memmove(data, address, len(data))
    return scalars.unpack(data.raw, tensor.data_type)
