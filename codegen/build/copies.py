"""Copies of the built packages for the tests: one under the sanitizers, and one for a free-threaded Python.

A copy compiles only what must differ, from the C that the ordinary build has already made of its Cython.
"""

from __future__ import annotations

import dataclasses
import shutil
from pathlib import Path

from codegen.build import compiler, project
from codegen.build.interpreter import Interpreter
from codegen.errors import GenerationError
from codegen.files import ROOT
from codegen.targets import Target

_PACKAGES = ("hip", "hip_python_as_cuda")
_CALL_PATH = "hip._runtime.core"
# The call path, the CUDA layer, and the CPU back end's runtime.
_SANITIZED = (_CALL_PATH, "hip_python_as_cuda._native", "hip/backends/cpu/libhip_cpu.so")
_SANITIZERS = "-fsanitize=address,undefined"
# Without optimisation the instrumented code compiles several times faster, and no access is optimised away.
_SANITIZER_FLAGS = ["-O0", "-g1", _SANITIZERS, "-fno-sanitize-recover=all"]


def _built_targets() -> list[Target]:
    try:
        return [target for part in project.generated(project.IN_PLACE) for target in part.targets]
    except FileNotFoundError:
        raise GenerationError("there is nothing to copy yet: run ./build.sh first") from None


def _from_c(target: Target, flags: list[str], link_flags: list[str]) -> Target:
    c_file = compiler.cython_output(target, project.IN_PLACE)
    return dataclasses.replace(
        target,
        sources=[c_file if source.suffix == ".pyx" else source for source in target.sources],
        flags=[*target.flags, *flags],
        link_flags=[*target.link_flags, *link_flags],
    )


def _copy(name: str, targets: list[Target], python: Interpreter) -> None:
    folder = ROOT / "build" / name
    shutil.rmtree(folder, ignore_errors=True)
    for package in _PACKAGES:
        shutil.copytree(ROOT / package, folder / package)
    for target in targets:
        compiler.shared_object(target, folder, Interpreter.running()).unlink()
    compiler.compile_all(targets, folder, project.IN_PLACE, ROOT / "build" / f"{name}-objects", python)


def build_sanitized() -> None:
    targets = [_from_c(each, _SANITIZER_FLAGS, [_SANITIZERS]) for each in _built_targets() if each.name in _SANITIZED]
    _copy("sanitized", targets, Interpreter.running())


def build_free_threaded(executable: Path) -> None:
    """Only the call path is optimised, since the compiler may reorder its accesses. The rest builds faster without."""
    python = Interpreter.at(executable)
    if not python.is_free_threaded:
        raise GenerationError(f"{executable} is not a free-threaded Python")
    extensions = [each for each in _built_targets() if each.is_extension]
    _copy(
        "free-threaded", [_from_c(each, [] if each.name == _CALL_PATH else ["-O0"], []) for each in extensions], python
    )
