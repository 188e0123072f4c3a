"""What the generator knows of each library before it reads a header."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from codegen.errors import GenerationError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROCM = Path(__file__).parents[1] / "libraries.toml"


@dataclass(frozen=True)
class Library:
    """One table of `libraries.toml`, which explains the keys."""

    name: str
    headers: list[str]
    owns: list[str]
    optional_headers: list[str] = field(default_factory=list)
    borrows: list[str] = field(default_factory=list)
    depends: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    version: list[str] = field(default_factory=list)
    initializers: dict[str, str] = field(default_factory=dict)
    mangled: list[str] = field(default_factory=list)
    single_values: list[str] = field(default_factory=list)
    keep_shipped: bool = False
    sonames: list[str] = field(default_factory=list)
    older_sonames: dict[str, str] = field(default_factory=dict)
    other_sonames: list[str] = field(default_factory=list)
    version_call: str = ""
    status: str = ""
    always_status: bool = False
    not_supported: str = ""
    error_string: str = ""
    amd_name: str = ""
    amd_keywords: dict[str, dict[str, str]] = field(default_factory=dict)
    sets_errno: list[str] = field(default_factory=list)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise GenerationError(f"{path}: {error}") from None


def load(path: Path = ROCM) -> dict[str, Library]:
    """The libraries by name, each after those that it depends on."""
    tables = read_toml(path)
    common = tables.pop("common", {})
    return {name: Library(name, **{**common, **table}) for name, table in tables.items()}


def select(libraries: dict[str, Library], names: list[str] | None) -> list[Library]:
    """The named libraries (all, for None) with their dependencies, in the catalogue's order."""
    wanted = set(libraries if names is None else names)
    if unknown := sorted(wanted - set(libraries)):
        raise GenerationError(f"no library is called {', '.join(map(repr, unknown))}; there are {', '.join(libraries)}")
    for library in reversed(libraries.values()):
        if library.name in wanted:
            wanted.update(library.depends)
    return [library for library in libraries.values() if library.name in wanted]
