"""Planning a struct's or union's Python form from its declaration and its annotations."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

from codegen.description import model
from codegen.description.ctype import Array, CType, Pointer
from codegen.names import python_name
from codegen.plan.annotations import Note
from codegen.plan.schema import Field
from codegen.plan.values import Values


@dataclass(frozen=True)
class RecordPlan:
    record: model.Record
    fields: tuple[Field, ...]
    defaults: dict[str, int]
    portable: bool  # it holds no address
    complex: bool
    status_field: str


def _portable(type_: CType, scope: model.Description) -> bool:
    resolved, found = scope.resolve(type_), scope.declaration(type_)
    if isinstance(resolved, Array):
        return _portable(resolved.of, scope)
    if isinstance(found, model.Record):
        return all(_portable(field.type, scope) for field in found.fields)
    return not isinstance(resolved, Pointer) and not isinstance(found, model.Callback)


def plan_record(record: model.Record, values: Values) -> RecordPlan:
    fields = {field.name: field for field in values.scope.flat_fields(record)}
    notes = values.notes.structs.get(record.name, {})
    missing = [path for path in notes if path.partition(".")[0] not in fields]
    values.notes.problems += [f"{record.name} has no field {path!r}" for path in missing]

    def plan(field: model.Field) -> Field:
        value, note = values.of(field.type), notes.get(field.name, Note())
        if note.form == "text":
            value = dataclasses.replace(value, text=True)
        if note.host is not None:
            value = dataclasses.replace(value, host=note.host)
        kernel = fields[note.kernel].offset if note.kernel in fields else None
        as_extra = note.role == "kernel_extra"
        return Field(python_name(field.name), field.offset, field.bits, value, kernel, as_extra, note.user_data)

    portable = all(_portable(field.type, values.scope) for field in record.fields)
    note, planned = values.note(record.name), tuple(map(plan, fields.values()))
    return RecordPlan(record, planned, note.defaults, portable, values.is_complex(record), note.status_field)
