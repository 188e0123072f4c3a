"""A library's types and constants in C, with assertions of their layout. Cython cannot define bit-fields itself."""

from __future__ import annotations

from collections.abc import Iterator

from codegen.description import ctype, model
from codegen.description.ctype import CType
from codegen.emit.c_text import declare, literal, parameters, prefixed

_INCLUDES = ["assert.h", "stdbool.h", "stddef.h", "stdint.h", "string.h"]
_SYSTEM_RECORDS = {"timespec"}  # Several libraries take these from the C library, and one module may cimport them all.


class _Writer:
    def __init__(self, description: model.Description, prefix: str) -> None:
        self.scope, self.prefix, self.spell = description, prefix, prefixed(prefix)

    def declare(self, type_: CType, name: str = "") -> str:
        return declare(type_, name, self.spell)

    def forward(self, record: model.Record) -> str:
        # An opaque record keeps its real tag, so its handles pass to and from code that uses the real headers.
        tag = record.name if record.opaque else self.spell(record.name)
        return f"typedef {record.keyword} {tag} {self.spell(record.name)};"

    def enum(self, enum: model.Enum) -> Iterator[str]:
        name = self.spell(enum.name)
        members = ", ".join(f"{self.prefix}{member} = {literal(value)}" for member, value in enum.members.items())
        if members and ctype.NUMBERS[enum.number][1] == "4":
            yield f"typedef enum {name} {{ {members} }} {name};"
        elif members:
            yield f"typedef {enum.number} {name}; enum {{ {members} }};"
        else:
            yield f"typedef {enum.number} {name};"

    def members(self, record: model.Record) -> Iterator[str]:
        for field in record.fields:
            inner = self.scope.declaration(field.type)
            if not field.name and isinstance(inner, model.Record):
                yield f"{inner.keyword} {{ {' '.join(self.members(inner))} }};"
            elif field.bits or not field.name:
                yield f"{self.declare(field.type, field.name)} : {field.bits};"
            else:
                yield f"{self.declare(field.type, field.name)};"

    def record(self, record: model.Record) -> Iterator[str]:
        name = self.spell(record.name)
        is_packed = any(self.scope.alignof(field.type) > record.align for field in record.fields)
        packed = "packed, " if is_packed else ""
        yield f"{record.keyword} __attribute__(({packed}aligned({record.align}))) {name} {{"
        yield from (f"    {line}" for line in list(self.members(record)) or [f"char unused[{record.size}];"])
        yield "};"
        facts = [f"sizeof({name}) == {record.size}"]
        facts += [f"offsetof({name}, {f.name}) == {f.offset}" for f in self.scope.flat_fields(record) if not f.bits]
        yield f'static_assert({" && ".join(facts)}, "the layout of {record.name}");'

    def filled(self, type_: CType, head: str, values: dict[str, str]) -> str:
        """An inline function that returns a record with `values` in its fields."""
        body = "".join(f" made.{field} = {value};" for field, value in values.items())
        start = f"{self.declare(type_, 'made')}; memset(&made, 0, sizeof made);"
        return f"static inline {self.declare(type_, head)} {{ {start}{body} return made; }}"

    def fields(self, type_: CType) -> dict[str, CType]:
        record = self.scope.declaration(type_)
        assert isinstance(record, model.Record)
        return {field.name: field.type for field in record.fields}

    def declaration(self, each: model.Declaration) -> Iterator[str]:
        name = self.prefix + each.name
        if isinstance(each, model.Enum):
            yield from self.enum(each)
        elif isinstance(each, model.Record) and each.name in _SYSTEM_RECORDS:
            yield from [f"#ifndef {name}_DEFINED", f"#define {name}_DEFINED", *self.record(each), "#endif"]
        elif isinstance(each, model.Record) and not each.opaque:
            yield from self.record(each)
        elif isinstance(each, model.Typedef):
            yield f"typedef {self.declare(each.type, name)};"
        elif isinstance(each, model.Callback):
            yield f"typedef {self.declare(each.result, f'(*{name})({parameters(each.params, self.spell, False)})')};"
        elif isinstance(each, model.Constant):
            yield f"#define {name} (({self.declare(each.type)}){literal(each.value)})"
        elif isinstance(each, model.Alias) and each.target not in self.scope.functions:
            yield f"#define {name} {self.prefix}{each.target}"
        elif isinstance(each, model.Constructor):
            values = {field: f"a{i}" for i, field in enumerate(self.fields(each.result))}
            yield self.filled(each.result, f"{name}({parameters(each.params, self.spell, False)})", values)
        elif isinstance(each, model.Initializer):
            types = self.fields(each.type)
            values = {field: f"({self.declare(types[field])}){literal(value)}" for field, value in each.values.items()}
            yield self.filled(each.type, f"{name}_make(void)", values)
            yield f"#define {name} {name}_make()"


def types(description: model.Description, prefix: str = "") -> list[str]:
    """C declarations, which must follow those of the dependencies. Every declared name starts with `prefix`."""
    writer = _Writer(description, prefix)
    lines = [f"#include <{header}>" for header in _INCLUDES]
    lines += [writer.forward(record) for record in description.all(model.Record)]
    return lines + [line for each in description.declarations for line in writer.declaration(each)]


def abi_header(description: model.Description, prefix: str = "") -> str:
    """What a back end implements: the types, and each function under its exported symbol, which gets no prefix.

    It includes its dependencies' headers, `<library>.h`, from its own folder.
    """
    spell = prefixed(prefix)
    lines = [f"/* The C ABI of {description.library} {description.version}. Generated: do not edit. */", "#pragma once"]
    lines += [f'#include "{each.library}.h"' for each in description.dependencies]
    lines += types(description, prefix)
    lines += ["#ifndef HIP_ABI_TYPES_ONLY", "#ifdef __cplusplus", 'extern "C" {', "#endif"]
    lines += ["#pragma GCC visibility push(default)"]
    lines += [
        declare(each.result, f"{each.symbol}({parameters(each.params, spell)})", spell) + ";"
        for each in description.functions.values()
    ]
    lines += ["#pragma GCC visibility pop", "#ifdef __cplusplus", "}", "#endif", "#endif"]
    return "\n".join(lines) + "\n"
