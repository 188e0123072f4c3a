"""The bindings' own part of a build."""

from __future__ import annotations

from codegen.description import catalogue, generations
from codegen.emit import c_header, c_layer, plan_file, python_layer, rocm_names, stubs, version
from codegen.emit.c_text import PREFIX
from codegen.emit.docstrings import Docstrings
from codegen.files import ROOT
from codegen.plan import foreign, summaries
from codegen.plan.library import plan_library
from codegen.targets import Build, Target

CALL_PATH = Target("hip._runtime.core", [ROOT / "hip" / "_runtime" / "core.pyx"], ["-O3", "-fno-plt"])
DYNAMIC_LINKER = Target("hip._loader.dynamic", [ROOT / "hip" / "_loader" / "dynamic.pyx"], ["-O1"], ["-ldl"])
# DT_RPATH, unlike the newer DT_RUNPATH, is searched before LD_LIBRARY_PATH.
OPEN_BESIDE = Target(
    "hip/_loader/libopen_beside.so",
    [ROOT / "hip" / "_loader" / "native" / "open_beside.c"],
    link_flags=["-ldl", "-Wl,--disable-new-dtags,-rpath,$ORIGIN"],
)


def _python_layer(build: Build, name: str) -> Target:
    library, scope = build.libraries[name], build.descriptions[name]
    if build.foreign:
        committed = generations.shipped()[name]
        unannotated = foreign.unannotated(scope, committed)
        plan = plan_library(library, foreign.fitted(scope, committed), strict=False, unannotated=unannotated)
    else:
        plan = plan_library(library, scope)
    docs = Docstrings(plan, summaries.of_library(scope, strict=not build.foreign), build.documentation.get(name))
    entries = plan_file.own_entries(plan, docs)
    build.install(f"hip/_plans/{name}.jsonl", plan_file.text(plan, entries))
    public = [each for each in entries if each[0] != "_"]
    build.install(f"hip/{name}.pyi", stubs.StubWriter(docs).text(public))
    rocm_package = "aliases/rocm" if build.output == ROOT else "rocm"
    for file, text in rocm_names.files(docs, public).items():
        build.install(f"{rocm_package}/bindings/{file}", text)
    build.install(f"hip/c{name}.pyi", stubs.C_LAYER)
    build.install(f"hip/{name}.pxd", python_layer.pxd(plan))
    source = build.install(f"hip/{name}.pyx", python_layer.pyx(plan, docs.module()))
    # GCC would note, for each wide vector type, that its ABI changed in version 4.6.
    return Target(f"hip.{name}", [source], ["-O1", "-Wno-psabi"] if name == "hip" else ["-O1"])


def abi_headers(build: Build) -> list[Target]:
    for name, description in build.descriptions.items():
        build.scratch(f"include/hip_abi/{name}.h", c_header.abi_header(description))
        build.scratch(f"include/hip_abi/prefixed/{name}.h", c_header.abi_header(description, PREFIX))
    return []


def targets(build: Build) -> list[Target]:
    found = [CALL_PATH, DYNAMIC_LINKER, OPEN_BESIDE]
    rocm = generations.name_of(build.descriptions["hip"])
    for name, library in build.libraries.items():
        description = build.descriptions[name]
        build.install(f"hip/c{name}.pxd", c_layer.pxd(description, library))
        source = build.install(f"hip/c{name}.pyx", c_layer.pyx(description, library, rocm))
        found.append(Target(f"hip.c{name}", [source], ["-O1"]))
        found.append(_python_layer(build, name))
    build.install("hip/_version.py", version.text(build.descriptions, catalogue.load()))
    return found
