"""The names of the capsules through which modules that were compiled against NVIDIA's `cuda.bindings` call it.

Cython names a capsule with the function's type as it spells it in C, and refuses one of any other name.
"""

from __future__ import annotations

import json
from pathlib import Path

from codegen.cuda.cuda_on_hip.surface import OLDER, functions_by_name
from codegen.description import catalogue, model
from codegen.description.ctype import CType, Pointer, base

_FILE = Path(__file__).with_name("capsules.toml")


def _before(text: str, declarator: str) -> str:
    return text + declarator if text.endswith("*") else f"{text} {declarator}"


def _spelled(type_: CType, scope: model.Description) -> str:
    if isinstance(type_, Pointer):
        return _before(_spelled(type_.to, scope), "*const" if type_.const else "*")
    named = base(type_)
    words = [named.name.replace("long long", "PY_LONG_LONG")]
    declaration = scope.types.get(named.name)
    if isinstance(declaration, model.Enum | model.Record) and declaration.tagged:
        words.insert(0, "enum" if isinstance(declaration, model.Enum) else "struct")
    if named.const:
        words.append("const")
    return " ".join(words)


def _signature(function: model.Function | model.Constructor, scope: model.Description) -> str:
    params = ", ".join(_spelled(param.type, scope) for param in function.params)
    return _before(_spelled(function.result, scope), f"({params or 'void'})")


def files(apis: dict[str, model.Description]) -> dict[str, str]:
    """By their paths within the package."""
    tables: dict[str, dict[str, str]] = catalogue.read_toml(_FILE)
    for library, scope in apis.items():
        functions = functions_by_name(scope).items()
        described = {name: _signature(each, scope) for name, each in functions if not name.endswith(OLDER)}
        tables[library] = described | tables[library]
    return {"bindings/_plans/capsules.json": json.dumps(tables, indent=0) + "\n"}
