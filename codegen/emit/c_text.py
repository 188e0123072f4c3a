"""Spelling declarations and values in C."""

from __future__ import annotations

import string
from collections.abc import Callable

from codegen.description import ctype, model
from codegen.description.ctype import Array, CType, Pointer

PREFIX = "hipb_"  # keeps our declarations apart from the real headers' in one translation unit
_UNESCAPED = frozenset(f"{string.ascii_letters}{string.digits} !#$%&'()*+,-./:;<=>@[]^_{{|}}~".encode())


def prefixed(prefix: str) -> Callable[[str], str]:
    return lambda name: name if name == "void" or name in ctype.NUMBERS else prefix + name


def declare(type_: CType, name: str = "", spell: Callable[[str], str] = str) -> str:
    """A C declaration of `name`, or only the type if `name` is empty. `spell` maps each type's name."""
    if isinstance(type_, Array):
        inner = f"({name})" if name.startswith("*") else name
        return declare(type_.of, f"{inner}[{type_.length}]", spell)
    const = "const " if type_.const else ""
    if isinstance(type_, Pointer):
        return declare(type_.to, f"*{const}{name}".rstrip(), spell)
    return f"{const}{spell(type_.name)} {name}".rstrip()


def parameters(params: tuple[model.Param, ...], spell: Callable[[str], str] = str, named: bool = True) -> str:
    """A C parameter list. Unless `named`, the names are a0, a1 and so on, which cannot collide with a macro."""
    return ", ".join(declare(p.type, p.name if named else f"a{i}", spell) for i, p in enumerate(params)) or "void"


def prototype(function: model.Function | model.Constructor, name: str = "") -> str:
    return declare(function.result, f"{name or function.name}({parameters(function.params)})")


def literal(value: int | float | str) -> str:
    if isinstance(value, str):
        text = "".join(chr(byte) if byte in _UNESCAPED else f"\\{byte:03o}" for byte in value.encode())
        return f'"{text}"'
    if isinstance(value, float) or -(2**31) < value < 2**31:
        return repr(value)
    return f"{value}ULL" if value > 0 else f"({value + 1}LL - 1)"
