"""A copy of the built packages whose hand-written native code runs under AddressSanitizer and UBSan."""

from __future__ import annotations

import dataclasses
import shutil

from codegen.build import compiler, project
from codegen.errors import GenerationError
from codegen.files import ROOT
from codegen.targets import Target

FOLDER = ROOT / "build" / "sanitized"
_PACKAGES = ("hip", "hip_python_as_cuda")
# The call path, the CUDA layer, and the CPU back end's runtime.
_TARGETS = ("hip._runtime.core", "hip_python_as_cuda._native", "hip/backends/cpu/libhip_cpu.so")
_SANITIZERS = "-fsanitize=address,undefined"
# Without optimisation the instrumented code compiles several times faster, and no access is optimised away.
_FLAGS = ["-O0", "-g1", _SANITIZERS, "-fno-sanitize-recover=all"]


def _instrumented(target: Target) -> Target:
    """It takes the C that the ordinary build has made of its Cython."""
    c_file = compiler.cython_output(target, project.IN_PLACE)
    return dataclasses.replace(
        target,
        sources=[c_file if source.suffix == ".pyx" else source for source in target.sources],
        flags=[*target.flags, *_FLAGS],
        link_flags=[*target.link_flags, _SANITIZERS],
    )


def build_sanitized() -> None:
    try:
        parts = project.generated(project.IN_PLACE)
    except FileNotFoundError:
        raise GenerationError("there is nothing to copy yet: run ./build.sh first") from None
    targets = [_instrumented(target) for part in parts for target in part.targets if target.name in _TARGETS]
    shutil.rmtree(FOLDER, ignore_errors=True)
    for package in _PACKAGES:
        shutil.copytree(ROOT / package, FOLDER / package)
    for target in targets:
        compiler.shared_object(target, FOLDER).unlink()
    compiler.compile_all(targets, FOLDER, project.IN_PLACE, ROOT / "build" / "sanitized-objects")
