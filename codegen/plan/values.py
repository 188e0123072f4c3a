"""Which Python values stand for each C type."""

from __future__ import annotations

import dataclasses
from functools import cached_property

from codegen.description import ctype, model
from codegen.description.ctype import Array, CType, Named, Pointer
from codegen.plan.annotations import Annotations, TypeNote
from codegen.plan.schema import Value


class Values:
    """The Python side of one library's types. A subclass can give them other conventions."""

    int_is_number = False  # as in `schema.Param`
    empty_result_is_null = False

    def __init__(self, scope: model.Description, notes: Annotations, package: str = "hip") -> None:
        self.scope, self.notes, self.package = scope, notes, package

    def module(self, type_name: str) -> str:
        return f"{self.package}.{self.scope.owners[type_name]}"

    @property
    def library_name(self) -> str:
        """The ROCm library that serves these functions."""
        return self.scope.library

    def table(self, handle: Value) -> str:
        """The table of the lifetimes registry that has the entries of this type of handle."""
        return handle.module.rpartition(".")[2] or self.library_name

    def note(self, type_name: str) -> TypeNote:
        return self.notes.types.get(type_name, TypeNote())

    @cached_property
    def _public_names(self) -> dict[str, str]:
        """`#define name name_v2` gives a record the name that programs know."""
        aliases = [alias for each in self.scope.closure for alias in each.all(model.Alias)]
        return {each.target: each.name for each in aliases if each.target.startswith(each.name)}

    def class_name(self, type_name: str) -> str:
        return self._public_names.get(type_name, type_name)

    def _class(self, kind: str, type_name: str, code: str = "") -> Value:
        return Value(kind, code, self.module(type_name), self.class_name(type_name))

    def is_handle_typedef(self, typedef: model.Typedef) -> bool:
        note = self.note(typedef.name)
        void = isinstance(typedef.type, Pointer) and ctype.with_const(typedef.type.to, False) == ctype.VOID
        return void and not note.memory and not note.same_as

    def is_opaque(self, record: model.Record) -> bool:
        return record.opaque or self.note(record.name).opaque

    def is_complex(self, record: model.Record) -> bool:
        parts = [(field.name, self.scope.resolve(field.type)) for field in record.fields]
        return any(parts == [("x", Named(each)), ("y", Named(each))] for each in ("float", "double"))

    def _on_host(self, type_: CType, item: Value | None) -> bool:
        """Numbers and addresses may be in device memory. Any other type has a meaning only on the host."""
        record = self.scope.declaration(type_)
        if isinstance(record, model.Record):
            return not (self.is_complex(record) or self.note(record.name).data or self.note(record.name).number)
        return item is not None and item.kind in ("enum", "handle", "string", "callback")

    def _pointer(self, target: CType) -> Value:
        resolved, found = self.scope.resolve(target), self.scope.declaration(target)
        if isinstance(found, model.Record) and self.is_opaque(found):
            return self._class("handle", found.name)
        if target == Named("char", const=True):
            return Value("string")
        item = None if ctype.with_const(resolved, False) == ctype.VOID else self.of(target)
        return Value("pointer", item=item, host=self._on_host(target, item))

    def of(self, type_: CType) -> Value:
        if isinstance(type_, Pointer):
            return self._pointer(type_.to)
        if isinstance(type_, Array):
            if ctype.with_const(type_.of, False) in (Named("char"), Named("unsigned char")):
                return Value("chars", length=type_.length)
            return Value("array", item=self.of(type_.of), length=type_.length)
        note, found = self.note(type_.name), self.scope.types.get(type_.name)
        if note.number or type_.name in ctype.NUMBERS:
            return Value("number", note.number or ctype.NUMBERS[type_.name])
        if note.same_as in self.scope.types:
            return self.of(Named(note.same_as))
        if isinstance(found, model.Typedef):
            return self._class("handle", found.name) if self.is_handle_typedef(found) else self.of(found.type)
        if isinstance(found, model.Enum):
            return dataclasses.replace(self._class("enum", found.name, ctype.NUMBERS[found.number]), closed=note.closed)
        return self._class("callback" if isinstance(found, model.Callback) else "struct", type_.name)
