"""`cudnn.pygraph`: tensors, plans and execution."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hip import dnn
from hip._dnn_model.fields import Kind, accepted, instance_of, list_of, optional
from hip._dnn_model.model import tensors_of
from hip_python_as_cuda.cudnn import caching, enums, handles, tensors
from hip_python_as_cuda.cudnn.attention import AttentionMethods
from hip_python_as_cuda.cudnn.composed import ComposedMethods
from hip_python_as_cuda.cudnn.errors import check, cudnnGraphNotSupportedError, not_supported, result_of
from hip_python_as_cuda.cudnn.operations import NOT_SET, Operations
from hip_python_as_cuda.cudnn.planning import Graph, Note

if TYPE_CHECKING:
    from typing_extensions import Self

_DEFAULT_MODES = (dnn.HeuristicMode.A,)
_PLAIN_KEYS = {int, tensors.tensor}
_CACHE = optional(Kind("", instance_of(caching.kernel_cache)))
_NO_OVERRIDES = "a graph's shapes cannot be overridden; build a graph for each shape"
_NO_NATIVE_GRAPHS = "no plan has the note SUPPORTS_CUDA_GRAPH_NATIVE_API; capture the stream around execute instead"


@dataclass(frozen=True, init=False)
class knob:
    """The range of one of an engine's settings."""

    type: enums.knob_type
    max_value: int | None
    min_value: int | None
    stride: int | None

    def __init__(
        self,
        knob_type: enums.knob_type = enums.knob_type.NOT_SET,
        max_value: int | None = None,
        min_value: int | None = None,
        stride: int | None = None,
    ) -> None:
        vars(self).update(type=knob_type, max_value=max_value, min_value=min_value, stride=stride)


def _notes(given: Iterable[Note], class_: type[Note], function: str) -> frozenset[Note]:
    return frozenset(accepted(list_of(Kind("", instance_of(class_))), given, function, "notes"))


class pygraph(Operations, AttentionMethods, ComposedMethods):
    """A `hip.dnn.Graph`, which is its attribute `graph`, that raises its errors. Without a handle it makes its own.

    `sm_count`, `sm_version`, `device_property` and `is_dynamic_shape_enabled` guide cuDNN's choice of kernels, and
    have no effect here.
    """

    def __init__(
        self,
        name: str = "test_graph",
        io_data_type: Any = NOT_SET,
        intermediate_data_type: Any = NOT_SET,
        compute_data_type: Any = NOT_SET,
        handle: int | None = None,
        sm_count: int | None = None,
        sm_version: int | None = None,
        kernel_cache: caching.kernel_cache | None = None,
        device_property: caching.device_properties | None = None,
        is_dynamic_shape_enabled: bool = False,
        is_override_shape_enabled: bool = False,
    ) -> None:
        if is_override_shape_enabled:
            raise cudnnGraphNotSupportedError(f"pygraph: is_override_shape_enabled is set, and {_NO_OVERRIDES}")
        self.graph = Graph().set_name(name).set_io_data_type(tensors.hipdnn_type(io_data_type, "pygraph"))
        self.graph.set_intermediate_data_type(tensors.hipdnn_type(intermediate_data_type, "pygraph"))
        self.graph.set_compute_data_type(tensors.hipdnn_type(compute_data_type, "pygraph"))
        self.graph.cache = accepted(_CACHE, kernel_cache, "pygraph", "kernel_cache")
        self._own = None if handle is None else handles.find(handle, "pygraph")

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.graph, twin._own = self.graph, self._own
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """A handle belongs to one process, so the unpickled graph makes its own."""
        return {**vars(self), "_own": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _own=None)

    def _handle(self, given: int | None = None) -> dnn.Handle:
        if given is not None:
            return handles.find(given, "execute")
        if self._own is None:
            self._own = self.graph.cache.handle if self.graph.cache else dnn.Handle()
        return self._own

    def tensor(
        self,
        dim: Sequence[int],
        stride: Sequence[int],
        data_type: Any = NOT_SET,
        is_virtual: bool = False,
        is_pass_by_value: bool = False,
        ragged_offset: dnn.Tensor | None = None,
        reordering_type: enums.tensor_reordering = enums.tensor_reordering.NONE,
        name: str = "",
        uid: int = -1,
    ) -> tensors.tensor:
        made = tensors.tensor().set_dim(dim).set_stride(stride).set_data_type(data_type).set_is_virtual(is_virtual)
        made.set_is_pass_by_value(is_pass_by_value).set_ragged_offset(ragged_offset).set_name(name)
        made.set_reordering_type(reordering_type)
        return made if uid == -1 else made.set_uid(uid)

    _make_tensor = tensor

    def tensor_like(self, input: Any, name: str = "") -> dnn.Tensor:
        return self.graph.tensor_like(input, name)

    def tensor_scalar(self, value: float, scalar_type: dnn.ScalarType) -> dnn.Tensor:
        return self.graph.tensor_scalar(value, scalar_type)

    def validate(self) -> None:
        for each in tensors_of(self.graph.operations):
            if isinstance(each, tensors.tensor) and (feature := each.foreign_feature()):
                raise cudnnGraphNotSupportedError(f"validate: {each} is {feature}, which hipDNN lacks")
        check(self.graph.validate())

    def key(self) -> int:
        """A 64-bit hash that equal graphs share, in every process."""
        return int.from_bytes(hashlib.sha256(result_of(self.graph.canonical_json).encode()).digest()[:8], "little")

    def build_operation_graph(self) -> None:
        self.validate()
        check(self.graph.build_operation_graph(self._handle()))

    def create_execution_plans(self, modes: Sequence[dnn.HeuristicMode] = _DEFAULT_MODES) -> None:
        check(self.graph.create_execution_plans(modes))

    def get_engine_count(self) -> int:
        """How many engines can run the graph. As in cuDNN, an engine's ID is its index among them."""
        return len(result_of(self.graph.get_ranked_engine_ids))

    def _check_engine(self, engine_id: int, function: str) -> None:
        if not 0 <= engine_id < (count := self.get_engine_count()):
            raise ValueError(f"{function}: engine_id is {engine_id}, and there are {count} engines")

    def get_knobs_for_engine(self, engine_id: int) -> list[knob]:
        """Each engine has one configuration. Programs that tune count an engine's plans by this knob's range."""
        self._check_engine(engine_id, "get_knobs_for_engine")
        return [knob(enums.knob_type.KERNEL_CFG, 0, 0, 1)]

    def create_execution_plan(self, engine_id: int, knobs: Mapping[enums.knob_type, int]) -> None:
        """Appends this engine's plan to the graph's plans."""
        self._check_engine(engine_id, "create_execution_plan")
        if dict(knobs) not in ({}, {enums.knob_type.KERNEL_CFG: 0}):
            raise cudnnGraphNotSupportedError("create_execution_plan: knobs can only set KERNEL_CFG to 0")
        lowered = self.graph._built()
        lowered.plans.append(lowered.ranked()[engine_id])

    def check_support(self) -> None:
        check(self.graph.check_support())

    def build_plans(self, policy: dnn.BuildPlanPolicy = dnn.BuildPlanPolicy.HEURISTICS_CHOICE) -> None:
        check(self.graph.build_plans(policy))

    def build_plan_at_index(self, index: int) -> None:
        outcome = self.graph.build_plan_at_index(index)
        # Programs try each plan in turn, and expect this class from one that is deselected.
        if outcome.is_bad() and 0 <= index < self.get_execution_plan_count():
            raise cudnnGraphNotSupportedError(outcome.err_msg)
        check(outcome)

    def build(self, heur_modes: Sequence[dnn.HeuristicMode] = _DEFAULT_MODES) -> None:
        self.validate()
        check(self.graph.build(self._handle(), heur_modes))

    def deselect_engines(self, names: Sequence[str]) -> Self:
        self.graph.deselect_engines(names)
        return self

    def deselect_workspace_greater_than(self, workspace: int) -> Self:
        self.graph.deselect_workspace_greater_than(workspace)
        return self

    def select_numeric_notes(self, notes: Iterable[enums.numerical_note]) -> Self:
        """Keeps only the plans that have all of these."""
        self.graph.selected |= _notes(notes, enums.numerical_note, "select_numeric_notes")
        return self

    def deselect_numeric_notes(self, notes: Iterable[enums.numerical_note]) -> Self:
        """Keeps only the plans that have none of these."""
        self.graph.deselected |= _notes(notes, enums.numerical_note, "deselect_numeric_notes")
        return self

    def select_behavior_notes(self, notes: Iterable[enums.behavior_note]) -> Self:
        self.graph.selected |= _notes(notes, enums.behavior_note, "select_behavior_notes")
        return self

    def deselect_behavior_notes(self, notes: Iterable[enums.behavior_note]) -> Self:
        self.graph.deselected |= _notes(notes, enums.behavior_note, "deselect_behavior_notes")
        return self

    def get_behavior_notes(self) -> list[enums.behavior_note]:
        """Those of the active plan."""
        return self.graph.behavior_notes(result_of(self.graph._active))

    def get_behavior_notes_for_plan_at_index(self, index: int) -> list[enums.behavior_note]:
        return self.graph.behavior_notes(result_of(self.graph._plan_at, index))

    def get_numerical_notes_for_plan_at_index(self, index: int) -> list[enums.numerical_note]:
        """It builds the plan. cuDNN's frontend lacks this method."""
        return result_of(self.graph.numerical_notes, result_of(self.graph._plan_at, index))

    def get_execution_plan_count(self) -> int:
        return self.graph.get_execution_plan_count()

    def get_workspace_size(self) -> int:
        return result_of(self.graph.get_workspace_size)

    def get_workspace_size_plan_at_index(self, index: int) -> int:
        return result_of(self.graph.get_workspace_size_plan_at_index, index)

    def get_plan_name_at_index(self, index: int) -> str:
        return result_of(self.graph.get_plan_name_at_index, index)

    def query_tensor_attributes_of_uid(self, uid: int) -> dnn.Tensor:
        if not (found := self.graph.get_tensors_by_uid().get(uid)):
            raise ValueError(f"query_tensor_attributes_of_uid: no tensor has the uid {uid}")
        return found

    def _pack(self, given: Mapping[Any, Any]) -> Mapping[Any, Any]:
        """Keys may also be names, or None for a result that the operation did not make."""
        if _PLAIN_KEYS.issuperset(map(type, given)):
            return given
        return {
            self._named(key) if isinstance(key, str) else key: each for key, each in given.items() if key is not None
        }

    def _named(self, name: str) -> dnn.Tensor:
        found = [each for each in tensors_of(self.graph.operations) if each.name == name]
        if len(found) != 1:
            raise ValueError(f"execute: {len(found)} tensors are called {name!r}")
        return found[0]

    def execute(
        self,
        tensor_to_device_buffer: Mapping[Any, Any],
        workspace: Any,
        handle: int | None = None,
        override_uids: Sequence[int] | None = None,
        override_shapes: Any = None,
        override_strides: Any = None,
    ) -> None:
        if override_uids or override_shapes or override_strides:
            raise cudnnGraphNotSupportedError(f"execute: {_NO_OVERRIDES}")
        check(self.graph.execute(self._handle(handle), self._pack(tensor_to_device_buffer), workspace))

    def execute_plan_at_index(
        self,
        tensor_to_device_buffer: Mapping[Any, Any],
        workspace: Any,
        index: int,
        handle: int | None = None,
        override_uids: Sequence[int] | None = None,
        override_shapes: Any = None,
        override_strides: Any = None,
    ) -> None:
        if override_uids or override_shapes or override_strides:
            raise cudnnGraphNotSupportedError(f"execute_plan_at_index: {_NO_OVERRIDES}")
        pack = self._pack(tensor_to_device_buffer)
        check(self.graph.execute_plan_at_index(self._handle(handle), pack, workspace, index))

    _execute, _execute_plan_at_index = execute, execute_plan_at_index
    populate_cuda_graph = not_supported("populate_cuda_graph", _NO_NATIVE_GRAPHS)
    update_cuda_graph = not_supported("update_cuda_graph", _NO_NATIVE_GRAPHS)

    def serialize(self) -> bytes:
        self.validate()
        return self.graph.to_binary()

    def deserialize(self, *handle_and_data: Any) -> None:
        """Takes `serialize`'s result, after a handle if there is one. The graph is then ready to execute."""
        *handle, data = handle_and_data
        if handle and handle[0] is not None:
            self._own = handles.find(handle[0], "deserialize")
        check(self.graph.from_binary(bytes(data) if isinstance(data, list) else data))
        self.build()

    def __repr__(self) -> str:
        try:
            return self.graph.canonical_json()
        except dnn.GraphError as error:
            return f"<cudnn.pygraph {self.graph.name!r}, which is not valid: {error}>"
