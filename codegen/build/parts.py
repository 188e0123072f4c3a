"""Generating the sources. Ninja runs this module once for each part, and only when one of its inputs has changed."""

from __future__ import annotations

import dataclasses
import pickle
import sys
from collections.abc import Callable
from pathlib import Path

from codegen.build import bindings, source
from codegen.build.request import Generated, Request
from codegen.cpu import entries, runtime, signatures
from codegen.cuda import cuda_on_hip, hip_on_cuda
from codegen.description import catalogue, generations, storage
from codegen.errors import GenerationError
from codegen.plan import foreign
from codegen.targets import Build, Target

_NAMES_SHOWN = 20

# Each writes its generated files and returns what there is to compile.
_BACK_END_GENERATORS: list[Callable[[Build], list[Target]]] = [
    bindings.abi_headers,
    signatures.targets,
    entries.targets,
    runtime.targets,
    hip_on_cuda.targets,
]


def _report_unannotated(build: Build, report: Callable[[str], None]) -> None:
    shipped = generations.shipped()
    names = [name for key, each in build.descriptions.items() for name in foreign.unannotated(each, shipped[key])]
    listing = build.scratch("unannotated.txt", "".join(f"{name}\n" for name in names))
    if not names:
        return
    shown = ", ".join(names[:_NAMES_SHOWN])
    if len(names) > _NAMES_SHOWN:
        shown += f" and the others in {listing}"
    report(f"Functions with no annotations, whose pointers all stay arguments ({len(names)}): {shown}")


def generate_bindings(build: Build, report: Callable[[str], None], with_cuda_layer: bool = True) -> list[Target]:
    _report_unannotated(build, report)
    targets = bindings.targets(build)
    if with_cuda_layer:
        targets += cuda_on_hip.targets(build)
    return targets


def generate_back_ends(build: Build, libraries: list[catalogue.Library]) -> list[Target]:
    """The back ends have the committed descriptions' ABI whatever the headers are; the C layer translates for them."""
    descriptions = {each.name: generations.of_back_ends(each, build.descriptions.get(each.name)) for each in libraries}
    committed = dataclasses.replace(
        build, libraries={each.name: each for each in libraries}, descriptions=descriptions, foreign=False
    )
    return [target for generator in _BACK_END_GENERATORS for target in generator(committed)]


def _generate(request: Request, part: str) -> Generated:
    chosen = source.choose(request.libraries, request.rocm, request.work / "api", lambda _: None)
    descriptions = {name: chosen.store[name] for name in chosen.libraries}
    build = Build(chosen.libraries, descriptions, request.output, request.work)
    build.foreign = chosen.store.folder != storage.SHIPPED
    build.documentation = chosen.documentation
    if part == "bindings":
        targets = generate_bindings(build, print, request.with_cuda_layer)
    else:
        targets = generate_back_ends(build, request.libraries)
    return Generated(targets, build.installed)


if __name__ == "__main__":
    request_file, result_file = map(Path, sys.argv[1:])
    try:
        result = _generate(pickle.loads(request_file.read_bytes()), result_file.stem)
    except GenerationError as error:
        sys.exit(f"error: {error}")
    result_file.write_bytes(pickle.dumps(result))
