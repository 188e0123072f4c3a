"""A graph that has been described to hipDNN, and its execution plans."""

from __future__ import annotations

import copy
import itertools
import json
from dataclasses import dataclass, field
from typing import Any

from hip import hipdnn
from hip._dnn_model import model, stages
from hip._dnn_model.enums import BehaviorNote, ErrorCode, HeuristicMode
from hip._dnn_model.errors import GraphError, require
from hip._dnn_model.fields import HEURISTIC_MODE, INTEGER, TEXT, Kind, list_of
from hip.dnn import descriptors, library, lowering
from hip.dnn.descriptors import DESCRIPTOR, DESCRIPTORS, Descriptor, checked
from hip.dnn.handle import Handle
from hip.dnn.variant_pack import Executor

_NOTES = list_of(Kind("BEHAVIOR_NOTE", int))


@dataclass
class Plan:
    """Each list has an entry for every stage. Most graphs have one stage."""

    engine_ids: list[int]
    configurations: list[Descriptor]
    built: list[Descriptor] = field(default_factory=list)
    workspace_size: int = 0

    def listed(self, key: str) -> list[list[str]]:
        """A list from each stage's JSON representation, which only the CPU and NVIDIA back ends give."""
        return [json.loads(each.get("EXECUTION_PLAN_JSON_REPRESENTATION", TEXT))[key] for each in self.built]

    def serialized(self) -> list[bytes]:
        results = []
        for each in self.built:
            size = checked(hipdnn.hipdnnBackendGetSerializedExecutionPlan_ext(each.address, 0, None))
            data = bytearray(size)
            checked(hipdnn.hipdnnBackendGetSerializedExecutionPlan_ext(each.address, size, data))
            results.append(bytes(data))
        return results


def _engine(graph: Descriptor, engine_id: int) -> Descriptor:
    engine = Descriptor.create("ENGINE_DESCRIPTOR").set("ENGINE_OPERATION_GRAPH", DESCRIPTOR, graph)
    return engine.set("ENGINE_GLOBAL_INDEX", INTEGER, engine_id).finalize()


def _ranked(graph: Descriptor) -> list[tuple[int, Descriptor]]:
    """The ID and configuration of each engine that can run `graph`, the best first."""
    heuristics = Descriptor.create("ENGINEHEUR_DESCRIPTOR").set("ENGINEHEUR_OPERATION_GRAPH", DESCRIPTOR, graph)
    # AMD's library refuses every other mode, and our back ends rank their engines alike in all of them.
    heuristics.set("ENGINEHEUR_MODE", HEURISTIC_MODE, HeuristicMode.FALLBACK).finalize()
    count = heuristics.count("ENGINEHEUR_RESULTS", DESCRIPTORS)
    if not count:
        reason = "none of the loaded plugins accepts it" if library.is_amd() else descriptors.last_error()
        raise GraphError(f"no engine supports the graph: {reason}", ErrorCode.GRAPH_NOT_SUPPORTED)
    ranking, reasons = [], []
    empty = [Descriptor.create("ENGINECFG_DESCRIPTOR", heuristics) for _ in range(count)]
    for configuration in heuristics.fill("ENGINEHEUR_RESULTS", empty):
        # Finalising asks the engine's plugin for a workspace size, and one plugin's failure must not hide the others.
        try:
            engine = Descriptor(configuration.finalize().get("ENGINECFG_ENGINE", DESCRIPTOR))
            ranking.append((engine.get("ENGINE_GLOBAL_INDEX", INTEGER), configuration))
        except GraphError as error:
            reasons.append(str(error))
    require(ranking, f"no engine can be configured: {'; '.join(reasons)}", ErrorCode.GRAPH_NOT_SUPPORTED)
    return ranking


class Lowered:
    def __init__(self, graph: model.Model, handle: Handle) -> None:
        """`graph` is complete, and its tensors have UIDs."""
        self.handle, self.model = handle, model.snapshot(graph)
        self._schedule = stages.schedule_of(self.model)
        self._graphs = [lowering.lower(stage.graph, handle) for stage in self._schedule.stages]
        self.executor = Executor(self.model, self._schedule)
        self.plans: list[Plan] = []
        self.active: Plan | None = None

    def __copy__(self) -> Lowered:
        """The copy chooses among the plans for itself."""
        twin = object.__new__(Lowered)
        vars(twin).update(vars(self), plans=list(self.plans))
        return twin

    def __deepcopy__(self, memo: object) -> Lowered:
        return copy.copy(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Plans belong to one process, so a graph is unpickled as not built."""
        return type(None), ()

    def _live_graphs(self) -> list[Descriptor]:
        """AMD's library reaches a graph's handle through a bare pointer, so planning must not outlive the handle."""
        if library.is_amd():
            self.handle.get()
        return self._graphs

    def ranked(self) -> list[Plan]:
        """Plan `n` has each stage's `n`th engine, or its last if it has fewer."""
        rankings = [_ranked(each) for each in self._live_graphs()]
        plans = []
        for rank in range(max(map(len, rankings))):
            chosen = [ranking[min(rank, len(ranking) - 1)] for ranking in rankings]
            plans.append(Plan([engine_id for engine_id, _ in chosen], [configuration for _, configuration in chosen]))
        return plans

    def plan_for(self, engine_id: int) -> Plan:
        plan = Plan([engine_id] * len(self._graphs), [])
        for graph in self._live_graphs():
            configuration = Descriptor.create("ENGINECFG_DESCRIPTOR")
            configuration.set("ENGINECFG_ENGINE", DESCRIPTOR, _engine(graph, engine_id))
            plan.configurations.append(configuration.finalize())
        return plan

    def adopt(self, plan: Plan, built: list[Descriptor]) -> None:
        largest = max(each.get("EXECUTION_PLAN_WORKSPACE_SIZE", INTEGER) for each in built)
        plan.workspace_size, plan.built = self._schedule.workspace_size(largest), built

    def build(self, plan: Plan) -> None:
        empty = [Descriptor.create("EXECUTION_PLAN_DESCRIPTOR") for _ in self._live_graphs()]
        pairs = zip(empty, plan.configurations, strict=True)
        self.adopt(plan, [each.set("EXECUTION_PLAN_ENGINE_CONFIG", DESCRIPTOR, c).finalize() for each, c in pairs])

    def deserialize(self, serialized: list[bytes]) -> Plan:
        if len(serialized) != len(self._graphs):
            raise GraphError("the data holds no compiled plan of its graph", ErrorCode.UNSUPPORTED_GRAPH_FORMAT)
        built = []
        for data in serialized:
            result = hipdnn.hipdnnBackendCreateAndDeserializeExecutionPlan_ext(self.handle.get(), data, len(data))
            built.append(Descriptor(int(checked(result, ErrorCode.UNSUPPORTED_GRAPH_FORMAT)), self.handle))
        plan = Plan([each.get("EXECUTION_PLAN_ENGINE_GLOBAL_INDEX", INTEGER) for each in built], [])
        self.adopt(plan, built)
        return plan

    def behavior_notes(self, engine_ids: list[int]) -> list[BehaviorNote]:
        """Those that the engine of any stage has. One ID stands for every stage's."""
        numbers = set()
        for graph, engine_id in zip(self._live_graphs(), itertools.cycle(engine_ids), strict=False):
            numbers.update(_engine(graph, engine_id).get("ENGINE_BEHAVIOR_NOTE", _NOTES))
        return [note for note in BehaviorNote if library.names().find(f"BEHAVIOR_NOTE_{note.name}") in numbers]
