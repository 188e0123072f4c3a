"""A copy of the built package whose call path runs under AddressSanitizer and UBSan."""

from __future__ import annotations

import shutil
from collections.abc import Callable

from codegen.build import bindings, compiler
from codegen.errors import GenerationError
from codegen.files import ROOT
from codegen.targets import Build

FOLDER = ROOT / "build" / "sanitized"
_FLAGS = ["-O1", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-omit-frame-pointer"]


def build_sanitized(report: Callable[[str], None]) -> None:
    if not (ROOT / "hip" / "_version.py").is_file():
        raise GenerationError("there is nothing to copy yet: run ./build.sh first")
    shutil.rmtree(FOLDER, ignore_errors=True)
    shutil.copytree(ROOT / "hip", FOLDER / "hip")
    build = Build({}, {}, FOLDER, ROOT / "build" / "sanitized-work", _FLAGS)
    compiler.compile_all(build, [bindings.RUNTIME], report)
