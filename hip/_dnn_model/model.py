"""A graph's content, and the rules that hold between its operations."""

from __future__ import annotations

import copy
import graphlib
import heapq
import itertools

from hip._dnn_model import attention, elementary, norms, scalars, shapes, windows
from hip._dnn_model.enums import DataType, ErrorCode
from hip._dnn_model.errors import GraphError, require
from hip._dnn_model.fields import DATA_TYPE, INTEGER, TEXT, Record, declare, optional
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import Tensor

MAX_OPERATIONS = 4096
OPERATIONS: list[type[Operation]] = [
    each
    for module in (attention, elementary, norms, windows)
    for each in vars(module).values()
    if isinstance(each, type) and issubclass(each, Operation) and hasattr(each, "label")
]


class Model(Record):
    """The types are the defaults of the tensors and operations that have none."""

    c_pattern = "OPERATIONGRAPH_{name}_EXT"

    name, set_name, get_name = declare(TEXT, "")
    io_data_type, set_io_data_type, get_io_data_type = declare(DATA_TYPE, DataType.NOT_SET)
    intermediate_data_type, set_intermediate_data_type, get_intermediate_data_type = declare(
        DATA_TYPE, DataType.NOT_SET
    )
    compute_data_type, set_compute_data_type, get_compute_data_type = declare(DATA_TYPE, DataType.NOT_SET)
    preferred_engine_id, _, get_preferred_engine_id_ext = declare(optional(INTEGER), None)

    def __init__(self) -> None:
        super().__init__()
        self.operations: list[Operation] = []


def snapshot(graph: Model) -> Model:
    """A copy with its own operations and tensors, which later changes to `graph` do not reach."""
    twin = Model()
    twin.values, twin.operations = dict(graph.values), copy.deepcopy(graph.operations)
    return twin


def with_offsets(tensors: list[Tensor]) -> list[Tensor]:
    """Each tensor once, after its ragged offset."""
    return list(dict.fromkeys(each for tensor in tensors for each in (tensor.ragged_offset, tensor) if each))


def tensors_of(operations: list[Operation]) -> list[Tensor]:
    return with_offsets([tensor for operation in operations for _, tensor in operation.tensors()])


def needed_by(operation: Operation) -> list[Tensor]:
    """Its inputs, and the ragged offsets of all its tensors."""
    return with_offsets(operation.inputs) + [each.ragged_offset for each in operation.outputs if each.ragged_offset]


def check_uids(model: Model) -> None:
    owners: dict[int, Tensor] = {}
    for tensor in tensors_of(model.operations):
        if tensor.uid is not None and (first := owners.setdefault(tensor.uid, tensor)) is not tensor:
            raise GraphError(f"duplicate UID {tensor.uid}, on {first} and {tensor}")


def assign_uids(model: Model) -> None:
    tensors = tensors_of(model.operations)
    taken = {tensor.uid for tensor in tensors}
    free = (uid for uid in itertools.count(1) if uid not in taken)
    for tensor in tensors:
        if tensor.uid is None:
            tensor.uid = next(free)


def sort_operations(model: Model) -> None:
    """Puts each operation after those that it reads from, and otherwise keeps their order."""
    operations = model.operations
    writers: dict[Tensor, int] = {}
    for number, operation in enumerate(operations):
        for tensor in operation.outputs:
            require(tensor not in writers, f"{tensor} is written twice, the second time by {operation}")
            writers[tensor] = number
    needs = [needed_by(each) for each in operations]
    sorter = graphlib.TopologicalSorter({i: [writers[t] for t in each if t in writers] for i, each in enumerate(needs)})
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        raise GraphError(f"the graph has a cycle: {' -> '.join(str(operations[i]) for i in error.args[1])}") from None
    ready: list[int] = []
    model.operations = []
    while sorter.is_active():
        for number in sorter.get_ready():
            heapq.heappush(ready, number)
        model.operations.append(operations[ready[0]])
        sorter.done(heapq.heappop(ready))


def connected_groups(operations: list[Operation]) -> list[list[Operation]]:
    """Splits operations into the groups that share no tensor. Each group keeps their order."""
    users: dict[Tensor, list[Operation]] = {}
    for operation in operations:
        for tensor in tensors_of([operation]):
            users.setdefault(tensor, []).append(operation)
    leaders: dict[Operation, Operation] = {}
    groups: dict[Operation, list[Operation]] = {}
    for first in operations:
        waiting = [first]
        while waiting:
            if (operation := waiting.pop()) not in leaders:
                leaders[operation] = first
                waiting += [user for tensor in tensors_of([operation]) for user in users.pop(tensor, [])]
        groups.setdefault(leaders[first], []).append(first)
    return list(groups.values())


def _check_connected(operations: list[Operation]) -> None:
    groups = connected_groups(operations)
    if len(groups) > 1:
        raise GraphError(f"the graph is disconnected: {groups[1][0]} shares no tensor with {operations[0]}")


def _complete_tensor(model: Model, tensor: Tensor) -> None:
    if tensor.data_type is DataType.NOT_SET:
        tensor.data_type = model.intermediate_data_type if tensor.virtual else model.io_data_type
    if tensor.runtime and not tensor.dims:
        tensor.set_dim([1]).set_stride([1])
    shapes.check_layout(tensor)
    if tensor.ragged_offset:
        require(not tensor.ragged_offset.ragged_offset, f"the ragged offset of {tensor} is itself ragged")
    if tensor.value is not None:
        shapes.expect_scalar(tensor, "a tensor with a value")
        try:
            tensor.value = scalars.convert(tensor.value, tensor.data_type, str(tensor))
        except (TypeError, ValueError) as error:
            raise GraphError(str(error)) from None


def check_fields(operation: Operation) -> None:
    for name, field in operation.fields.items():
        require(not field.required or field.is_set(operation), f"{name} is not set", ErrorCode.ATTRIBUTE_NOT_SET)


def _complete_operation(model: Model, operation: Operation, written: set[Tensor]) -> None:
    if operation.compute_data_type is DataType.NOT_SET:
        operation.compute_data_type = model.compute_data_type
    check_fields(operation)
    for tensor in tensors_of([operation]):
        if tensor not in operation.outputs:
            require(not tensor.virtual or tensor in written, f"{tensor} is virtual, and no operation writes it")
            _complete_tensor(model, tensor)
    operation.infer()
    for tensor in operation.outputs:
        _complete_tensor(model, tensor)
        require(not tensor.get_is_pass_by_value(), f"{tensor} is written, so it cannot be passed by value")
        require(not shapes.overlaps_itself(tensor), f"{tensor} is written, and its strides {tensor.strides} overlap")
        written.add(tensor)


def complete(model: Model) -> None:
    """Sorts the operations, fills in the types, dims and strides that follow from the rest, and checks it all."""
    count = len(model.operations)
    require(count <= MAX_OPERATIONS, f"the graph has {count} operations, and the limit is {MAX_OPERATIONS}")
    check_uids(model)
    sort_operations(model)
    _check_connected(model.operations)
    written: set[Tensor] = set()
    for operation in model.operations:
        try:
            _complete_operation(model, operation, written)
        except GraphError as error:
            raise GraphError(f"{operation}: {error}", error.code) from None
