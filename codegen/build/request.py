"""What the build tells the processes that generate its sources, and what they answer."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from codegen.description.catalogue import Library
from codegen.targets import Target


@dataclass(frozen=True)
class Request:
    libraries: list[Library]
    with_cuda_layer: bool
    rocm: str | Path  # the folder whose headers to build from, or "none"
    output: Path  # as in `Build`
    work: Path


@dataclass(frozen=True)
class Generated:
    targets: list[Target]
    installed: set[Path]  # the files that were written under `output`
