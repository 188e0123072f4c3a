"""A graph's way from its operations to an execution, and to JSON and back."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from hip._dnn_model import model, storage
from hip._dnn_model.enums import BehaviorNote, BuildPlanPolicy, ErrorCode, HeuristicMode
from hip._dnn_model.errors import GraphError, require, returns_error
from hip._dnn_model.fields import HEURISTIC_MODE, INTEGER, Kind, accepted, instance_of, list_of
from hip._dnn_model.tensor import Tensor
from hip.dnn.builder import Builder
from hip.dnn.handle import Handle, live
from hip.dnn.plans import Lowered, Plan

if TYPE_CHECKING:
    from typing_extensions import Self

_DEFAULT_MODES = (HeuristicMode.FALLBACK,)
_MODES = list_of(HEURISTIC_MODE)
_BINARY = bytes | bytearray | memoryview
# An earlier release pickled a built graph's plans under these names. `Graph.__setstate__` discards them.
_Lowered = _Plan = SimpleNamespace


class Graph(Builder):
    """Operations on tensors. `build` runs the steps from `validate` to `build_plans`, and `execute` runs a plan.

    The steps return an `Error`. A method that returns a value raises `GraphError`, a `RuntimeError`, instead.
    """

    def __init__(self) -> None:
        super().__init__()
        self._lowered: Lowered | None = None
        self._obstacle: GraphError | None = None  # why there are no plans
        self._preferred_name = ""
        self._barred: set[int | str] = set()
        self._workspace_limit: int | None = None

    def __copy__(self) -> Self:
        """It shares this graph's tensors and built plans, but can be extended and rebuilt without changing it."""
        twin = super().__copy__()
        twin.operations, twin._barred = list(self.operations), set(self._barred)
        twin._lowered = copy.copy(self._lowered)
        return twin

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if not isinstance(self._lowered, Lowered):
            self._lowered = None

    def _changed(self) -> None:
        self._lowered = self._obstacle = None

    def _built(self) -> Lowered:
        if not self._lowered:
            raise self._obstacle or GraphError("call build_operation_graph first")
        return self._lowered

    def _plans(self) -> list[Plan]:
        if not self._built().plans:
            raise self._obstacle or GraphError("call create_execution_plans first")
        return self._built().plans

    def _plan_at(self, index: int) -> Plan:
        require(0 <= index < len(self._plans()), f"plan_index is {index}, and there are {len(self._plans())} plans")
        return self._plans()[index]

    def _active(self) -> Plan:
        if not (active := self._built().active):
            raise self._obstacle or GraphError("call build_plans first")
        return active

    def _complete(self) -> None:
        model.complete(self)
        model.assign_uids(self)

    def _lower(self, handle: Handle) -> None:
        self._changed()
        self._complete()
        require(self.operations, "the graph has no operations")
        try:
            self._lowered = Lowered(self, handle)
        except GraphError as error:
            self._obstacle = error
            raise

    def get_tensors_by_uid(self) -> dict[int, Tensor]:
        """Those that have one."""
        return {each.get_uid(): each for each in model.tensors_of(self.operations) if each.has_uid()}

    def get_tensors_by_name(self) -> dict[str, Tensor]:
        """Those that have one. Of several tensors with the same name, it gives the last."""
        return {each.name: each for each in model.tensors_of(self.operations) if each.name}

    getTensorsByUid, getTensorsByName = get_tensors_by_uid, get_tensors_by_name

    @returns_error
    def checkTensorUidsSet(self) -> None:
        """Names the tensors that have no UID yet."""
        lacking = [each.name or "(unnamed)" for each in model.tensors_of(self.operations) if not each.has_uid()]
        require(not lacking, f"these tensors have no UID: {', '.join(lacking)}", ErrorCode.ATTRIBUTE_NOT_SET)

    @returns_error
    def validate(self) -> None:
        """Checks the graph, and infers the types, dims and strides that are not set."""
        model.complete(self)

    @returns_error
    def checkNoDuplicateTensorIds(self) -> None:
        """Check that no two tensors have the same UID."""
        model.check_uids(self)

    @returns_error
    def topologicallySortGraph(self) -> None:
        """Put each operation after those whose outputs it reads."""
        model.sort_operations(self)

    @returns_error
    def build_operation_graph(self, handle: Handle) -> None:
        """Validates, gives UIDs to the tensors that lack one, and describes the graph to hipDNN."""
        self._lower(live(handle, "build_operation_graph"))

    @returns_error
    def create_execution_plans(self, modes: Sequence[HeuristicMode] = _DEFAULT_MODES) -> None:
        """Makes a plan for each engine that can run the graph, the best first. Every mode gives the same ranking."""
        accepted(_MODES, modes, "create_execution_plans", "modes")
        lowered = self._built()
        try:
            lowered.plans, lowered.active = lowered.ranked(), None
        except GraphError as error:
            self._obstacle = error
            raise

    @returns_error
    def create_execution_plan_ext(self, engine_id: int) -> None:
        """Makes this engine's plan the only one."""
        lowered = self._built()
        plan = lowered.plan_for(accepted(INTEGER, engine_id, "create_execution_plan_ext", "engine_id"))
        lowered.plans, lowered.active = [plan], None

    @returns_error
    def check_support(self) -> None:
        """Says why, if no engine can run the graph."""
        allowed = [plan for plan in self._plans() if not self._is_barred(plan)]
        require(allowed, "every engine that supports the graph is deselected", ErrorCode.GRAPH_NOT_SUPPORTED)

    def _engine_names(self, plan: Plan, handle: Handle | None = None) -> list[str]:
        return [(handle or self._built().handle).engine_id_to_name(each) for each in dict.fromkeys(plan.engine_ids)]

    def _name(self, plan: Plan, handle: Handle | None = None) -> str:
        return "+".join(self._engine_names(plan, handle))

    def _is_barred(self, plan: Plan) -> bool:
        return bool(self._barred and self._barred & {*plan.engine_ids, *self._engine_names(plan)})

    def _compile(self, plan: Plan) -> None:
        self._built().build(plan)

    def _build_plan(self, plan: Plan) -> Plan:
        require(not self._is_barred(plan), f"engine {plan.engine_ids[0]} is deselected")
        if not plan.built:
            self._compile(plan)
        too_large = self._workspace_limit is not None and plan.workspace_size > self._workspace_limit
        require(not too_large, f"it needs {plan.workspace_size} bytes of workspace, which is over the limit")
        return plan

    def _is_preferred(self, plan: Plan) -> bool:
        return plan.engine_ids[0] == self.preferred_engine_id or (
            bool(self._preferred_name) and self._name(plan) == self._preferred_name
        )

    @returns_error
    def build_plans(self, policy: BuildPlanPolicy = BuildPlanPolicy.HEURISTICS_CHOICE) -> None:
        """Makes active the preferred engine's plan, or else the best that builds. `ALL` builds the others too."""
        build_all = accepted(Kind("", instance_of(BuildPlanPolicy)), policy, "build_plans", "policy") is policy.ALL
        built, reasons = [], []
        for plan in sorted(self._plans(), key=self._is_preferred, reverse=True):
            try:
                built.append(self._build_plan(plan))
            except GraphError as error:
                reasons.append(f"{self._name(plan)}: {error}")
            if built and not build_all:
                break
        require(built, "; ".join(reasons), ErrorCode.GRAPH_EXECUTION_PLAN_CREATION_FAILED)
        self._built().active = built[0]

    @returns_error
    def build_plan_at_index(self, plan_index: int) -> None:
        """Builds that plan, and makes it active."""
        self._built().active = self._build_plan(self._plan_at(plan_index))

    @returns_error
    def build(self, handle: Handle, modes: Sequence[HeuristicMode] = _DEFAULT_MODES) -> None:
        """All the steps up to `build_plans`."""
        self.build_operation_graph(handle).check()
        self.create_execution_plans(modes).check()
        self.check_support().check()
        self.build_plans().check()

    @returns_error
    def execute(self, handle: Handle, variant_pack: Mapping[Any, Any], workspace: Any = 0) -> None:
        """Queues the active plan on the handle's stream. `variant_pack` maps tensors, or their UIDs, to memory."""
        live(handle, "execute")
        self._built().executor.run(handle, self._active(), variant_pack, workspace)

    @returns_error
    def execute_plan_at_index(
        self, handle: Handle, variant_pack: Mapping[Any, Any], workspace: Any, plan_index: int
    ) -> None:
        """As `execute`, but with the built plan at `plan_index` in place of the active one."""
        handle, plan = live(handle, "execute_plan_at_index"), self._plan_at(plan_index)
        require(plan.built, "that plan is not built")
        self._built().executor.run(handle, plan, variant_pack, workspace)

    def get_workspace_size(self) -> int:
        """The bytes of workspace that the active plan needs."""
        return self._active().workspace_size

    def get_workspace_size_plan_at_index(self, plan_index: int) -> int:
        """The bytes of workspace that a plan needs. The plan is built if it has not been yet."""
        return self._build_plan(self._plan_at(plan_index)).workspace_size

    def get_autotune_workspace_size(self) -> int:
        """The most that any built plan needs."""
        return max((plan.workspace_size for plan in self._lowered.plans), default=0) if self._lowered else 0

    def get_execution_plan_count(self) -> int:
        """The number of execution plans that have been created."""
        return len(self._lowered.plans) if self._lowered else 0

    def get_execution_plan_engine_id(self) -> int:
        """The ID of the active plan's engine."""
        return self._active().engine_ids[0]

    def get_plan_name(self, handle: Handle | None = None) -> str:
        """The name of the active plan's engine."""
        return self._name(self._active(), handle)

    def get_plan_name_at_index(self, plan_index: int, handle: Handle | None = None) -> str:
        """The name of the engine of the plan at `plan_index`."""
        return self._name(self._plan_at(plan_index), handle)

    def get_plan_steps(self) -> list[str]:
        """A line for each step of the active plan, on the NVIDIA and CPU back ends. AMD's API lacks this method."""
        return [step for steps in self._active().listed("steps") for step in steps]

    def get_ranked_engine_ids(self, modes: Sequence[HeuristicMode] = _DEFAULT_MODES) -> list[int]:
        """The IDs of the engines that can run the graph, with the preferred one first."""
        accepted(_MODES, modes, "get_ranked_engine_ids", "modes")
        return [plan.engine_ids[0] for plan in self._built().ranked()]

    def get_behavior_notes_for_engine(self, engine_id: int) -> list[BehaviorNote]:
        """What an engine declares about its behaviour, such as that it compiles kernels at run time."""
        return self._built().behavior_notes([engine_id])

    def set_preferred_engine_id_ext(self, engine: int | str | None = None) -> Self:
        """An engine's ID or name. If its plan does not build, another is used."""
        self.preferred_engine_id = None if isinstance(engine, str) else engine
        self._preferred_name = engine if isinstance(engine, str) else ""
        return self

    def deselect_engines(self, engines: Iterable[int | str]) -> Self:
        """By ID or name."""
        self._barred.update([engines] if isinstance(engines, str) else engines)
        return self

    def deselect_workspace_greater_than(self, workspace: int) -> Self:
        """Leave out the plans that need more than `workspace` bytes of workspace."""
        self._workspace_limit = accepted(INTEGER, workspace, "deselect_workspace_greater_than", "workspace")
        return self

    def to_json(self) -> str:
        """In AMD's schema. It validates first, and gives UIDs to the tensors that lack one."""
        self._complete()
        return storage.to_json(self)

    def to_binary(self) -> bytes:
        """In hip-bindings' own versioned form."""
        self._complete()
        return storage.to_binary(self)

    def _restore(self, function: str, read: Callable[[Any], model.Model], handle: Any, data: Any, types: Any) -> None:
        if data is None:
            handle, data = None, handle
        if not isinstance(data, types):
            raise TypeError(f"{function}: cannot read a graph from {type(data).__name__}")
        handle = None if handle is None else live(handle, function)
        restored = read(data if isinstance(data, str) else bytes(data))
        self.values, self.operations = restored.values, restored.operations
        self._changed()
        if handle is not None:
            self._lower(handle)

    @returns_error
    def from_json(self, handle: Handle | str | None = None, json_string: str | None = None) -> None:
        """Replaces this graph, unless the text is bad. With a handle before the text, it also builds the graph."""
        self._restore("from_json", storage.from_json, handle, json_string, str | bytes)

    @returns_error
    def from_binary(self, handle: Handle | bytes | None = None, data: bytes | None = None) -> None:
        """As `from_json`, for what `to_binary` wrote."""
        self._restore("from_binary", storage.from_binary, handle, data, _BINARY)

    def to_compiled_plan_binary(self) -> bytes:
        """The graph with its active plan, which only the same kind of hipDNN library and device can load."""
        return storage.with_compiled_plans(self._built().model, self._active().serialized())

    @returns_error
    def from_compiled_plan_binary(self, handle: Handle, data: bytes) -> None:
        """Replaces this graph, unless the data is bad, with one that is ready to execute."""
        live(handle, "from_compiled_plan_binary")
        if not isinstance(data, _BINARY):
            raise TypeError(f"from_compiled_plan_binary: data must be bytes, not {type(data).__name__}")
        restored = storage.from_binary(bytes(data))
        lowered = Lowered(restored, handle)
        lowered.active = lowered.deserialize(storage.compiled_plans(bytes(data)))
        lowered.plans = [lowered.active]
        self.values, self.operations = restored.values, restored.operations
        self._lowered, self._obstacle = lowered, None
