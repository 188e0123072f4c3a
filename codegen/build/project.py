"""A whole build: choose the descriptions, generate, compile."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from codegen import catalogue, storage
from codegen.backends import nvidia
from codegen.backends.cpu import runtime, signatures
from codegen.build import bindings, compiler, source
from codegen.build.layout import Build, Target
from codegen.files import ROOT

# Each part writes its generated files and names what there is to compile.
PARTS: list[Callable[[Build], list[Target]]] = [
    bindings.targets,
    signatures.targets,
    runtime.targets,
    nvidia.targets,
]


def build_project(
    output: Path = ROOT,
    work: Path = ROOT / "build" / "in-place",
    libraries: list[str] | None = None,
    flags: list[str] | None = None,
    report: Callable[[str], None] = print,
    rocm: str | Path | None = None,
) -> Build:
    """`rocm` is the folder whose headers to build from, or "none"; by default, an installed ROCm's are used."""
    wanted = catalogue.select(catalogue.load(), None if libraries is None else ["hip", *libraries])
    chosen = source.choose(wanted, rocm, work.resolve() / "api", report)
    descriptions = {name: chosen.store[name] for name in chosen.libraries}
    build = Build(chosen.libraries, descriptions, output.resolve(), work.resolve(), flags or [])
    build.foreign, build.documentation = chosen.store.folder != storage.SHIPPED, chosen.documentation
    compiler.compile_all(build, [target for part in PARTS for target in part(build)], report)
    compiler.remove_leftovers(build)
    return build
