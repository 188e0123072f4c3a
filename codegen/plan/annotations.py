"""Reading `annotations/<library>.toml`, and matching its rules to functions.

`docs/internals/annotations.md` has the format.
"""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from codegen.description import model
from codegen.description.catalogue import read_toml
from codegen.description.ctype import CType, Pointer, base
from codegen.errors import GenerationError
from codegen.plan.globs import matcher, select

FOLDER = Path(__file__).parents[1] / "annotations"
ROLES = ("in", "out", "result", "optional", "inout", "scalar", "address", "kernel_params", "kernel_extra")
WRITABLE = "@writable"  # as a parameter's name: every pointer through which a typed value can be written
HANDLE = "@handle"  # and this: every handle
_HANDLE_KEYS = {"remembers", "uses", "releases"}
_SHARED = ("types", "shapes", "tables", "structs")


@dataclass(frozen=True)
class TypeNote:
    memory: bool = False  # this `void *` is no handle
    data: bool = False  # arrays of this struct may be in a device's memory
    opaque: bool = False  # the header gives this struct a body, but only the library looks into it
    number: str = ""  # it stands for a number with this code
    null: bool = True  # a null handle of this type is accepted
    same_as: str = ""  # Python treats it as that other type
    stands_for: list[str] = field(default_factory=list)  # handle types for which this one is accepted
    stream: bool = False  # it takes and offers `__cuda_stream__`
    closed: bool = False  # the library aborts on a number that is no member of this enum
    defaults: dict[str, int] = field(default_factory=dict)
    # The highest value in Python of a member that only marks this enum's end. A program that counts up to it must not
    # meet members that its older ROCm lacks.
    end_marker: dict[str, int] = field(default_factory=dict)
    status_field: str = ""  # functions return this struct as their status, and `check` goes by this field


@dataclass(frozen=True)
class Note:
    """The annotation of one parameter or field."""

    role: str = ""
    count: str = ""
    bytes: str = ""
    each: str = ""
    each_written: bool = False
    type: str = ""
    null: bool | None = None
    host: bool | None = None
    size: str = ""
    space: str = ""
    form: str = ""
    counts: bool = False
    on_failure: bool = False
    filled_later: str = ""
    frees: bool | str = False
    releases: bool = False
    kept_by: str = ""
    kept_as: str = ""
    kept_per: str = ""
    remembers: dict[str, str] = field(default_factory=dict)
    uses: bool = False
    kernel: str = ""
    ignored: bool = False
    when: str = ""
    on_device: str = ""
    user_data: str = ""

    def updated(self, given: str | dict[str, Any]) -> Note:
        changes: dict[str, Any] = {"role": given} if isinstance(given, str) else dict(given)
        if "count" in changes:
            changes["count"] = re.sub(r"\binherited\b", f"({self.count or 1})", changes["count"])
        if "remembers" in changes:
            changes["remembers"] = self.remembers | changes["remembers"]
        if changes.get("role", "in") not in ROLES:
            raise TypeError(f"{changes['role']!r} is no role; there are {', '.join(ROLES)}")
        return dataclasses.replace(self, **changes)


@dataclass
class FunctionNotes:
    params: dict[str, Note] = field(default_factory=dict)  # a key may go on into a struct: "p.field"
    adapter: str = ""
    adapt_while: list[str] = field(default_factory=list)
    also_succeeds: str = ""
    reuses_result: bool = False
    annotated: bool = False  # the library's annotations were written with this function in view


_FUNCTION_KEYS = ("adapter", "adapt_while", "also_succeeds", "reuses_result")


@dataclass
class Annotations:
    types: dict[str, TypeNote] = field(default_factory=dict)
    shapes: dict[str, str] = field(default_factory=dict)
    tables: dict[str, dict[str, str]] = field(default_factory=dict)
    structs: dict[str, dict[str, Note]] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)
    functions: dict[str, FunctionNotes] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # the annotations that fit nothing in this description


def _is_memory(type_: CType, scope: model.Description, types: dict[str, TypeNote]) -> bool:
    """A pointer that is no handle."""
    resolved = scope.resolve(type_)
    if not isinstance(resolved, Pointer) or isinstance(type_, Pointer):
        return isinstance(resolved, Pointer)
    opaque = types.get(base(resolved).name, TypeNote()).opaque
    return (bool(scope.sizeof(resolved.to)) and not opaque) or types.get(str(type_), TypeNote()).memory


def _targets(
    key: str, function: model.Function, scope: model.Description, types: dict[str, TypeNote], memory_only: bool
) -> list[str]:
    if key == HANDLE:
        pointers = [p for p in function.params if isinstance(scope.resolve(p.type), Pointer)]
        return [p.name for p in pointers if not _is_memory(p.type, scope, types)]
    if key != WRITABLE:
        name, dot, path = key.partition(".")
        named = (p for p in function.params if dot or not memory_only or _is_memory(p.type, scope, types))
        return [p.name + dot + path for p in named if matcher(name).match(p.name)]
    return [
        p.name for p in function.params if isinstance(t := p.type, Pointer) and scope.sizeof(t.to) and not t.to.const
    ]


def _apply(rule: dict[str, Any], scope: model.Description, into: Annotations) -> None:
    names, label = scope.functions, rule["functions"].split()[0]
    chosen = select(rule.pop("functions"), names, into.problems)
    chosen -= select(rule.pop("except", ""), names, into.problems)
    notes = {name: into.functions[name] for name in names if name in chosen}
    for key in _FUNCTION_KEYS:
        if key in rule:
            setting = rule.pop(key)
            for each in notes.values():
                setattr(each, key, setting)
    for keys, given in rule.items():
        # A handle shares names such as `x` with arrays, so it is matched only by a rule that is about handles.
        memory_only = isinstance(given, str) or not _HANDLE_KEYS & given.keys()
        for key in keys.split("|"):
            found = [
                (each, target)
                for name, each in notes.items()
                for target in _targets(key, scope.functions[name], scope, into.types, memory_only)
            ]
            if not found:
                into.problems.append(f"no pointer of {label!r} and its like is called {key!r}")
            for each, target in found:
                each.params[target] = each.params.get(target, Note()).updated(given)


def _add_shared(data: dict[str, Any], into: Annotations) -> None:
    into.types |= {name: TypeNote(**each) for name, each in data.get("types", {}).items()}
    into.shapes |= data.get("shapes", {})
    into.tables |= data.get("tables", {})
    for names, fields in data.get("structs", {}).items():
        for name in names.split():
            into.structs.setdefault(name, {}).update({key: Note().updated(each) for key, each in fields.items()})


def load(scope: model.Description, folder: Path = FOLDER) -> Annotations:
    """Types, shapes, tables and structs are also taken from the files of the library's dependencies."""
    found = Annotations()
    for each in scope.closure:
        path = folder / f"{each.library}.toml"
        data = read_toml(path) if path.is_file() else {}
        try:
            if unknown := set(data) - {*_SHARED, "modules", "rule"}:
                raise TypeError(f"there is no section {min(unknown)!r}")
            _add_shared(data, found)
            if each is scope:
                found.modules = data.get("modules", {})
                found.functions = {name: FunctionNotes(annotated="rule" in data) for name in scope.functions}
                for rule in data.get("rule", []):
                    _apply(rule, scope, found)
        except (TypeError, KeyError, AttributeError) as error:
            raise GenerationError(f"{path}: {error}") from None
    for key in [*data.get("types", {}), *data.get("structs", {})]:
        if scope.types.keys().isdisjoint(key.split()):
            found.problems.append(f"there is no type {key!r}")
    members = [member for table in data.get("tables", {}).values() for member in table]
    found.problems += [f"there is no enum member {name!r}" for name in members if name not in scope.members]
    return found
