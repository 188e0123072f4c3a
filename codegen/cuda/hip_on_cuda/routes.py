"""Reading `routes.toml`. That file explains its keys."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from codegen.description import catalogue


@dataclass(frozen=True)
class Route:
    functions: str = ".*"
    to: str = ""
    given: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    requires: str = ""
    before: str = ""
    body: str = ""
    workspace: bool = False

    def expanded(self, template: str, function: str) -> str:
        """`template`, with its backreferences filled in from the pattern's match of `function`."""
        return re.sub(f"^(?:{self.functions})$", template, function)


@dataclass(frozen=True)
class Rules:
    libraries: list[str]
    unknown: str = ""
    invalid: str = ""
    unsupported: list[str] = field(default_factory=list)
    queueing: list[str] = field(default_factory=list)
    conversions: list[list[str]] = field(default_factory=list)
    pointers: dict[str, list[str]] = field(default_factory=dict)
    routes: list[Route] = field(default_factory=list)

    def route(self, function: str) -> Route:
        return next((each for each in self.routes if re.fullmatch(each.functions, function)), Route())

    def forbids(self, function: str) -> bool:
        return any(re.fullmatch(pattern, function) for pattern in self.unsupported)

    def queues(self, function: str) -> bool:
        return any(re.fullmatch(pattern, function) for pattern in self.queueing)

    def pointer_use(self, function: str, parameter: str) -> str | None:
        names = (f"{function}.{parameter}", parameter)
        return next((use for name in names for use, listed in self.pointers.items() if name in listed), None)


def load() -> dict[str, Rules]:
    tables = catalogue.read_toml(Path(__file__).with_name("routes.toml"))
    return {
        name: Rules(**{**table, "routes": [Route(**route) for route in table.get("routes", [])]})
        for name, table in tables.items()
    }
