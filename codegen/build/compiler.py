"""Targets to shared objects."""

from __future__ import annotations

import os
import shlex
import sys
import sysconfig
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

from codegen.build import steps
from codegen.build.steps import short
from codegen.files import ROOT
from codegen.targets import Build, Target

_CYTHON_DIRECTIVES = "language_level=3,binding=False,auto_pickle=False"


def _compiler(cpp: bool) -> list[str]:
    return shlex.split(os.environ.get("CXX", "c++") if cpp else os.environ.get("CC", "cc"))


def _jobs() -> int:
    return int(os.environ.get("HIP_BINDINGS_JOBS", 0)) or len(os.sched_getaffinity(0))


def _cythonize(build: Build, target: Target, source: Path) -> Path:
    c_file = build.work / f"cython-{metadata.version('Cython')}" / f"{target.name}.c"
    command = [sys.executable, "-m", "cython", "-M", "-X", _CYTHON_DIRECTIVES, "--module-name", target.name]
    command += ["-I", short(build.output), "-I", ".", short(source), "-o", short(c_file)]
    steps.run(command, c_file, c_file.with_suffix(".stamp"), [source], c_file.with_suffix(".c.dep"))
    return c_file


def _folder(build: Build, target: Target) -> Path:
    return build.work / (sys.implementation.cache_tag if target.is_extension else "native") / target.name


def _compile(build: Build, target: Target, source: Path) -> tuple[Path, bool]:
    unique = source.relative_to(os.path.commonpath([each.parent for each in target.sources]))
    made = _folder(build, target) / f"{unique}.o"
    source = _cythonize(build, target, source) if source.suffix == ".pyx" else source
    cpp, rule = source.suffix == ".cpp", made.with_suffix(".d")
    command = [*_compiler(cpp), "-c", "-fPIC", "-fvisibility=hidden", "-MMD", "-MF", short(rule), *["-std=c++17"] * cpp]
    command += [f"-I{short(build.work / 'include')}", "-iquote", "."]
    if target.is_extension:
        command += ["-isystem", sysconfig.get_path("include"), "-DNDEBUG", "-fno-strict-aliasing", "-fwrapv"]
    command += [*target.flags, *build.flags, short(source), "-o", short(made)]
    return made, steps.run(command, made, made.with_suffix(".stamp"), [source], rule)


def _link(build: Build, target: Target, objects: list[Path]) -> bool:
    suffix = sysconfig.get_config_var("EXT_SUFFIX")
    output = build.output / (target.name.replace(".", "/") + suffix if target.is_extension else target.name)
    build.installed.add(output)
    command = [*_compiler(any(source.suffix == ".cpp" for source in target.sources)), "-shared", *map(short, objects)]
    command += [*target.link_flags, *(build.flags or ["-s"]), "-o", short(output)]
    return steps.run(command, output, _folder(build, target) / "link.stamp", objects)


def compile_all(build: Build, targets: list[Target], report: Callable[[str], None]) -> None:
    pool = ThreadPoolExecutor(_jobs())
    try:
        pending = [[pool.submit(_compile, build, target, source) for source in target.sources] for target in targets]
        for number, (target, futures) in enumerate(zip(targets, pending, strict=True), 1):
            objects = [future.result() for future in futures]
            if _link(build, target, [path for path, _ in objects]) or any(changed for _, changed in objects):
                report(f"[{number}/{len(targets)}] built {target.name}")
    finally:
        pool.shutdown(cancel_futures=True)


def remove_leftovers(build: Build) -> None:
    """Deletes what the last build of this interpreter installed and this one did not."""
    manifest = build.work / f"installed-{sys.implementation.cache_tag}.txt"
    names = sorted(map(short, build.installed))
    for name in set(manifest.read_text().splitlines() if manifest.is_file() else []) - set(names):
        if (ROOT / name).is_relative_to(build.output):
            (ROOT / name).unlink(missing_ok=True)
    manifest.write_text("".join(f"{name}\n" for name in names))
