"""Finds CUDA's headers. If NVIDIA's cuda-pathfinder is installed it takes this module's place, with our fallback."""

from __future__ import annotations

import importlib.machinery
import os
import sys

from hip_python_as_cuda._aliases import load_in_place_of
from hip_python_as_cuda._compiler import dialect


class DynamicLibNotFoundError(RuntimeError):
    """One of NVIDIA's libraries is absent."""


def find_nvidia_header_directory(libname: str) -> str | None:
    """The layer's own headers stand in for those of kernels. Its compiler finds them without being told."""
    found: str | None = _find(libname) if _find else None
    return found or (str(dialect.FOLDER) if libname in ("cudart", "cccl") else None)


_find = None
_elsewhere = [folder for folder in sys.modules["cuda"].__path__ if folder != os.path.dirname(__file__)]
if (_spec := importlib.machinery.PathFinder.find_spec(__name__, _elsewhere)) and _spec.submodule_search_locations:
    _theirs = load_in_place_of(__name__, _spec)
    _find = getattr(_theirs, "find_nvidia_header_directory", None)
    vars(_theirs)["find_nvidia_header_directory"] = find_nvidia_header_directory
