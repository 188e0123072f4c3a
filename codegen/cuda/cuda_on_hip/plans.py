"""The Python form of each library, from CUDA Python's conventions, `annotations/`, and what HIP's annotations say."""

from __future__ import annotations

import dataclasses
import re
from pathlib import Path

from codegen.cuda.cuda_on_hip import surface
from codegen.cuda.cuda_on_hip.python_types import CudaValues, parameter_name, renamed
from codegen.cuda.cuda_on_hip.routes import Call, Routes
from codegen.description import model
from codegen.description.ctype import Named, Pointer
from codegen.plan.annotations import Annotations, Note, load
from codegen.plan.functions import FunctionPlan
from codegen.plan.library import LibraryPlan, plan_with

_FOLDER = Path(__file__).with_name("annotations")
_ARGUMENT_ROLES = ("", "in", "out", "address", "kernel_params", "kernel_extra")
# These take their arguments by position and know handles only by address, so they serve both APIs' names.
_SHARED_ADAPTERS = tuple(f"hip._adapters.{name}." for name in ("graphs", "captures", "registering"))


def _inherited(call: Call, prefix: str) -> dict[str, Note]:
    """HIP's notes on its arguments, such as their sizes, under CUDA's names. `prefix` starts those of functions."""
    names = {ours: parameter_name(theirs.name) for ours, theirs in call.sources.items()}

    def translated(text: str) -> str:
        text = text.replace("ask(hip", f"ask({prefix}")
        return re.sub(r"(?<![\w.])\w+", lambda word: names.get(word[0], word[0]), text)

    def inherited(note: Note) -> Note:
        return dataclasses.replace(
            note,
            count=translated(note.count),
            each=translated(note.each),
            kernel=translated(note.kernel),
            frees=translated(note.frees) if isinstance(note.frees, str) else note.frees,
            # The layer itself passes on an `extra` that HIP would ignore.
            ignored=False,
            # What a handle holds is said in terms of HIP's types, so the layer's annotations restate it.
            releases=False,
            kept_by="",
            remembers={},
            uses=False,
        )

    return {
        translated(path): inherited(note)
        for path, note in call.notes.items()
        if path.partition(".")[0] in names and note.role in _ARGUMENT_ROLES
    }


def _inherit_structs(scope: model.Description, routes: Routes, into: Annotations) -> None:
    hip, known = routes.sides.hip, routes.hip_notes["hip"].structs
    twins = surface.by_name(surface.supplement()["annotated_as"])
    for name in scope.types:
        ours = hip.declaration(Named(twins.get(name) or routes.sides.hip_name(name.removesuffix(surface.OLDER))))
        theirs = scope.declaration(Named(name))
        if ours and ours.name in known and isinstance(theirs, model.Record):
            fields = {field.name for field in scope.flat_fields(theirs)}
            shared = {
                k: note for k, note in known[ours.name].items() if k.split(".")[0] in fields and not note.user_data
            }
            into.structs[theirs.name] = shared | into.structs.get(theirs.name, {})


def _results(function: model.Function, scope: model.Description) -> dict[str, Note]:
    """In CUDA Python, what a call can write through a typed pointer is a result unless a rule says otherwise."""
    return {
        param.name: Note(role="result")
        for param in function.params
        if isinstance(param.type, Pointer) and scope.sizeof(param.type.to) and not param.type.to.const
    }


def _with_default_count(plan: FunctionPlan) -> FunctionPlan:
    """A count that goes in and out may be left out, to ask how many there are."""
    params = [
        dataclasses.replace(each, need="defaulted", default=0, note=dataclasses.replace(each.note, counts=False))
        if each.note.counts
        else each
        for each in plan.params
    ]
    return dataclasses.replace(plan, params=tuple(params))


def _plan(original: model.Description, routes: Routes) -> LibraryPlan:
    scope = renamed(original)
    notes = load(scope, _FOLDER)
    notes.shapes |= routes.hip_notes["hip"].shapes
    _inherit_structs(scope, routes, notes)
    prefix = "cuda" if scope.library == "runtime" else "cu"
    for name, function in scope.functions.items():
        call, own = routes.call(original.functions[name]), notes.functions[name]
        own.params = _results(function, scope) | (_inherited(call, prefix) if call else {}) | own.params
        if call and not own.adapter and call.annotations.adapter.startswith(_SHARED_ADAPTERS):
            own.adapter, own.adapt_while = call.annotations.adapter, call.annotations.adapt_while
    values = CudaValues(scope, notes, f"{surface.PACKAGE}.bindings")
    plan = plan_with(surface.libraries()[scope.library], values, _FOLDER / f"{scope.library}.toml")
    return dataclasses.replace(plan, functions={name: _with_default_count(f) for name, f in plan.functions.items()})


def plan_all(apis: dict[str, model.Description], routes: Routes) -> dict[str, LibraryPlan]:
    return {name: _plan(scope, routes) for name, scope in apis.items()}
