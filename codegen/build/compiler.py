"""The commands that turn targets into shared objects. They honour CC, CXX, CYTHON and the usual flag variables."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from codegen.build.interpreter import Interpreter
from codegen.build.ninja import NinjaFile, relative
from codegen.errors import GenerationError
from codegen.targets import Target

_CYTHON_DIRECTIVES = "language_level=3,binding=False,auto_pickle=False,freethreading_compatible=True"
# Cython's output replaces the C file only if it differs, so that `restat` can spare the C compiler's far longer run.
_RULES = """
rule cython
  command = $arguments $in -o $out.new && { cmp -s $out.new $out || cp $out.new $out; } && rm $out.new
  depfile = $out.new.dep
  deps = gcc
  restat = 1
  description = Translating $in

rule compile
  command = $arguments -MMD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
  description = Compiling $in

rule link
  command = $arguments -o $out
  description = Linking $out
"""


def _setting(name: str, default: str = "") -> list[str]:
    try:
        return shlex.split(os.environ.get(name) or default)
    except ValueError as error:
        raise GenerationError(f"{name} is {os.environ[name]!r}: {error}") from None


def _compiler(is_cpp: bool) -> list[str]:
    return _setting("CXX", "c++") if is_cpp else _setting("CC", "cc")


def _users_flags(is_cpp: bool) -> list[str]:
    """As in Python's own build, CFLAGS serves C++ too, unless CXXFLAGS is set."""
    return _setting("CXXFLAGS" if is_cpp and "CXXFLAGS" in os.environ else "CFLAGS")


def shared_object(target: Target, output: Path, python: Interpreter) -> Path:
    if target.is_extension:
        return output / f"{target.name.replace('.', '/')}{python.suffix}"
    return output / target.name


def cython_output(target: Target, work: Path) -> Path:
    """Cython's version is in the path, so that another version translates everything again."""
    return work / f"cython-{metadata.version('Cython')}" / f"{target.name}.c"


def _cython_command(target: Target, output: Path) -> list[str]:
    program = _setting("CYTHON") or [sys.executable, "-m", "cython"]
    return [*program, "-M", "-X", _CYTHON_DIRECTIVES, "--module-name", target.name, "-I", relative(output), "-I", "."]


def _compile_command(target: Target, source: Path, work: Path, python: Interpreter) -> list[str]:
    is_cpp = source.suffix == ".cpp"
    command = [*_compiler(is_cpp), "-fPIC", "-fvisibility=hidden"]
    if is_cpp:
        command.append("-std=c++17")
    command += [f"-I{relative(work / 'include')}", "-iquote", "."]
    if target.is_extension:
        command += ["-isystem", python.include, "-DNDEBUG", "-fno-strict-aliasing", "-fwrapv"]
    return [*command, *target.flags, *_setting("CPPFLAGS"), *_users_flags(is_cpp)]


def _link_command(target: Target, objects: list[Path]) -> list[str]:
    is_cpp = any(source.suffix == ".cpp" for source in target.sources)
    command = [*_compiler(is_cpp), "-shared", *_users_flags(is_cpp), *_setting("LDFLAGS")]
    return [*command, *map(relative, objects), *target.link_flags]


def compile_all(targets: Iterable[Target], output: Path, work: Path, objects_folder: Path, python: Interpreter) -> None:
    """Brings each target's shared object in `output` up to date. `work` holds the generated sources."""
    steps = NinjaFile(objects_folder, _RULES)
    for target in targets:
        objects = []
        common_folder = os.path.commonpath([source.parent for source in target.sources])
        for source in target.sources:
            objects.append(objects_folder / target.name / f"{source.relative_to(common_folder)}.o")
            if source.suffix == ".pyx":
                steps.add("cython", cython_output(target, work), [source], _cython_command(target, output))
                source = cython_output(target, work)
            steps.add("compile", objects[-1], [source], _compile_command(target, source, work, python))
        steps.add("link", shared_object(target, output, python), objects, _link_command(target, objects))
    steps.run()
