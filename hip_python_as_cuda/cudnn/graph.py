"""`cudnn.pygraph`: tensors, plans and execution."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hip import dnn
from hip._dnn_model.model import tensors_of
from hip_python_as_cuda.cudnn import handles, tensors
from hip_python_as_cuda.cudnn.errors import check, cudnnGraphNotSupportedError
from hip_python_as_cuda.cudnn.operations import NOT_SET, Operations
from hip_python_as_cuda.cudnn.pointwise import Graph

if TYPE_CHECKING:
    from typing_extensions import Self

_DEFAULT_MODES = (dnn.HeuristicMode.A,)


class pygraph(Operations):
    """A `hip.dnn.Graph`, which is its attribute `graph`, that raises its errors. Without a handle it makes its own."""

    def __init__(
        self,
        name: str = "test_graph",
        io_data_type: Any = NOT_SET,
        intermediate_data_type: Any = NOT_SET,
        compute_data_type: Any = NOT_SET,
        handle: int | None = None,
        *,
        kernel_cache: handles.kernel_cache | None = None,
    ) -> None:
        self.graph = Graph().set_name(name).set_io_data_type(tensors.hipdnn_type(io_data_type, "pygraph"))
        self.graph.set_intermediate_data_type(tensors.hipdnn_type(intermediate_data_type, "pygraph"))
        self.graph.set_compute_data_type(tensors.hipdnn_type(compute_data_type, "pygraph"))
        self._own = None if handle is None else handles.find(handle, "pygraph")

    def _handle(self, given: int | None = None) -> dnn.Handle:
        if given is not None:
            return handles.find(given, "execute")
        self._own = self._own or dnn.Handle()
        return self._own

    def tensor(
        self,
        dim: Sequence[int],
        stride: Sequence[int],
        data_type: Any = NOT_SET,
        is_virtual: bool = False,
        is_pass_by_value: bool = False,
        ragged_offset: dnn.Tensor | None = None,
        *,
        name: str = "",
        uid: int = -1,
    ) -> tensors.tensor:
        made = tensors.tensor().set_dim(dim).set_stride(stride).set_data_type(data_type).set_is_virtual(is_virtual)
        made.set_is_pass_by_value(is_pass_by_value).set_ragged_offset(ragged_offset).set_name(name)
        return made if uid == -1 else made.set_uid(uid)

    def tensor_like(self, input: Any, name: str = "") -> dnn.Tensor:
        return self.graph.tensor_like(input, name)

    def tensor_scalar(self, value: float, scalar_type: dnn.ScalarType) -> dnn.Tensor:
        return self.graph.tensor_scalar(value, scalar_type)

    def validate(self) -> None:
        for each in tensors_of(self.graph.operations):
            if isinstance(each, tensors.tensor) and each.foreign_type:
                raise cudnnGraphNotSupportedError(f"validate: {each} is {each.foreign_type.name}, which hipDNN lacks")
        check(self.graph.validate())

    def build_operation_graph(self) -> None:
        self.validate()
        check(self.graph.build_operation_graph(self._handle()))

    def create_execution_plans(self, modes: Sequence[dnn.HeuristicMode] = _DEFAULT_MODES) -> None:
        check(self.graph.create_execution_plans(modes))

    def check_support(self) -> None:
        check(self.graph.check_support())

    def build_plans(self, policy: dnn.BuildPlanPolicy = dnn.BuildPlanPolicy.HEURISTICS_CHOICE) -> None:
        check(self.graph.build_plans(policy))

    def build_plan_at_index(self, index: int) -> None:
        check(self.graph.build_plan_at_index(index))

    def build(self, heur_modes: Sequence[dnn.HeuristicMode] = _DEFAULT_MODES) -> None:
        self.validate()
        check(self.graph.build(self._handle(), heur_modes))

    def deselect_engines(self, names: Sequence[str]) -> Self:
        self.graph.deselect_engines(names)
        return self

    def deselect_workspace_greater_than(self, workspace: int) -> Self:
        self.graph.deselect_workspace_greater_than(workspace)
        return self

    def get_execution_plan_count(self) -> int:
        return self.graph.get_execution_plan_count()

    def get_workspace_size(self) -> int:
        return self.graph.get_workspace_size()

    def get_workspace_size_plan_at_index(self, index: int) -> int:
        return self.graph.get_workspace_size_plan_at_index(index)

    def get_plan_name_at_index(self, index: int) -> str:
        return self.graph.get_plan_name_at_index(index)

    def query_tensor_attributes_of_uid(self, uid: int) -> dnn.Tensor:
        if not (found := self.graph.get_tensors_by_uid().get(uid)):
            raise ValueError(f"query_tensor_attributes_of_uid: no tensor has the uid {uid}")
        return found

    def _pack(self, given: Mapping[Any, Any]) -> dict[Any, Any]:
        """Keys may also be names, or None for a result that the operation did not make."""
        return {
            self._named(key) if isinstance(key, str) else key: each for key, each in given.items() if key is not None
        }

    def _named(self, name: str) -> dnn.Tensor:
        found = [each for each in tensors_of(self.graph.operations) if each.name == name]
        if len(found) != 1:
            raise ValueError(f"execute: {len(found)} tensors are called {name!r}")
        return found[0]

    def execute(self, tensor_to_device_buffer: Mapping[Any, Any], workspace: Any, handle: int | None = None) -> None:
        check(self.graph.execute(self._handle(handle), self._pack(tensor_to_device_buffer), workspace))

    def execute_plan_at_index(
        self, tensor_to_device_buffer: Mapping[Any, Any], workspace: Any, index: int, handle: int | None = None
    ) -> None:
        pack = self._pack(tensor_to_device_buffer)
        check(self.graph.execute_plan_at_index(self._handle(handle), pack, workspace, index))

    def serialize(self) -> bytes:
        self.validate()
        return self.graph.to_binary()

    def deserialize(self, *handle_and_data: Any) -> None:
        """Takes `serialize`'s result, after a handle if there is one. The graph is then ready to execute."""
        *handle, data = handle_and_data
        self._own = handles.find(handle[0], "deserialize") if handle else self._own
        check(self.graph.from_binary(bytes(data) if isinstance(data, list) else data))
        self.build()

    def __repr__(self) -> str:
        try:
            return self.graph.to_json()
        except dnn.GraphError as error:
            return f"<cudnn.pygraph {self.graph.name!r}, which is not valid: {error}>"
