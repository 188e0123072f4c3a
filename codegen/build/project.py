"""A whole build: choose the descriptions, generate, compile."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from pathlib import Path

from codegen.build import bindings, compiler, source
from codegen.cpu import runtime, signatures
from codegen.cuda import cuda_on_hip, hip_on_cuda
from codegen.description import catalogue, generations, storage
from codegen.files import ROOT
from codegen.plan import foreign
from codegen.targets import Build, Target

_SHOWN = 20

# Each part writes its generated files and names what there is to compile.
PARTS: list[Callable[[Build], list[Target]]] = [
    bindings.targets,
    cuda_on_hip.targets,
]
# These see the committed descriptions whatever the headers are, and the C layer translates for them.
BACK_END_PARTS: list[Callable[[Build], list[Target]]] = [
    bindings.abi_headers,
    signatures.targets,
    runtime.targets,
    hip_on_cuda.targets,
]


def _back_ends(build: Build, libraries: list[catalogue.Library]) -> list[Target]:
    descriptions = {each.name: generations.of_back_ends(each, build.descriptions.get(each.name)) for each in libraries}
    committed = dataclasses.replace(
        build, libraries={each.name: each for each in libraries}, descriptions=descriptions, foreign=False
    )
    return [target for part in BACK_END_PARTS for target in part(committed)]


def _report_unannotated(build: Build, report: Callable[[str], None]) -> None:
    shipped = generations.shipped()
    names = [name for key, each in build.descriptions.items() for name in foreign.unannotated(each, shipped[key])]
    listing = build.scratch("unannotated.txt", "".join(f"{name}\n" for name in names))
    if names:
        shown = ", ".join(names[:_SHOWN]) + f" and the others in {listing}" * (len(names) > _SHOWN)
        report(f"Functions with no annotations, whose pointers all stay arguments ({len(names)}): {shown}")


def generate(build: Build, report: Callable[[str], None]) -> list[Target]:
    _report_unannotated(build, report)
    return [target for part in PARTS for target in part(build)]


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
    compiler.compile_all(build, generate(build, report) + _back_ends(build, wanted), report)
    compiler.remove_leftovers(build)
    return build
