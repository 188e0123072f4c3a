"""`_plans/<library>.jsonl`: what the runtime builds each name of a module from. It is never stored across releases."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterator, Mapping
from typing import Any

from codegen.description import ctype, model
from codegen.emit import docstrings, thunks
from codegen.emit.c_text import prototype
from codegen.names import python_name
from codegen.plan import names
from codegen.plan.functions import FunctionPlan, ParamPlan
from codegen.plan.library import LibraryPlan
from codegen.plan.records import FieldPlan, RecordPlan
from codegen.plan.values import Value

Entry = dict[str, Any]


def _value(value: Value) -> Entry:
    return {key: _value(each) if key == "item" else each for key, each in vars(value).items() if each}


def _param(param: ParamPlan) -> Entry:
    entry = {"name": param.name, "slot": param.slot, "how": param.how, "need": param.need, "value": _value(param.value)}
    extras: Entry = {"default": param.default, "null": None if param.null else False, "written": param.written or None}
    extras["frees"] = param.note.frees or None
    extras["types"] = [_value(each) for each in param.types] if "which" in param.settings else None
    # What reads other arguments is converted after them, and a list after the result that gives its length.
    extras["pass"] = 2 if param.how == "list out" else 1 if param.settings else None
    return entry | {key: each for key, each in extras.items() if each is not None} | param.settings


def function_entry(plan: FunctionPlan, scope: model.Description, documentation: str = "") -> Entry:
    entry: Entry = {"kind": "function", "signature": thunks.signature(plan.function, scope)}
    entry |= {"params": [_param(each) for each in plan.params], "checks": list(plan.checks)}
    for each in plan.params:
        if each.note.counts or each.note.frees:
            entry["counted_slot" if each.note.counts else "freed_slot"] = each.slot
    if plan.returns:
        entry |= {"returns": _value(plan.returns), "returns_status": plan.returns == plan.status}
    if plan.status:
        entry["status"] = _value(plan.status)
    if plan.notes.query:
        entry["query"] = True
    if plan.notes.adapter:
        entry |= {"adapter": plan.notes.adapter.rsplit(".", 1), "adapt_always": plan.notes.adapt_always}
    return entry | {"doc": docstrings.of_function(plan, documentation)}


def _field(field: FieldPlan) -> Entry:
    entry: Entry = {"name": field.name, "offset": field.offset, "value": _value(field.value)}
    if field.bits:
        entry["bits"] = field.bits
    if field.function_offset is not None:
        entry |= {"function_offset": field.function_offset, "as_extra": field.note.role == "kernel_extra"}
    if field.note.user_data:
        entry["user_data"] = field.note.user_data
    return entry


def struct_entry(plan: RecordPlan) -> Entry:
    entry = {"kind": "struct", "size": plan.record.size, "align": plan.record.align, "defaults": plan.defaults}
    entry |= {"portable": plan.portable, "complex": plan.complex, "doc": docstrings.of_record(plan)}
    return entry | {"fields": [_field(each) for each in plan.fields]}


def _enum(enum: model.Enum, plan: LibraryPlan) -> Iterator[tuple[str, Entry]]:
    status = plan.status is not None and plan.status.name == enum.name
    entry: Entry = {"kind": "enum", "members": names.members(plan, enum), "code": ctype.NUMBERS[enum.number]}
    entry["status"] = status
    if status and plan.library.error_string in plan.functions:
        entry["error_string"] = [plan.module, plan.library.error_string]
    yield enum.name, entry
    yield from ((member, {"kind": "member", "module": plan.module, "enum": enum.name}) for member in enum.members)


def _constant(constant: model.Constant, plan: LibraryPlan) -> Entry:
    if isinstance(constant.value, str):
        return {"kind": "constant", "text": constant.value}
    value = plan.values.of(constant.type)
    if value.kind in ("enum", "handle") and constant.value:
        return {"kind": "constant", "value": int(constant.value) % 2**64, "as": _value(value)}
    high_bit = value.code == "u4" and constant.value >= 2**31
    return {"kind": "unsigned" if high_bit else "constant", "value": constant.value}


def _alias(target: names.Reference, plan: LibraryPlan) -> Entry:
    old = names.old_members(plan, target.name) if target.module != plan.module else {}
    return {"kind": "alias", **dataclasses.asdict(target), **({"old_members": old} if old else {})}


def _entries(plan: LibraryPlan, documentation: Mapping[str, str]) -> Iterator[tuple[str, Entry]]:
    values = plan.values
    for each in plan.scope.declarations:
        if isinstance(each, model.Enum):
            yield from _enum(each, plan)
        elif isinstance(each, model.Callback):
            yield each.name, {"kind": "callback", "doc": f"The C function pointer type {each.name}."}
        elif isinstance(each, model.Constant):
            yield each.name, _constant(each, plan)
        elif isinstance(each, model.Initializer):
            kind = values.of(each.type)
            yield each.name, {"kind": "initializer", "module": kind.module, "name": kind.name, "values": each.values}
        elif isinstance(each, model.Constructor):
            kind, params = values.of(each.result), [python_name(param.name) for param in each.params]
            entry = {"kind": "constructor", "module": kind.module, "name": kind.name, "params": params}
            yield each.name, entry | {"doc": f"Makes a {kind.name}.\n\nC: {prototype(each)}"}
    for name in plan.handles:
        note = values.note(name)
        entry = {"kind": "handle", "doc": f"A handle of the kind {name}."}
        yield name, entry | {"stream": note.stream, "stands_for": note.stands_for}
    yield from ((values.class_name(name), struct_entry(record)) for name, record in plan.records.items())
    yield from ((name, _alias(target, plan)) for name, target in names.references(plan))
    yield from ((name, {"kind": "alias", "module": module}) for name, module in values.notes.modules.items())
    for name, function in plan.functions.items():
        yield name, function_entry(function, plan.scope, documentation.get(name, ""))


def indexed(own: Mapping[str, Entry], borrowed: Mapping[str, Entry]) -> str:
    """A line for each name, under an index of where the lines start. `borrowed` names are not listed by `dir()`."""
    index: dict[str, dict[str, int]] = {"own": {}, "borrowed": {}}
    lines, offset = [], 0
    for part, entries in (("own", own), ("borrowed", borrowed)):
        for name, entry in entries.items():
            index[part][name] = offset
            lines.append(json.dumps(entry, separators=(",", ":")) + "\n")
            offset += len(lines[-1])
    return json.dumps(index, separators=(",", ":")) + "\n" + "".join(lines)


def own_entries(plan: LibraryPlan, documentation: Mapping[str, str]) -> dict[str, Entry]:
    return dict(_entries(plan, documentation))


def text(plan: LibraryPlan, own: Mapping[str, Entry]) -> str:
    return indexed(own, {name: _alias(target, plan) for name, target in names.borrowed(plan) if name not in own})
