"""Which HIP function serves each of CUDA's, and which parameter goes where. `routes.toml` has the exceptions."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from codegen.cuda.cuda_on_hip.surface import OLDER, by_name
from codegen.cuda.mapping.correspondence import Correspondence
from codegen.description import catalogue, model
from codegen.errors import GenerationError
from codegen.plan.annotations import FunctionNotes, Note, load

_FILE = Path(__file__).with_name("routes.toml")


@dataclass(frozen=True)
class _Rule:
    to: str = ""
    ignored: list[str] = field(default_factory=list)
    given: dict[str, str] = field(default_factory=dict)
    before: str = ""


@dataclass(frozen=True)
class Call:
    hip: model.Function
    annotations: FunctionNotes  # HIP's
    sources: dict[str, model.Param]  # CUDA's parameter for each of HIP's that is not given
    given: dict[str, str]
    before: str

    @property
    def notes(self) -> dict[str, Note]:
        """HIP's annotations, by its parameter."""
        return self.annotations.params


class Routes:
    def __init__(self, hip: model.Description, cuda: model.Description) -> None:
        """Each description includes those that it depends on."""
        table = catalogue.read_toml(_FILE)
        self.sides = Correspondence(hip, cuda)
        self.conversions: list[list[str]] = table["conversions"]
        self.features = re.compile(table["features"])
        self.bodies: dict[str, str] = table["bodies"]
        self.helpers: dict[str, str] = by_name(table["helpers"])
        self.hip_notes = {each.library: load(each) for each in hip.closure}
        self._owners = {name: each for each in hip.closure for name in each.functions}
        self._rules = {name: _Rule(**rule) for name, rule in by_name(table["calls"]).items()}

    def call(self, function: model.Function) -> Call | None:
        """None if HIP has no counterpart whose parameters pair up. A helper may still serve such a function."""
        rule = self._rules.get(function.name, _Rule())
        target = rule.to or self.sides.hip_name(function.name.removesuffix(OLDER))
        if target not in self._owners or function.name in self.bodies:
            return None
        owner = self._owners[target]
        hip = owner.functions[target]
        ours = [param.name for param in hip.params if param.name not in rule.given]
        theirs = [param for param in function.params if param.name not in rule.ignored]
        if len(ours) != len(theirs):
            if function.name in self.helpers:
                return None
            raise GenerationError(f"{_FILE}: nothing says how the parameters of {function.name} become {target}'s")

        def spelled(code: str) -> str:
            """`$n` is CUDA's parameter n, for rules whose functions name it differently."""
            return re.sub(r"\$(\d)", lambda found: function.params[int(found[1])].name, code)

        notes = self.hip_notes[owner.library].functions.get(target, FunctionNotes())
        given = {name: spelled(code) for name, code in rule.given.items()}
        return Call(hip, notes, dict(zip(ours, theirs, strict=True)), given, spelled(rule.before))
