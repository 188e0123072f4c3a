"""Writing `_plans/<library>.jsonl`, from which each name of a module is made at its first use.

A plan file belongs to one build, so its format may change between releases.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping

from codegen.description import ctype, model
from codegen.emit import thunks
from codegen.emit.docstrings import Docstrings
from codegen.names import python_name
from codegen.plan import names, schema
from codegen.plan.functions import FunctionPlan
from codegen.plan.library import LibraryPlan
from codegen.plan.records import RecordPlan
from codegen.plan.schema import Entry


def function_entry(plan: FunctionPlan, scope: model.Description, doc: str = "") -> schema.Function:
    second_status = plan.notes.also_succeeds
    return schema.Function(
        symbol=plan.function.name,
        signature=thunks.signature(plan.function, scope),
        params=plan.params,
        order=tuple(each.slot for each in sorted(plan.params, key=lambda each: each.turn)),
        checks=plan.checks,
        effects=plan.effects,
        counted_slot=next((each.slot for each in plan.params if each.note.counts), -1),
        freed_slot=next((each.slot for each in plan.params if each.note.frees), -1),
        frees_if=plan.frees_if,
        returns=plan.returns,
        returns_status=plan.returns is not None and plan.returns == plan.status,
        status=plan.status,
        also_succeeds=scope.members[second_status].members[second_status] if second_status in scope.members else 0,
        none_on_failure=False,
        reuses_result=plan.notes.reuses_result,
        adapter=plan.notes.adapter,
        adapt_while=tuple(plan.notes.adapt_while),
        doc=doc,
    )


def _struct(plan: RecordPlan, doc: str) -> schema.Struct:
    size, align = plan.record.size, plan.record.align
    return schema.Struct(size, align, plan.fields, plan.defaults, plan.portable, plan.complex, doc, plan.status_field)


def _enum(enum: model.Enum, plan: LibraryPlan, doc: str) -> schema.Enum:
    library, is_status = plan.library, plan.status is not None and plan.status.name == enum.name
    return schema.Enum(
        members=names.members(plan, enum),
        code=ctype.NUMBERS[enum.number],
        status=is_status,
        error_string=library.error_string if is_status and library.error_string in plan.functions else "",
        not_supported=library.not_supported if is_status else "",
        doc=doc,
    )


def _constant(constant: model.Constant, plan: LibraryPlan) -> Entry:
    if isinstance(constant.value, str):
        return schema.Constant(constant.value)
    value = plan.values.of(constant.type)
    if value.kind in ("enum", "handle") and constant.value:
        return schema.Constant(int(constant.value) % 2**64, value)
    if value.code == "u4" and constant.value >= 2**31:
        return schema.Unsigned(int(constant.value))
    return schema.Constant(constant.value)


def _alias(target: names.Reference, plan: LibraryPlan) -> schema.Alias:
    old_members = names.old_members(plan, target.name) if target.module != plan.module else {}
    return schema.Alias(target.module, target.name, old_members)


def _entries(plan: LibraryPlan, docs: Docstrings) -> Iterator[tuple[str, Entry]]:
    values = plan.values
    for each in plan.scope.declarations:
        if isinstance(each, model.Enum):
            yield each.name, _enum(each, plan, docs.enum(each.name))
            for member in each.members:
                yield member, schema.Member(plan.module, each.name)
        elif isinstance(each, model.Callback):
            yield each.name, schema.Callback(docs.callback(each.name))
        elif isinstance(each, model.Constant):
            yield each.name, _constant(each, plan)
        elif isinstance(each, model.Initializer):
            kind = values.of(each.type)
            yield each.name, schema.Initializer(kind.module, kind.name, each.values)
        elif isinstance(each, model.Constructor):
            kind, params = values.of(each.result), tuple(python_name(param.name) for param in each.params)
            yield each.name, schema.Constructor(kind.module, kind.name, params, docs.constructor(each))
    for name in plan.handles:
        note, is_address = values.note(name), values.of(ctype.Named(name)).kind == "pointer"
        yield name, schema.Handle(note.stream, tuple(note.stands_for), is_address, docs.handle(name))
    for name, record in plan.records.items():
        yield values.class_name(name), _struct(record, docs.record(record))
    for name, target in names.references(plan):
        yield name, _alias(target, plan)
    for name, module in values.notes.modules.items():
        yield name, schema.Alias(module)
    for name, function in plan.functions.items():
        yield name, function_entry(function, plan.scope, docs.builtin(function))


def indexed(own: Mapping[str, Entry], borrowed: Mapping[str, Entry]) -> str:
    """A line for each name, under an index of where the lines start. `borrowed` names are not listed by `dir()`."""
    index: dict[str, dict[str, int]] = {"own": {}, "borrowed": {}}
    lines, offset = [], 0
    for part, entries in (("own", own), ("borrowed", borrowed)):
        for name, entry in entries.items():
            index[part][name] = offset
            lines.append(schema.dumps(entry) + "\n")
            offset += len(lines[-1])
    return json.dumps(index, separators=(",", ":")) + "\n" + "".join(lines)


def own_entries(plan: LibraryPlan, docs: Docstrings) -> dict[str, Entry]:
    return dict(_entries(plan, docs))


def text(plan: LibraryPlan, own: Mapping[str, Entry], unlisted: Mapping[str, Entry] | None = None) -> str:
    """The `unlisted` names, like the dependencies' types, can be used but are not in `dir()`."""
    borrowed = {**(unlisted or {}), **{name: _alias(target, plan) for name, target in names.borrowed(plan)}}
    return indexed(own, {name: entry for name, entry in borrowed.items() if name not in own})
