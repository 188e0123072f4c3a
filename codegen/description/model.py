"""A library's description: frozen C declarations, with values and layouts but none of the headers' prose."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from codegen.description import ctype
from codegen.description.ctype import Array, CType, Named, Pointer


@dataclass(frozen=True)
class Enum:
    name: str
    members: dict[str, int]
    number: str = "unsigned int"
    tagged: bool = False  # `name` follows the keyword in C, rather than being a typedef


@dataclass(frozen=True)
class Field:
    name: str  # empty for an anonymous member, whose own fields are reached through the parent
    type: CType
    offset: int  # in bytes; for a bit-field, in bits
    bits: int = 0


@dataclass(frozen=True)
class Record:
    name: str
    keyword: str = "struct"
    tagged: bool = False
    unnamed: bool = False  # declared inside another record; the extractor made up `name`
    size: int = 0
    align: int = 0
    fields: tuple[Field, ...] = ()

    @property
    def opaque(self) -> bool:
        return not self.size


@dataclass(frozen=True)
class Typedef:
    name: str
    type: CType


@dataclass(frozen=True)
class Param:
    name: str
    type: CType
    default: int | float | None = None


@dataclass(frozen=True)
class Callback:
    """A typedef of a function pointer."""

    name: str
    result: CType
    params: tuple[Param, ...] = ()
    unnamed: bool = False  # written out where it is used; the extractor made up `name`


@dataclass(frozen=True)
class Function:
    name: str
    result: CType
    params: tuple[Param, ...] = ()
    renamed: str = ""  # the exported symbol, where a macro hides it behind `name`
    deprecated: bool = False

    @property
    def symbol(self) -> str:
        return self.renamed or self.name


@dataclass(frozen=True)
class Constructor:
    """An inline `make_*` helper, whose parameters are its result's fields in order."""

    name: str
    result: CType
    params: tuple[Param, ...] = ()


@dataclass(frozen=True)
class Constant:
    name: str
    type: CType
    value: int | float | str


@dataclass(frozen=True)
class Initializer:
    """A macro that expands to a record's initialiser."""

    name: str
    type: CType
    values: dict[str, int | float]


@dataclass(frozen=True)
class Alias:
    """A macro that is another name for a type, an enum member or a function."""

    name: str
    target: str


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str


TypeDeclaration = Enum | Record | Typedef | Callback
Declaration = TypeDeclaration | Function | Constructor | Constant | Initializer | Alias | Skipped
D = TypeVar("D")


@dataclass(frozen=True)
class Description:
    """Declarations, ordered so that they compile as C once the records have been forward-declared."""

    library: str
    version: str
    declarations: tuple[Declaration, ...]
    dependencies: tuple[Description, ...] = ()

    def all(self, kind: type[D]) -> list[D]:
        return [each for each in self.declarations if isinstance(each, kind)]

    @cached_property
    def functions(self) -> dict[str, Function]:
        return {each.name: each for each in self.all(Function)}

    @cached_property
    def closure(self) -> tuple[Description, ...]:
        """All direct and indirect dependencies in topological order, followed by this description."""
        below = {each.library: each for dependency in self.dependencies for each in dependency.closure}
        return (*below.values(), self)

    @cached_property
    def types(self) -> dict[str, TypeDeclaration]:
        """Every type in scope, the dependencies' included."""
        return {d.name: d for each in self.closure for d in each.declarations if isinstance(d, TypeDeclaration)}

    @cached_property
    def members(self) -> dict[str, Enum]:
        """The enum of every member in scope."""
        return {name: each for each in self.types.values() if isinstance(each, Enum) for name in each.members}

    @cached_property
    def owners(self) -> dict[str, str]:
        """The library that declares each type in scope."""
        return {
            d.name: each.library for each in self.closure for d in each.declarations if isinstance(d, TypeDeclaration)
        }

    def resolve(self, type_: CType) -> CType:
        """`type_` with its outermost typedefs expanded."""
        while isinstance(type_, Named) and isinstance(found := self.types.get(type_.name), Typedef):
            type_ = ctype.with_const(found.type, type_.const or found.type.const)
        return type_

    def canonical(self, type_: CType) -> CType:
        """`type_` with no typedef left at any depth."""
        type_ = self.resolve(type_)
        if isinstance(type_, Pointer):
            return Pointer(self.canonical(type_.to), type_.const)
        return Array(self.canonical(type_.of), type_.length) if isinstance(type_, Array) else type_

    def declaration(self, type_: CType) -> TypeDeclaration | None:
        """The enum, record or callback that `type_` names, if any."""
        resolved = self.resolve(type_)
        return self.types.get(resolved.name) if isinstance(resolved, Named) else None

    def sizeof(self, type_: CType) -> int:
        """The size in bytes; 0 for `void` and opaque records."""
        resolved, found = self.resolve(type_), self.declaration(type_)
        if isinstance(resolved, Array):
            return resolved.length * self.sizeof(resolved.of)
        if isinstance(resolved, Pointer) or isinstance(found, Callback):
            return 8
        if isinstance(found, Record):
            return found.size
        number = ctype.NUMBERS.get(found.number if isinstance(found, Enum) else resolved.name)
        return int(number[1]) if number else 0

    def alignof(self, type_: CType) -> int:
        resolved, found = self.resolve(type_), self.declaration(type_)
        if isinstance(resolved, Array):
            return self.alignof(resolved.of)
        return found.align if isinstance(found, Record) else self.sizeof(resolved)

    def flat_fields(self, record: Record, offset: int = 0) -> Iterator[Field]:
        """The fields as C code names them, with the fields of anonymous members flattened into their parent."""
        for field in record.fields:
            inner = self.declaration(field.type)
            if not field.name and isinstance(inner, Record):
                yield from self.flat_fields(inner, offset + field.offset)
            elif field.name:
                yield Field(field.name, field.type, field.offset + offset * (8 if field.bits else 1), field.bits)
