"""A whole build: choose the descriptions, generate, compile."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from codegen import catalogue
from codegen.build import bindings, compiler
from codegen.build.layout import Build, Target
from codegen.files import ROOT
from codegen.storage import Store

# Each part writes its generated files and names what there is to compile.
PARTS: list[Callable[[Build], list[Target]]] = [
    bindings.targets,
]


def build_project(
    output: Path = ROOT,
    work: Path = ROOT / "build" / "in-place",
    libraries: list[str] | None = None,
    flags: list[str] | None = None,
    report: Callable[[str], None] = print,
) -> Build:
    store = Store()
    chosen = {each.name: each for each in catalogue.select(catalogue.load(), libraries)}
    report(f"Generating from the committed descriptions (HIP {store['hip'].version}): {', '.join(chosen)}")
    build = Build(chosen, {name: store[name] for name in chosen}, output.resolve(), work.resolve(), flags or [])
    compiler.compile_all(build, [target for part in PARTS for target in part(build)], report)
    compiler.remove_leftovers(build)
    return build
