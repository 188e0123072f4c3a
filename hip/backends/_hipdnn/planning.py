"""The objects that lead from a graph to its execution: handle, heuristics, engine, configuration, plan and pack."""

from __future__ import annotations

import ctypes
import json
import math
from collections.abc import Callable, Sequence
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
from hip.backends._hipdnn.engine import Arguments, Device, Engine, Executable, Launch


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
    last_binding: _Binding | None = None  # most programs execute the same plan with it again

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
        steps, notes = self._executable.describe(), self._executable.numerical_notes()
        self.json_representation = json.dumps({"engine": choice.name, "steps": steps, "numerical_notes": notes})

    def _bind(self, device: Device, pack: VariantPack) -> _Binding:
        addresses, ranges = {}, []
        for tensor, uid, size, alignment in self._in_memory:
            address = addresses[tensor] = pack.pointers.get(uid, 0)
            ranges.append((str(tensor), address, size))
            if address % alignment:
                raise Invalid(f"the pointer for {tensor} is not aligned to {alignment} bytes; see set_alignment")
        if self._executable.workspace_size:
            ranges.append(("the workspace", pack.workspace, self._executable.workspace_size))
        given = [_Scalar(each, pack.pointers.get(each.get_uid(), 0)) for each in self._by_value]
        quick_check = device.quick_check and device.quick_check(self._device, [each[1:] for each in ranges])
        return _Binding(self, addresses, ranges, quick_check, given)

    def _check(self, handle: Handle, binding: _Binding) -> None:
        if (device := runtime.current_device()) != self._device:
            raise Invalid(f"the plan was built for device {self._device}, and the current device is {device}")
        for owner, address, size in binding.ranges:
            _check_memory(handle, owner, address, size)

    def execute(self, handle: Handle, pack: VariantPack) -> None:
        binding = pack.last_binding
        if binding is None or binding.plan is not self:
            binding = pack.last_binding = self._bind(handle.device, pack)
        # Memory may have been freed, and scalars changed, since the last execution.
        if not (binding.quick_check and binding.quick_check()):
            self._check(handle, binding)
        values = [each.read(handle) for each in binding.scalars] if binding.scalars else []
        bound_values, launches = binding.launches
        if values != bound_values:
            given = zip(self._by_value, values, strict=True)
            numbers = {tensor: scalars.unpack(data, tensor.data_type) for tensor, data in given}
            launches = self._executable.bind(Arguments(binding.addresses, numbers, pack.workspace))
            binding.launches = values, launches
        for launch in launches:
            launch(handle.stream)


@dataclass
class _Binding:
    """What a plan has worked out about one variant pack."""

    plan: Plan
    addresses: dict[Tensor, int]
    ranges: list[tuple[str, int, int]]  # the owner, address and size of all the memory that the plan uses
    quick_check: Callable[[], int] | None
    scalars: list[_Scalar]
    launches: tuple[list[bytes] | None, Sequence[Launch]] = None, ()  # with the scalars' bytes that they are for


def _alignment(tensor: Tensor) -> int:
    return math.lcm(tensor.alignment, scalars.size_in_bytes(tensor.data_type))


def _check_memory(handle: Handle, owner: str, address: int, size: int) -> None:
    if not address:
        raise Invalid(f"the variant pack has no pointer for {owner}")
    found = handle.device.accessible_bytes(address)
    # Memory that a captured graph allocates does not exist until the graph runs.
    if found < size and (found or not runtime.is_capturing(handle.stream)):
        lack = f"its allocation has {found}" if found else "its pointer is not to memory that the device can use"
        raise Invalid(f"{owner} needs {size} bytes, and {lack}")


class _Scalar:
    """Where the value of a tensor that is passed by value comes from."""

    def __init__(self, tensor: Tensor, address: int) -> None:
        if not scalars.can_be_scalar(tensor.data_type):
            raise Unsupported(f"{tensor} is a scalar of type {tensor.data_type.name}")
        self._address, self._size, self._stored = address, tensor.nbytes, b""
        if tensor.value is not None and not (tensor.runtime and address):
            self._stored = scalars.pack(tensor.value, tensor.data_type)
        elif not address:
            raise Invalid(f"the variant pack has no pointer for {tensor}, a runtime scalar with no default")

    def read(self, handle: Handle) -> bytes:
        if self._stored:
            return self._stored
        if not handle.device.accessible_bytes(self._address):
            return ctypes.string_at(self._address, self._size)
        data = ctypes.create_string_buffer(self._size)
        runtime.call("hipMemcpy", data, self._address, self._size, "hipMemcpyDefault")
        return data.raw
