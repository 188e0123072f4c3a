"""Planning what a call does to its handles: the arrays that they keep alive, and the sizes that they remember."""

from __future__ import annotations

from codegen.plan.annotations import Note
from codegen.plan.expressions import Compiler, Misfit
from codegen.plan.schema import Effects, Expression, Kept, Value


def _kept_by(compiler: Compiler, owner: str, notes: list[Note]) -> tuple[Kept, ...]:
    kept = []
    for slot, note in enumerate(notes):
        if owner in note.kept_by.split("|"):
            index = compiler.compile(note.kept_per) if note.kept_per else None
            kept.append(Kept(slot, note.kept_as or compiler.function.params[slot].name, index))
    return tuple(kept)


def plan(compiler: Compiler, params: list[tuple[Value, Note]]) -> tuple[Effects, ...]:
    notes = [note for _, note in params]
    found = []
    for slot, (value, note) in enumerate(params):
        name = compiler.function.params[slot].name
        creates = value.kind == "pointer"
        handle = value.item if creates else value
        if handle is None or handle.kind not in ("handle", "number") or note.kept_by:
            continue
        try:
            kept = _kept_by(compiler, name, notes)
            facts = {fact: compiler.compile(text) for fact, text in note.remembers.items()}
        except Misfit as error:
            compiler.report(name, error)
            continue
        releases = not creates and (note.releases or bool(note.frees))
        if kept or facts or note.uses or releases:
            found.append(Effects(slot, compiler.values.table(handle), creates, note.uses, releases, kept, facts))
    owned = {each.slot for effects in found for each in effects.kept}
    for slot, note in enumerate(notes):
        if note.kept_by and slot not in owned:
            compiler.report(compiler.function.params[slot].name, Misfit(f"there is no handle {note.kept_by!r}"))
    return tuple(found)


def frees_if(compiler: Compiler, notes: list[Note]) -> Expression:
    """When a successful call has freed its argument."""
    for note in notes:
        if isinstance(note.frees, str):
            try:
                return compiler.compile(note.frees)
            except Misfit as error:
                compiler.report("frees", error)
                return 0
    return 1
