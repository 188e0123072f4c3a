"""Compares HIP's declarations with CUDA's: functions by name, enums by member, records by field."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from codegen.cuda.mapping.names import corrections, hip_names, plain
from codegen.cuda.mapping.relations import Arrays, Enums, Fields, Irreconcilable, Pointers, Records, Relation, Scalars
from codegen.description import ctype, model
from codegen.description.ctype import Array, CType, Named, Pointer

_RESERVED = re.compile(r"(.*\.)?(\w*[rR]eserved\d*|pad)(\.reserved)?")
_FieldPair = tuple[model.Field, model.Field]


def _aliases(scope: model.Description) -> dict[str, str]:
    return {each.name: each.target for part in scope.closure for each in part.all(model.Alias)}


def _children(scope: model.Description, parent: model.Field) -> list[model.Field]:
    """The fields nested in a field, each with its dotted path and its offset in the outermost record."""
    record = scope.declaration(parent.type)
    if not isinstance(record, model.Record):
        return []
    return [
        model.Field(f"{parent.name}.{each.name}".lstrip("."), each.type, parent.offset + each.offset, each.bits)
        for each in scope.flat_fields(record)
    ]


def _descendants(scope: model.Description, parent: model.Field) -> Iterator[model.Field]:
    for child in _children(scope, parent):
        yield child
        yield from _descendants(scope, child)


def _within(path: str, outer: str) -> bool:
    return f"{path}.".startswith(f"{outer}.")


@dataclass(frozen=True)
class _RecordRules:
    """One table under `records` in `corrections.toml`."""

    selector: str = ""
    cases: dict[str, str] = dataclasses.field(default_factory=dict)
    fields: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    twins: list[str] = dataclasses.field(default_factory=list)

    def case(self, path: str) -> str:
        return next((member for outer, member in self.cases.items() if _within(path, outer)), "")

    def spellings(self, path: str) -> list[str]:
        head, dot, rest = path.partition(".")
        return [plain(name + dot + rest) for name in (head, *self.fields.get(head, []))]


class Correspondence:
    """The correspondence between a HIP library and a CUDA library, each with its dependencies."""

    def __init__(self, hip: model.Description, cuda: model.Description) -> None:
        self.hip, self.cuda = hip, cuda
        self._records: dict[tuple[str, str], Records] = {}

    @cached_property
    def _hip_names(self) -> dict[str, str]:
        """The aliases of both sides are resolved."""
        ours, theirs = _aliases(self.hip), _aliases(self.cuda)
        names = {name: ours.get(hip, hip) for name, hip in hip_names().items()}
        return {theirs[name]: hip for name, hip in names.items() if name in theirs} | names

    def hip_name(self, cuda_name: str) -> str:
        """A name that has no pair is the same on both sides, as NCCL's names are."""
        return self._hip_names.get(cuda_name, cuda_name)

    def functions(self) -> Iterator[tuple[model.Function, model.Function]]:
        """The pairs (HIP's, CUDA's) by name. Their parameters need not agree."""
        for function in self.cuda.functions.values():
            if counterpart := self.hip.functions.get(self.hip_name(function.name)):
                yield counterpart, function

    def relate(self, hip: CType, cuda: CType) -> Relation:
        """Raises `Irreconcilable` unless values of the two types can be converted both ways."""
        ours, theirs = self.hip.resolve(hip), self.cuda.resolve(cuda)
        match self.hip.declaration(hip) or ours, self.cuda.declaration(cuda) or theirs:
            case model.Enum() as left, model.Enum() as right:
                return self.enums(left, right)
            case model.Record() as left, model.Record() as right:
                return self.records(left, right)
            case Array() as left, Array() as right if left.length == right.length:
                return Arrays(self.relate(left.of, right.of), left.length)
            case Pointer() as left, Pointer() as right:
                if self._is_untyped(self.hip, left.to) or self._is_untyped(self.cuda, right.to):
                    return Scalars(hip, cuda)
                return Pointers(self.relate(left.to, right.to), left.to, right.to)
            case model.Callback() as left, model.Callback() as right:
                self._require_identical(left, right)
                return Scalars(hip, cuda)
            case Named() | Pointer(), Named() | Pointer() if _kind(ours) == _kind(theirs):
                return Scalars(hip, cuda, self.hip.sizeof(hip) == self.cuda.sizeof(cuda))
        raise Irreconcilable(f"{hip} is not like {cuda}")

    @staticmethod
    def _is_untyped(scope: model.Description, target: CType) -> bool:
        found = scope.declaration(target)
        if isinstance(found, model.Record) and found.name in corrections()["untyped"]:
            return True
        return not scope.sizeof(target)

    def _require_identical(self, hip: model.Callback, cuda: model.Callback) -> None:
        ours, theirs = ([each.result, *(param.type for param in each.params)] for each in (hip, cuda))
        if len(ours) != len(theirs) or not all(self.relate(a, b).identical for a, b in zip(ours, theirs, strict=True)):
            raise Irreconcilable(f"{hip.name} is not called like {cuda.name}")

    def enums(self, hip: model.Enum, cuda: model.Enum) -> Enums:
        by_spelling = {plain(name): name for name in hip.members}
        named = [(self.hip_name(name), name) for name in cuda.members if self.hip_name(name) in hip.members]
        taken = {name for _, name in named}
        spelled = [(by_spelling[plain(n)], n) for n in cuda.members if n not in taken and plain(n) in by_spelling]
        extra = [(a, b) for a, b in corrections()["nearest"] if a in hip.members and b in cuda.members]
        if not named + spelled + extra:
            raise Irreconcilable(f"{hip.name} and {cuda.name} have no member in common")
        # Where several CUDA members go by one HIP name, the one with its number comes first.
        members = sorted(named + spelled, key=lambda pair: hip.members[pair[0]] != cuda.members[pair[1]])
        return Enums(hip, cuda, (*members, *extra))

    def records(self, hip: model.Record, cuda: model.Record) -> Records:
        if (hip.name, cuda.name) not in self._records:
            self._records[hip.name, cuda.name] = self._compare(hip, cuda)
        return self._records[hip.name, cuda.name]

    def _field_pairs(self, hip: model.Field, cuda: model.Field, rules: _RecordRules) -> list[_FieldPair]:
        """Pairs the fields by path. It descends into a field only if that cannot be paired as a whole."""
        offered = {plain(each.name): each for each in _descendants(self.cuda, cuda)}

        def pair_up(parent: model.Field) -> Iterator[_FieldPair]:
            for field in _children(self.hip, parent):
                if field.name in rules.twins:
                    continue
                other = next((offered[name] for name in rules.spellings(field.name) if name in offered), None)
                holds_cases = any(_within(case, field.name) and case != field.name for case in rules.cases)
                if other and not holds_cases and not getattr(self.hip.declaration(field.type), "unnamed", False):
                    yield field, other
                else:
                    yield from pair_up(field)

        pairs = list(pair_up(hip))
        # Reserved fields are dropped, unless the record has nothing else, as in an IPC handle.
        return [pair for pair in pairs if not _RESERVED.fullmatch(pair[0].name)] or pairs

    def _compare(self, hip: model.Record, cuda: model.Record) -> Records:
        rules = _RecordRules(**corrections()["records"].get(hip.name, {}))
        ours, theirs = model.Field("", Named(hip.name), 0), model.Field("", Named(cuda.name), 0)
        pairs = self._field_pairs(ours, theirs, rules)
        paired = [field for field, _ in pairs]
        hip_only = _unpaired(self.hip, ours, paired)
        cuda_only = _unpaired(self.cuda, theirs, [other for _, other in pairs])
        if len(pairs) <= len(hip_only):
            raise Irreconcilable(f"{hip.name} and {cuda.name} have too few fields in common")
        fields, refused, in_place = [], [], True
        for field, other in pairs:
            try:
                relation = self.relate(field.type, other.type)
            except Irreconcilable:
                if not rules.case(field.name):
                    raise
                refused.append(rules.case(field.name))
                continue
            if not relation.identical and not rules.case(field.name) and _overlapped(self.hip, field, paired):
                raise Irreconcilable(f"nothing says when {hip.name}.{field.name} counts")
            fields.append(Fields(field.name, other.name, relation, rules.case(field.name)))
            in_place &= relation.identical and field.offset == other.offset
        identical = in_place and hip.size == cuda.size and not (refused or hip_only or cuda_only)
        return Records(hip, cuda, tuple(fields), rules.selector, tuple(refused), hip_only, cuda_only, identical)


def _kind(scalar: CType) -> str:
    """Pointers count as integers, since one API often uses an integer where the other uses a pointer."""
    number = "u8" if isinstance(scalar, Pointer) else ctype.NUMBERS.get(ctype.base(scalar).name)
    if not number:
        return ctype.base(scalar).name
    return "real" if number.startswith("f") else "integer"


def _overlapped(scope: model.Description, field: model.Field, others: list[model.Field]) -> bool:
    end = field.offset + scope.sizeof(field.type)
    return any(
        other != field and other.offset < end and field.offset < other.offset + scope.sizeof(other.type)
        for other in others
    )


def _unpaired(scope: model.Description, parent: model.Field, paired: list[model.Field]) -> tuple[str, ...]:
    found: list[str] = []
    for field in _children(scope, parent):
        if field in paired or _RESERVED.fullmatch(field.name):
            continue
        if any(_within(each.name, field.name) for each in paired):
            found += _unpaired(scope, field, paired)
        elif not _overlapped(scope, field, paired):
            found.append(field.name)
    return tuple(found)
