"""A graph as the sequence of hipDNN graphs that runs it.

hipDNN cannot be told that two tensors share memory. An operation that reads a view of a result therefore goes into a
later graph than the operation that writes the result, which passes between them in the workspace.
"""

from __future__ import annotations

import copy
import itertools
import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from hip._dnn_model import model
from hip._dnn_model.composed.composer import Composed, Composer, Place
from hip._dnn_model.enums import ErrorCode
from hip._dnn_model.errors import GraphError, require
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import Tensor

ALIGNMENT = 256


def aligned(number: int) -> int:
    """Rounds a size or an address up to what any engine may ask of a workspace."""
    return -(-number // ALIGNMENT) * ALIGNMENT


class Source(NamedTuple):
    """Where the memory of a stage's tensor is."""

    uid: int | None  # of the caller's tensor that holds it, or None for the workspace
    offset: int = 0


@dataclass
class Stage:
    graph: model.Model
    sources: dict[int, Source]  # by the UIDs of the tensors that its variant pack needs


@dataclass
class Schedule:
    stages: list[Stage]
    shared_size: int = 0  # the bytes at the start of the workspace that pass between stages

    def workspace_size(self, largest_of_stages: int) -> int:
        if not self.shared_size:
            return largest_of_stages
        # The caller's pointer need not be aligned.
        return ALIGNMENT + self.shared_size + largest_of_stages


def _needs_pointer(tensor: Tensor) -> bool:
    return not tensor.virtual and not tensor.get_has_compile_time_constant()


def _group(composer: Composer) -> list[list[Operation]]:
    """Puts each operation in the earliest round that has its inputs, and splits each round into connected graphs."""
    readable: dict[Tensor, int] = {}  # the first round that can read a result as it was written
    in_memory: dict[Tensor, int] = {}  # the first round that can read it through a view
    rounds: dict[int, list[Operation]] = {}
    for operation in composer.operations:
        number = max(
            in_memory.get(composer.views[each].base, 0) if each in composer.views else readable.get(each, 0)
            for each in model.needed_by(operation)
        )
        rounds.setdefault(number, []).append(operation)
        for tensor in operation.outputs:
            if tensor in composer.views:
                base = composer.views[tensor].base
                readable[base] = in_memory[base] = max(in_memory.get(base, 0), number + 1)
            else:
                readable[tensor], in_memory[tensor] = number, number + 1
    return [group for number in sorted(rounds) for group in model.connected_groups(rounds[number])]


def _replaced(operation: Operation, twins: dict[Tensor, Tensor]) -> Operation:
    twin = copy.copy(operation)
    for role, _ in operation.tensors():
        given = operation.values[role]
        twin.values[role] = [twins[each] for each in given] if isinstance(given, list) else twins[given]
    return twin


def _compose(graph: model.Model) -> Composer:
    composer = Composer()
    for operation in graph.operations:
        try:
            composer.add(operation)
        except GraphError as error:
            raise GraphError(f"{operation}: {error}", error.code) from None
    return composer


def _split(graph: model.Model) -> Schedule:
    wanted = any(not tensor.virtual for operation in graph.operations for tensor in operation.outputs)
    require(wanted, "every result is virtual: call set_output(True) on those wanted", ErrorCode.GRAPH_NOT_SUPPORTED)
    composer = _compose(graph)
    groups = _group(composer)
    uses = Counter(tensor for group in groups for tensor in model.tensors_of(group))
    bases = [place.base for place in composer.views.values()]
    schedule, homes = Schedule([]), {}
    for tensor in dict.fromkeys([*bases, *uses]):
        if tensor in composer.views:
            continue
        if not tensor.virtual:
            homes[tensor] = Source(tensor.uid)
        elif tensor in bases or uses[tensor] > 1:
            homes[tensor] = Source(None, schedule.shared_size)
            schedule.shared_size += aligned(tensor.nbytes)

    # The caller's tensors stay as they are, so the stages get copies.
    taken = {tensor.uid for tensor in model.tensors_of(graph.operations)}
    free_uids = (uid for uid in itertools.count(1) if uid not in taken)
    twins, sources = {}, {}
    for tensor in uses:
        twin = twins[tensor] = copy.copy(tensor)
        twin.uid = next(free_uids) if tensor.uid is None else tensor.uid
        twin.ragged_offset = tensor.ragged_offset and twins[tensor.ragged_offset]
        base, offset = composer.views.get(tensor, Place(tensor, 0))
        if base in homes:
            twin.virtual, twin.alignment = False, math.gcd(16 if base.virtual else base.alignment, offset)
            sources[twin] = Source(homes[base].uid, homes[base].offset + offset)

    for group in groups:
        stage = model.Model()
        stage.values, stage.operations = dict(graph.values), [_replaced(each, twins) for each in group]
        if any(not tensor.virtual for operation in stage.operations for tensor in operation.outputs):
            needed = {t.get_uid(): sources[t] for t in model.tensors_of(stage.operations) if _needs_pointer(t)}
            schedule.stages.append(Stage(stage, needed))
    return schedule


def schedule_of(graph: model.Model) -> Schedule:
    """Of a complete graph whose tensors have UIDs."""
    if any(isinstance(each, Composed) for each in graph.operations):
        return _split(graph)
    uids = [each.get_uid() for each in model.tensors_of(graph.operations) if _needs_pointer(each)]
    return Schedule([Stage(graph, {uid: Source(uid) for uid in uids})])
