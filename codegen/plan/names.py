"""Every name of a library's module that is neither a function nor a class of its own, and what it stands for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from codegen.description import ctype, model
from codegen.plan.library import LibraryPlan
from codegen.plan.schema import Value
from codegen.plan.values import Values


@dataclass(frozen=True)
class Reference:
    """A name in some library's module."""

    module: str
    name: str


def class_of(value: Value) -> Reference | None:
    """A pointer to a struct is of the struct's class; other pointers and numbers have none of their own."""
    if value.kind == "pointer" and value.item and value.item.kind == "struct":
        value = value.item
    return Reference(value.module, value.name) if value.name else None


def type_target(name: str, values: Values) -> Reference | None:
    found = values.scope.types[name]
    if isinstance(found, model.Record):
        return Reference(values.module(name), values.class_name(name))
    value = values.of(ctype.Named(name))
    if target := class_of(value):
        return target
    if value.kind == "number":
        return Reference("builtins", "float" if value.code[0] == "f" else "int")
    return Reference("hip.types", "Pointer") if value.kind in ("pointer", "array") else None


def references(plan: LibraryPlan) -> Iterator[tuple[str, Reference]]:
    """Typedefs, and macros that are other names."""
    scope, values = plan.scope, plan.values
    for each in scope.declarations:
        target = None
        if isinstance(each, model.Typedef | model.Record):
            target = type_target(each.name, values)
        elif isinstance(each, model.Alias) and each.target in scope.types:
            target = type_target(each.target, values)
        elif isinstance(each, model.Alias) and each.target in scope.members:
            target = Reference(values.module(scope.members[each.target].name), each.target)
        elif isinstance(each, model.Alias):
            owner = next(one for one in reversed(scope.closure) if each.target in one.functions or not one.dependencies)
            target = Reference(f"{values.package}.{owner.library}", each.target)
        if target and target != Reference(plan.module, each.name):
            yield each.name, target


def borrowed(plan: LibraryPlan) -> Iterator[tuple[str, Reference]]:
    """The dependencies' types, which C code that includes the library's header sees too."""
    for name, owner in plan.scope.owners.items():
        if owner != plan.library.name and (target := type_target(name, plan.values)):
            yield name, target


def old_members(plan: LibraryPlan, enum: str) -> dict[str, str]:
    """The library's macros that are other names for the members of `enum`."""
    found = plan.scope.types.get(enum)
    known = found.members if isinstance(found, model.Enum) else {}
    return {each.name: each.target for each in plan.scope.all(model.Alias) if each.target in known} if known else {}


def members(plan: LibraryPlan, enum: model.Enum) -> dict[str, int]:
    found = enum.members | {name: enum.members[target] for name, target in old_members(plan, enum.name).items()}
    markers = plan.values.note(enum.name).end_marker
    return {name: min(value, markers.get(name, value)) for name, value in found.items()}
