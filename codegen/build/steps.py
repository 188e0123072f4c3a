"""Running a command unless its outputs stand from the same command and the same inputs."""

from __future__ import annotations

import hashlib
import json
import os
import re
import subprocess
from functools import cache
from pathlib import Path

from codegen.errors import GenerationError
from codegen.files import ROOT


def short(path: Path) -> str:
    """Relative where it can be, so that a checkout can move and stay built."""
    return str(path.relative_to(ROOT) if path.is_relative_to(ROOT) else path)


@cache
def _digest(path: Path, _modified: int, _size: int) -> str:
    return hashlib.blake2b(path.read_bytes(), digest_size=12).hexdigest()


def _state(command: list[str], names: list[str]) -> dict[str, object]:
    def digest(path: Path) -> str | None:
        return _digest(path, (found := path.stat()).st_mtime_ns, found.st_size) if path.is_file() else None

    return {"command": command, "files": {name: digest(ROOT / name) for name in names}}


def _dependencies(rule: Path) -> list[str]:
    """The prerequisites in a make rule, as the compilers write it."""
    words = re.findall(r"(?:\\ |\S)+", rule.read_text().replace("\\\n", " ").partition(": ")[2])
    return [short(Path(os.path.normpath(ROOT / word.replace("\\ ", " ")))) for word in words]


def run(command: list[str], output: Path, stamp: Path, inputs: list[Path], rule: Path | None = None) -> bool:
    """Whether the command had to run. It may list more inputs in `rule`. Its program is not part of its identity,
    but its arguments are."""
    try:
        recorded = json.loads(stamp.read_text())
        if recorded == _state(command[1:], list(recorded["files"])):
            return False
    except (OSError, ValueError, KeyError):
        pass
    for path in (output, stamp):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
    try:
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise GenerationError(f"building {short(output)} needs {command[0]}: {error}") from None
    if done.returncode:
        raise GenerationError(f"building {short(output)} failed:\n{(done.stdout + done.stderr)[:6000]}")
    names = [*map(short, [output, *inputs]), *(_dependencies(rule) if rule else [])]
    stamp.write_text(json.dumps(_state(command[1:], names)))
    return True
