"""Planning the bounds checks of pointers that lie within struct arguments."""

from __future__ import annotations

from collections.abc import Iterator

from codegen.description import model
from codegen.description.ctype import CType, Pointer
from codegen.plan.annotations import FunctionNotes, Note
from codegen.plan.expressions import Compiler, Misfit, product
from codegen.plan.schema import Check, Expression


def _check(compiler: Compiler, path: str, note: Note, condition: Expression) -> Iterator[Check]:
    try:
        place = compiler.place(path)
        pointer = compiler.scope.resolve(place.type)
        assert isinstance(pointer, Pointer) and place.offset is not None
        size = product(compiler.compile(note.count), compiler.scope.sizeof(pointer.to) or 1)
    except Misfit as error:
        compiler.report(path, error)
        return
    # A message names the field by its path from the argument.
    shown = ".".join(filter(None, [compiler.within.partition(".")[2], path]))
    size = size if condition == 1 else ["if", condition, size, 0]
    yield Check(place.slot, size, note.role == "out", shown, place.offset)


def _checks_within(compiler: Compiler, type_: CType, condition: Expression) -> Iterator[Check]:
    """The checks of one struct and of the structs nested in it. They apply only while `condition` holds."""
    record = compiler.scope.declaration(type_)
    if not isinstance(record, model.Record):
        return
    notes = compiler.values.notes.structs.get(record.name, {})
    for path, note in notes.items():
        if note.count:
            yield from _check(compiler, path, note, condition)
    for member in compiler.scope.flat_fields(record):
        if not isinstance(compiler.scope.declaration(member.type), model.Record):
            continue
        try:
            active = compiler.compile(notes.get(member.name, Note()).when or "1")
        except Misfit as error:
            compiler.report(member.name, error)
            continue
        yield from _checks_within(compiler.inside(member.name), member.type, product(condition, active))


def plan(compiler: Compiler, notes: FunctionNotes, slots: list[int]) -> Iterator[Check]:
    """`slots` are those of the parameters that are no results."""
    for path, note in notes.params.items():
        if "." in path and note.count:
            yield from _check(compiler, path, note, 1)
    for slot in slots:
        param = compiler.function.params[slot]
        type_ = compiler.scope.resolve(param.type)
        target = type_.to if isinstance(type_, Pointer) else type_
        if isinstance(compiler.scope.declaration(target), model.Record):
            yield from _checks_within(compiler.inside(param.name), target, 1)
