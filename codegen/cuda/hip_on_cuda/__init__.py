"""The NVIDIA back end's part of a build: one shared library with ROCm's C ABI, which calls CUDA's."""

from __future__ import annotations

import re
from pathlib import Path

from codegen import cuda
from codegen.cuda.hip_on_cuda import linkage, routes
from codegen.cuda.hip_on_cuda.calls import CUDA_PREFIX
from codegen.cuda.hip_on_cuda.translation import Translation
from codegen.description import catalogue, model
from codegen.description.catalogue import Library
from codegen.description.storage import Store
from codegen.emit.c_text import literal
from codegen.files import ROOT
from codegen.targets import Build, Target

_PACKAGE = "hip/backends/nvidia"
_NATIVE = ROOT / _PACKAGE / "native"
_DEFINITION = re.compile(r"^\w[\w *]*?\b(\w+)\(", re.M)
_CUDA_CALL = re.compile(rf"\b{CUDA_PREFIX}(\w+)")


def _hand_written(library: str) -> list[Path]:
    """A library's C++ sources: one file named after it, or a folder of files."""
    return sorted([*_NATIVE.glob(f"{library}.cpp"), *_NATIVE.glob(f"{library}/*.cpp")])


def translate(library: Library, description: model.Description, store: Store) -> Translation:
    by_hand = {name for path in _hand_written(library.name) for name in _DEFINITION.findall(path.read_text())}
    return Translation(library, description, store, routes.load()[library.name], by_hand)


def _kernel_headers() -> str:
    folder = _NATIVE / "hiprtc" / "kernel_headers"
    files = sorted(folder.rglob("*.h"))
    return "".join(f"{{{literal(str(path.relative_to(folder)))}, {literal(path.read_text())}}},\n" for path in files)


def targets(build: Build) -> list[Target]:
    store, cuda_libraries = Store(cuda.DESCRIPTIONS), catalogue.load(cuda.CATALOGUE)
    statuses = {name: library.status for name, library in cuda_libraries.items()}
    sources = [_NATIVE / "binding.cpp"]
    for name in (name for name in routes.load() if name in build.libraries):
        translation = translate(build.libraries[name], build.descriptions[name], store)
        build.scratch(f"include/nvidia/{name}.h", translation.header(statuses))
        sources += _hand_written(name)
        if definitions := translation.definitions():
            support = f"{_PACKAGE}/native/{name}.h"
            include = support if (ROOT / support).is_file() else f"nvidia/{name}.h"
            sources.append(build.scratch(f"nvidia/{name}.cpp", "\n".join([f'#include "{include}"', *definitions, ""])))
    code = [*sources, *_NATIVE.rglob("*.h")]
    used = {name for path in code for name in _CUDA_CALL.findall(path.read_text())}
    for name in cuda_libraries:
        build.scratch(f"include/nvidia/cuda/{name}.h", linkage.header(store[name], used))
    sources.append(build.scratch("nvidia/slots.cpp", linkage.slots((store[name] for name in cuda_libraries), used)))
    build.scratch("include/nvidia/kernel_headers.inc", _kernel_headers())
    flags = ["-Os", "-fno-strict-aliasing"]
    return [Target(f"{_PACKAGE}/libhip_nvidia.so", sources, flags, ["-Wl,-Bsymbolic", "-ldl", "-pthread"])]
