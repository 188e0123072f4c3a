"""C types, and their spelling in descriptions.

The spelling reads left to right, so it needs no parentheses: `int[32] *` is a pointer to an array.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from codegen.errors import GenerationError


@dataclass(frozen=True)
class Named:
    """A built-in type, typedef, enum or record."""

    name: str
    const: bool = False

    def __str__(self) -> str:
        return f"const {self.name}" if self.const else self.name


@dataclass(frozen=True)
class Pointer:
    to: CType
    const: bool = False

    def __str__(self) -> str:
        inner = str(self.to)
        pointer = f"{inner}*" if inner.endswith("*") else f"{inner} *"
        return f"{pointer}const" if self.const else pointer


@dataclass(frozen=True)
class Array:
    of: CType
    length: int

    @property
    def const(self) -> bool:
        return self.of.const

    def __str__(self) -> str:
        element: CType = self
        dimensions = ""
        while isinstance(element, Array):
            dimensions += f"[{element.length}]"
            element = element.of
        return f"{element}{dimensions}"


CType = Named | Pointer | Array
VOID = Named("void")

# Each number type's class (signed, unsigned, float, bool) and size in bytes on 64-bit Linux.
NUMBERS = {
    "bool": "b1",
    "char": "i1",
    "signed char": "i1",
    "unsigned char": "u1",
    "short": "i2",
    "unsigned short": "u2",
    "int": "i4",
    "unsigned int": "u4",
    "long": "i8",
    "unsigned long": "u8",
    "long long": "i8",
    "unsigned long long": "u8",
    "float": "f4",
    "double": "f8",
    "size_t": "u8",
    "ptrdiff_t": "i8",
    "intptr_t": "i8",
    "uintptr_t": "u8",
    **{f"int{8 * size}_t": f"i{size}" for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}_t": f"u{size}" for size in (1, 2, 4, 8)},
}

_BASE = re.compile(r"(const )?([A-Za-z_][\w ]*?)(?=$| \*|\[)", re.ASCII)
_SUFFIX = re.compile(r" ?\*(const)?|((?:\[\d+\])+)")


@cache
def parse(spelling: str) -> CType:
    """Reads a type from the text that `str` gives for it."""
    match = _BASE.match(spelling)
    if not match:
        raise GenerationError(f"not a type: {spelling!r}")
    result: CType = Named(match[2], bool(match[1]))
    while match.end() < len(spelling):
        match = _SUFFIX.match(spelling, match.end())
        if not match:
            raise GenerationError(f"not a type: {spelling!r}")
        if match[2]:
            for length in reversed(re.findall(r"\d+", match[2])):
                result = Array(result, int(length))
        else:
            result = Pointer(result, bool(match[1]))
    return result


def base(ctype: CType) -> Named:
    """The named type under all pointers and arrays."""
    while not isinstance(ctype, Named):
        ctype = ctype.to if isinstance(ctype, Pointer) else ctype.of
    return ctype


def with_const(ctype: CType, const: bool) -> CType:
    if isinstance(ctype, Array):
        return Array(with_const(ctype.of, const), ctype.length)
    return Named(ctype.name, const) if isinstance(ctype, Named) else Pointer(ctype.to, const)
