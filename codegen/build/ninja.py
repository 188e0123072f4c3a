"""Writing and running Ninja files. Ninja decides what is out of date, and runs the commands in parallel."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from codegen.errors import GenerationError
from codegen.files import ROOT, write_if_changed


def relative(path: Path) -> str:
    """Commands name files from the checkout's root, so that it can move and stay built, and ccache can be shared."""
    return str(path.relative_to(ROOT) if path.is_relative_to(ROOT) else path)


def _escaped(text: str) -> str:
    if "\n" in text:
        raise GenerationError(f"Ninja cannot take a line break in a path or a flag: {text!r}")
    return text.replace("$", "$$")


def _paths(paths: Iterable[Path]) -> str:
    return " ".join(_escaped(relative(path)).replace(" ", "$ ").replace(":", "$:") for path in paths)


class NinjaFile:
    """`build.ninja` in `folder`, where Ninja also keeps its logs. `rules` is text in Ninja's syntax."""

    def __init__(self, folder: Path, rules: str) -> None:
        self._folder = folder
        self._lines = ["# Generated: do not edit.", f"builddir = {_escaped(relative(folder))}", rules]

    def add(self, rule: str, output: Path, inputs: Iterable[Path], arguments: Iterable[str]) -> None:
        """Adds a step. Its rule gets `arguments`, quoted for the shell, as `$arguments`."""
        self._lines.append(f"build {_paths([output])}: {rule} {_paths(inputs)}")
        self._lines.append(f"  arguments = {_escaped(shlex.join(arguments))}")

    def run(self) -> None:
        file = write_if_changed(self._folder / "build.ninja", "\n".join([*self._lines, ""]))
        # pip puts ninja beside the interpreter, whose environment need not be activated.
        program = shutil.which("ninja", path=sysconfig.get_path("scripts")) or shutil.which("ninja")
        if program is None:
            raise GenerationError("the build needs Ninja: run `pip install ninja`")
        jobs = os.environ.get("HIP_BINDINGS_JOBS") or str(len(os.sched_getaffinity(0)))
        if subprocess.run([program, "-f", relative(file), "-j", jobs], cwd=ROOT).returncode:
            raise GenerationError("the build failed; the messages above say why")
