"""Whether code compiled against one description may call a library of another.

Only the binary interface counts. Names of types, `const` and signedness do not, and all pointers to opaque types
are alike. An enum may gain members, a record may give its reserved bytes a meaning, and a record that
states its own size may grow.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from codegen.description import ctype, model
from codegen.description.ctype import Array, CType, Named, Pointer

_RESERVED = re.compile(r"reserved|unused|^_*pad", re.IGNORECASE)
_COUNTER = re.compile(r"(Num[A-Z]\w*s|_NUM_\w+S)$")
_LIMIT = re.compile(r"(count|range|max|last|end|tbd)$", re.IGNORECASE)


@dataclass(frozen=True)
class Difference:
    """How the description `theirs` differs from `ours`."""

    changed: dict[str, str]  # each function that is not safe to call, with the first reason
    symbols: dict[str, str]  # unchanged functions that are exported under another symbol
    missing: list[str]
    added: list[str]
    constants: dict[str, str]


def meaningful_values(scope: model.Description, enum: model.Enum) -> dict[str, int]:
    """An enum's members and their aliases, without reserved members and sentinels such as `..._COUNT` or `..._MAX`."""
    aliases = (alias for each in scope.closure for alias in each.all(model.Alias) if alias.target in enum.members)
    members = enum.members | {alias.name: enum.members[alias.target] for alias in aliases}
    top = max(members.values(), default=0)
    return {
        name: value
        for name, value in members.items()
        if not _RESERVED.search(name) and not _COUNTER.search(name) and not (value == top and _LIMIT.search(name))
    }


def states_its_size(declaration: model.TypeDeclaration | None) -> bool:
    """RCCL's structs begin with their size and a magic number, and RCCL copies only the part that both sides know."""
    return isinstance(declaration, model.Record) and [each.name for each in declaration.fields[:2]] == ["size", "magic"]


class Comparison:
    """The methods describe the first difference that they find, naming our side first, or return "" for none."""

    def __init__(self, ours: model.Description, theirs: model.Description) -> None:
        self.ours, self.theirs = ours, theirs
        self._found: dict[tuple[CType, CType], str] = {}

    def signatures(self, ours: model.Function | model.Callback, theirs: model.Function | model.Callback) -> str:
        if len(ours.params) != len(theirs.params):
            return f"{len(ours.params)} parameters against {len(theirs.params)}"
        their_names = [param.name for param in theirs.params]
        for position, (one, other) in enumerate(zip(ours.params, theirs.params, strict=True)):
            if reason := self.types(one.type, other.type):
                return f"{one.name}: {reason}"
            if one.name != other.name and {one.name, other.name} <= {*their_names} & {p.name for p in ours.params}:
                return f"{one.name} is parameter {position + 1} against {their_names.index(one.name) + 1}"
        reason = self.types(ours.result, theirs.result)
        return f"the result: {reason}" if reason else ""

    def params_correspond(self, ours: model.Function, theirs: model.Function) -> bool:
        """Whether the parameters match by position: each pair has the same name, or was only renamed."""
        shared = {each.name for each in ours.params} & {each.name for each in theirs.params}
        return len(ours.params) == len(theirs.params) and all(
            one.name == other.name or not ({one.name, other.name} <= shared or self.types(one.type, other.type))
            for one, other in zip(ours.params, theirs.params, strict=True)
        )

    def types(self, ours: CType, theirs: CType) -> str:
        key = ours, theirs
        if (reason := self._found.get(key)) is None:
            settled = len(self._found)
            self._found[key] = ""  # assumed equal meanwhile, since a record may point to itself
            reason = self._types(ours, theirs)
            while reason and len(self._found) > settled:
                self._found.popitem()  # this result may rest on that assumption
            self._found[key] = reason
        return reason

    def _types(self, ours: CType, theirs: CType) -> str:
        one, other = self.ours.resolve(ours), self.theirs.resolve(theirs)
        if isinstance(one, Pointer) and isinstance(other, Pointer):
            is_handle = not self.ours.sizeof(one.to) or not self.theirs.sizeof(other.to)
            return "" if is_handle else self.types(one.to, other.to)
        if isinstance(one, Array) and isinstance(other, Array) and one.length == other.length:
            return self.types(one.of, other.of)
        if isinstance(one, Named) and isinstance(other, Named):
            return self._declarations(one, other)
        return f"{ours} against {theirs}"

    def _declarations(self, ours: Named, theirs: Named) -> str:
        one, other = self.ours.declaration(ours), self.theirs.declaration(theirs)
        sizes = self.ours.sizeof(ours), self.theirs.sizeof(theirs)
        if sizes[0] != sizes[1] and not (states_its_size(one) and states_its_size(other)):
            return f"{ours.name} has {sizes[0]} bytes against {sizes[1]}"
        if isinstance(one, model.Record) and isinstance(other, model.Record):
            return self._records(one, other)
        if isinstance(one, model.Enum) and isinstance(other, model.Enum):
            return self._enums(one, other)
        if isinstance(one, model.Callback) and isinstance(other, model.Callback):
            return self.signatures(one, other)
        is_number = not any(isinstance(each, model.Record | model.Callback) for each in (one, other))
        floats = {ctype.NUMBERS.get(each.name, "").startswith("f") for each in (ours, theirs)}
        return "" if is_number and len(floats) == 1 else f"{ours.name} against {theirs.name}"

    def _enums(self, ours: model.Enum, theirs: model.Enum) -> str:
        one, other = meaningful_values(self.ours, ours), meaningful_values(self.theirs, theirs)
        shared = [name for name in one if name in other]
        for name in shared:
            if one[name] != other[name]:
                return f"{name} is {one[name]} against {other[name]}"
        if one and other and not shared:
            return f"{ours.name} against {theirs.name}, which has other members"
        agreed = {one[name] for name in shared}
        their_own = {value: name for name, value in other.items() if value not in agreed}
        reused = (f"{value} is {name} against {their_own[value]}" for name, value in one.items() if value in their_own)
        return next(reused, "")

    def fields(self, ours: model.Record, theirs: model.Record) -> list[tuple[model.Field, model.Field]]:
        """Pairs the fields by name. In records of equal size, a renamed field is paired by its offset."""
        one = {f.name: f for f in self.ours.flat_fields(ours) if not _RESERVED.search(f.name)}
        other = {f.name: f for f in self.theirs.flat_fields(theirs) if not _RESERVED.search(f.name)}
        renamed = {
            (f.offset, bool(f.bits)): f for f in other.values() if f.name not in one and ours.size == theirs.size
        }
        return [(f, match) for f in one.values() if (match := other.get(f.name, renamed.get((f.offset, bool(f.bits)))))]

    def _records(self, ours: model.Record, theirs: model.Record) -> str:
        for field, match in self.fields(ours, theirs):
            if (field.offset, field.bits) != (match.offset, match.bits):
                return f"{ours.name}.{field.name} is at {_place(field)} against {_place(match)}"
            if reason := self.types(field.type, match.type):
                return f"{ours.name}.{field.name}: {reason}"
        return ""


def _place(field: model.Field) -> str:
    return f"bits {field.offset} to {field.offset + field.bits - 1}" if field.bits else f"byte {field.offset}"


def compare(ours: model.Description, theirs: model.Description) -> Difference:
    if ours is theirs:
        return Difference({}, {}, [], [], {})
    comparison = Comparison(ours, theirs)
    shared = [(each, theirs.functions[name]) for name, each in ours.functions.items() if name in theirs.functions]
    changed = {one.name: reason for one, other in shared if (reason := comparison.signatures(one, other))}
    their_constants = {each.name: each.value for each in theirs.all(model.Constant)}
    return Difference(
        changed,
        {one.name: other.symbol for one, other in shared if one.symbol != other.symbol and one.name not in changed},
        missing=[name for name in ours.functions if name not in theirs.functions],
        added=[name for name in theirs.functions if name not in ours.functions],
        constants={
            each.name: f"{each.value!r} against {their_constants[each.name]!r}"
            for each in ours.all(model.Constant)
            if their_constants.get(each.name, each.value) != each.value
        },
    )


def report(old: model.Description, new: model.Description) -> list[str]:
    found = compare(old, new)
    same = len(old.functions) - len(found.changed) - len(found.missing)
    counts = f"{same} unchanged, {len(found.changed)} changed, {len(found.added)} added, {len(found.missing)} removed"
    versions = " against ".join(each.version or each.closure[0].version for each in (old, new))
    return [
        f"{new.library} {versions}: {counts}",
        *(f"  changed {name}: {reason}" for name, reason in found.changed.items()),
        *(f"  symbol {name}: {old.functions[name].symbol} against {other}" for name, other in found.symbols.items()),
        *(f"  constant {name}: {reason}" for name, reason in found.constants.items()),
        *(f"  added {name}" for name in found.added),
        *(f"  removed {name}" for name in found.missing),
    ]
