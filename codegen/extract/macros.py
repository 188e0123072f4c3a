"""Turning macros into constants, aliases and initialisers. Their values are computed by libclang."""

from __future__ import annotations

import math
import re
from collections.abc import Container
from dataclasses import dataclass

from clang.cindex import Cursor, Token, TokenKind, TypeKind

from codegen.description import ctype, model
from codegen.extract.parser import Parser, evaluate
from codegen.extract.types import TypeReader, Unsupported

_BRACKETS = {"(": ")", "[": "]"}


def _word(token: Token) -> str:
    """A token that starts a continued line includes the backslash."""
    try:
        return re.sub(r"\\[ \t]*(\r\n?|\n)", "", token.spelling)
    except UnicodeDecodeError:  # a string in another encoding, whose value the compiler will give
        return '""'


@dataclass(frozen=True)
class Macro:
    name: str
    params: list[str] | None  # None unless function-like
    body: list[str]

    @classmethod
    def read(cls, cursor: Cursor) -> Macro:
        name, *tokens = (token for token in cursor.get_tokens() if token.kind != TokenKind.COMMENT)
        words = [_word(token) for token in tokens]
        if words[:1] == ["("] and tokens[0].extent.start.offset == name.extent.end.offset:
            end = words.index(")")
            return cls(cursor.spelling, words[1:end:2], words[end + 1 :])
        return cls(cursor.spelling, None, words)

    @property
    def target(self) -> str | None:
        """The name that this macro stands for, if that is all it does."""
        if not self.body or not self.body[0].isidentifier():
            return None
        call = "" if self.params is None else f"({','.join(self.params)})"
        return self.body[0] if "".join(self.body[1:]) == call else None

    @property
    def is_identity(self) -> bool:
        return len(self.body) == 1 and self.params == self.body

    def unwrapped(self, identities: Container[str]) -> Macro:
        """Simplifies `#define f WRAP(g)` to `#define f g`, where `WRAP` is one of `identities`."""
        wrapped = len(self.body) == 4 and self.body[0] in identities and self.body[1::2] == ["(", ")"]
        return Macro(self.name, self.params, self.body[2:3]) if wrapped else self

    @property
    def could_be_expression(self) -> bool:
        """Only these are evaluated, since a syntax error in one macro could spoil the results of those after it."""
        balanced = all(self.body.count(left) == self.body.count(right) for left, right in _BRACKETS.items())
        return self.params is None and bool(self.body) and balanced and not {"{", "}", ";"} & set(self.body)


def _address(expression: str) -> str:
    return f"(unsigned long long)({expression})"


def _constant(name: str, probes: dict[str, Cursor], reader: TypeReader) -> model.Constant:
    probe = probes.get(name)
    if probe is None:
        raise Unsupported("not an expression")
    type_, value = probe.type.get_canonical(), evaluate(probe)
    if isinstance(value, str):
        return model.Constant(name, ctype.parse("const char *"), value)
    if type_.kind in (TypeKind.POINTER, TypeKind.NULLPTR) and _address(name) in probes:
        value = evaluate(probes[_address(name)])
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        raise Unsupported("not a finite constant")
    described = ctype.Pointer(ctype.VOID) if type_.kind == TypeKind.NULLPTR else reader.read(type_, name)
    return model.Constant(name, ctype.with_const(described, False), value)


def read_macros(macros: list[Macro], parser: Parser, reader: TypeReader, names: Container[str]) -> None:
    """Adds a declaration for each macro. `names` holds the types, enum members and functions in scope."""
    targets = {macro.name: macro.target for macro in macros if macro.target}
    candidates = [macro.name for macro in macros if macro.could_be_expression]
    # clang's NULL is an integer.
    probes = parser.probe(candidates + [_address(name) for name in candidates], "#define __null nullptr")
    for macro in macros:
        target = macro.target
        for _ in targets:
            target = targets.get(target or "", target)
        try:
            if target and target != macro.name and target in names:
                reader.add(model.Alias(macro.name, target))
            elif macro.params is not None:
                raise Unsupported("function-like macro")
            elif not macro.body:
                raise Unsupported("macro with no value")
            else:
                reader.add(_constant(macro.name, probes, reader))
        except Unsupported as reason:
            reader.add(model.Skipped(macro.name, str(reason)))


def read_initializer(name: str, type_name: str, record: model.Record, parser: Parser) -> model.Initializer:
    expressions = {
        field.name: _address(f"initial.{field.name}")
        if isinstance(field.type, ctype.Pointer)
        else f"initial.{field.name}"
        for field in record.fields
    }
    probes = parser.probe(list(expressions.values()), f"constexpr {type_name} initial = {name};")
    values = {field: evaluate(probes[text]) if text in probes else None for field, text in expressions.items()}
    numbers = {field: value for field, value in values.items() if isinstance(value, int | float)}
    if len(numbers) != len(values):
        raise Unsupported("not a constant initialiser")
    return model.Initializer(name, ctype.Named(type_name), numbers)
