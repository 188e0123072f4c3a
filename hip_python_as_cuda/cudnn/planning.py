"""The `hip.dnn.Graph` under a `pygraph`, which also chooses plans by cuDNN's notes and keeps them in a kernel cache."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, ClassVar

from hip import check, dnn, hip
from hip._dnn_model import model, storage
from hip._dnn_model.errors import require
from hip.dnn import library
from hip.dnn.plans import Plan
from hip_python_as_cuda.cudnn import tensors
from hip_python_as_cuda.cudnn.enums import behavior_note, numerical_note

if TYPE_CHECKING:
    from hip_python_as_cuda.cudnn.caching import kernel_cache

Note = behavior_note | numerical_note


class Graph(dnn.Graph):
    tensor_class: ClassVar = tensors.tensor
    cache: kernel_cache | None = None
    selected: frozenset[Note] = frozenset()  # a plan must have all of these
    deselected: frozenset[Note] = frozenset()  # and none of these

    def canonical_json(self) -> str:
        """Unlike `to_json`, it leaves the tensors as they are."""
        twin = model.snapshot(self)
        model.complete(twin)
        model.assign_uids(twin)
        return storage.to_json(twin)

    def behavior_notes(self, plan: Plan) -> list[behavior_note]:
        """Those of hipDNN's that cuDNN has too."""
        names = [each.name for each in self._built().behavior_notes(plan.engine_ids)]
        return [note for note in behavior_note if note.name in names]

    def numerical_notes(self, plan: Plan) -> list[numerical_note]:
        """They depend on the kernels that the plan uses, so this builds it."""
        message = "AMD's hipDNN does not say which numerical notes a plan has"
        require(not library.is_amd(), message, dnn.ErrorCode.GRAPH_NOT_SUPPORTED)
        if not plan.built:
            self._compile(plan)
        stages = plan.listed("numerical_notes")
        found = {name for names in stages for name in names}
        if not all("STRICT_NAN_PROP" in names for names in stages):
            found.discard("STRICT_NAN_PROP")
        return [note for note in numerical_note if note.name in found]

    def _is_barred(self, plan: Plan) -> bool:
        if super()._is_barred(plan):
            return True
        asked, notes = {type(note) for note in self.selected | self.deselected}, set[Note]()
        if behavior_note in asked:
            notes.update(self.behavior_notes(plan))
        if numerical_note in asked:
            notes.update(self.numerical_notes(plan))
        return not (self.selected <= notes and self.deselected.isdisjoint(notes))

    def _compile(self, plan: Plan) -> None:
        if self.cache is None:
            super()._compile(plan)
            return
        # A plan of AMD's library holds state of the handle that built it. Ours run on any handle.
        owner = self._built().handle if library.is_amd() else None
        key: tuple[str, Hashable] = (
            storage.to_json(self._built().model),
            (check(hip.hipGetDevice()), owner, *plan.engine_ids),
        )
        if built := self.cache.plans.get(key):
            self._built().adopt(plan, built)
        else:
            super()._compile(plan)
            self.cache.plans[key] = plan.built
