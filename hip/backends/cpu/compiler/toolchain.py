"""Running the host's C++ compiler."""

from __future__ import annotations

import contextlib
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from hip.backends._bridge.errors import raise_if_interrupted

LINK = ["-shared", "-Wl,--no-undefined,-Bsymbolic,--as-needed", "-lm"]


class CompileError(Exception):
    """Its text is the log."""


class NoCompiler(CompileError):
    pass


def _compiler() -> list[str]:
    chosen = os.environ.get("CXX", "").strip()
    with contextlib.suppress(ValueError):
        for command in [shlex.split(chosen)] if chosen else [["c++"], ["g++"], ["clang++"]]:
            if found := shutil.which(command[0]):
                return [os.path.abspath(found), *command[1:]]
    lack = f"CXX names {chosen!r}, which was not found" if chosen else "c++, g++ and clang++ are not on PATH"
    raise NoCompiler(f"the CPU back end compiles kernels with a C++ compiler, and {lack}. Install g++, or set CXX.")


class Run:
    """The compiler's runs in one folder, and their log."""

    def __init__(self, folder: Path) -> None:
        self.command, self.folder, self.log = _compiler(), folder, ""

    def __call__(self, arguments: list[str], text: bytes = b"") -> bytes:
        environment = {**os.environ, "LC_ALL": "C"}
        command = [*self.command, *arguments]
        done = subprocess.run(command, input=text, cwd=self.folder, env=environment, capture_output=True)
        self.log += done.stderr.decode(errors="replace")
        if done.returncode:
            raise CompileError(self.log or f"{self.command[0]} ended with status {done.returncode}")
        return done.stdout

    def output(self, arguments: list[str], text: bytes = b"") -> bytes:
        self([*arguments, "-o", "__hip_output"], text)
        return (self.folder / "__hip_output").read_bytes()

    def identity(self) -> list[object]:
        programs = [os.stat(path) for path in map(shutil.which, self.command) if path]
        return [platform.machine(), self.command, [(each.st_size, each.st_mtime_ns) for each in programs]]


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="hiprtc-") as root:
            yield Path(root)
    except OSError as error:
        raise_if_interrupted(error)
        raise CompileError(f"error: {error}") from None


def link(objects: list[bytes]) -> bytes:
    with scratch_folder() as folder:
        names = [f"input{number}.o" for number in range(len(objects))]
        for name, data in zip(names, objects, strict=True):
            (folder / name).write_bytes(data)
        return Run(folder).output([*names, *LINK])
