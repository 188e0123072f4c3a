"""What one build is made of, and where its files go."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from codegen.description import model
from codegen.description.catalogue import Library
from codegen.files import write_if_changed


@dataclass(frozen=True)
class Target:
    """One shared object, from `.pyx`, `.c` and `.cpp` files."""

    name: str  # an extension's dotted name, or a plain library's path from the package root, ending in `.so`
    sources: list[Path]
    flags: list[str] = field(default_factory=lambda: ["-O2"])
    link_flags: list[str] = field(default_factory=list)

    @property
    def is_extension(self) -> bool:
        return not self.name.endswith(".so")


@dataclass
class Build:
    libraries: dict[str, Library]  # those being built
    descriptions: dict[str, model.Description]
    output: Path  # the folder that holds the package `hip`: the checkout, or a wheel's staging area
    work: Path  # for what is not installed
    installed: set[Path] = field(default_factory=set)
    foreign: bool = False  # the descriptions come from local headers, so they may lack any name
    documentation: dict[str, dict[str, str]] = field(default_factory=dict)  # from headers, by library and function

    def install(self, relative: str, text: str) -> Path:
        """Writes a generated file of the installed packages."""
        self.installed.add(self.output / relative)
        return write_if_changed(self.output / relative, text)

    def scratch(self, relative: str, text: str) -> Path:
        """Writes a generated file that only the build needs. `include/` is on every compiler's search path."""
        return write_if_changed(self.work / relative, text)
