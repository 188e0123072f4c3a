"""Spelling declarations and values in C."""

from __future__ import annotations

from collections.abc import Callable

from codegen.description import ctype, model
from codegen.description.ctype import Array, CType, Pointer

PREFIX = "hipb_"  # keeps our declarations apart from the real headers' in one translation unit


def prefixed(prefix: str) -> Callable[[str], str]:
    return lambda name: name if name == "void" or name in ctype.NUMBERS else prefix + name


def declare(type_: CType, name: str = "", spell: Callable[[str], str] = str) -> str:
    """A declaration of `name`, or without one the type's own name. `spell` gives each named type's spelling."""
    if isinstance(type_, Array):
        return declare(type_.of, f"({name})[{type_.length}]" if name[:1] == "*" else f"{name}[{type_.length}]", spell)
    if isinstance(type_, Pointer):
        return declare(type_.to, f"*{'const ' * type_.const}{name}".rstrip(), spell)
    return f"{'const ' * type_.const}{spell(type_.name)} {name}".rstrip()


def parameters(params: tuple[model.Param, ...], spell: Callable[[str], str] = str, named: bool = True) -> str:
    """Unless `named`, they are a0, a1 and so on, which no macro can disturb."""
    return ", ".join(declare(p.type, p.name if named else f"a{i}", spell) for i, p in enumerate(params)) or "void"


def prototype(function: model.Function | model.Constructor, name: str = "") -> str:
    return declare(function.result, f"{name or function.name}({parameters(function.params)})")


def literal(value: int | float | str) -> str:
    if isinstance(value, str):
        plain = frozenset(b" !#$%&'()*+,-./:;<=>@[]^_{|}~")
        return (
            '"' + "".join(chr(b) if b in plain or bytes([b]).isalnum() else f"\\{b:03o}" for b in value.encode()) + '"'
        )
    if isinstance(value, float) or -(2**31) < value < 2**31:
        return repr(value)
    return f"{value}ULL" if value > 0 else f"({value + 1}LL - 1)"
