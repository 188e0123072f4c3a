"""On NVIDIA's GPUs, NVIDIA's own `pynvml` and `nvtx` do more than ours can."""

from __future__ import annotations

import importlib.util
import sys
from pathlib import Path

from hip_python_as_cuda._aliases import load_in_place_of, stand_for


def _nvidias_file(name: str) -> Path | None:
    """The import system would stop at our module, which may be in the same folder as NVIDIA's."""
    for folder in sys.path:
        for file in (Path(folder, name, "__init__.py"), Path(folder, f"{name}.py")):
            if file.is_file() and b"hip_python_as_cuda" not in file.read_bytes():
                return file
    return None


def stand_for_unless_on_nvidia(name: str) -> None:
    """Puts NVIDIA's package in the place of the module `name` if it is installed and its back end is in use."""
    if file := _nvidias_file(name):
        from hip._loader import selection

        spec = importlib.util.spec_from_file_location(name, file)
        if spec and selection.choice().name == "nvidia":
            load_in_place_of(name, spec)
            return
    stand_for(name)
