"""Where ROCm's libraries and clang's own headers are, for programs that open them themselves."""

from __future__ import annotations

import glob
import os
import re
import sys
from pathlib import Path

from hip._loader import discovery, rocm

_HIGH_VERSION = 30  # The loader asks the system for this version of a library, and then for each lower one.


def _rocm_folders() -> list[Path]:
    """The loader's places, with LLVM's below each."""
    folders = []
    for folder in map(Path, filter(None, rocm.library_folders())):
        folders += [folder, folder / "llvm/lib", folder.parent / "llvm/lib"]
    return folders


def get_library_path(shortname: str, bundled_location: str | os.PathLike[str] | None = None) -> bytes:
    """The file of a library such as "amdhip64"; if none is found, a name for the dynamic linker to seek.

    A copy under `bundled_location` comes first. That is by default the package `rocm`, where AMD's compiler wheel
    has its LLVM. Then come a copy that is loaded, ROCm's folders, and the system's, where asking loads the library.
    """
    pattern = f"lib{glob.escape(shortname)}.so*"
    bundles = [bundled_location] if bundled_location else getattr(sys.modules.get("rocm"), "__path__", [])
    candidates = [file for folder in bundles for file in sorted(Path(folder).rglob(pattern))]
    candidates += map(Path, discovery.loaded_copies(f"lib{shortname}"))
    candidates += [file for folder in _rocm_folders() for file in sorted(folder.glob(pattern))]
    if found := next(filter(Path.is_file, candidates), None):
        return os.fsencode(found)
    try:
        return os.fsencode(discovery.path_of(rocm.open_library(f"lib{shortname}.so.{_HIGH_VERSION}")))
    except discovery.NotFound:
        return os.fsencode(f"lib{shortname}.so")


def get_clang_resource_dir(libclang_file: str | os.PathLike[str] | None = None) -> str | None:
    """The folder for clang's `-resource-dir`: the newest beside `libclang_file`, or else in ROCm's LLVM."""
    folders = _rocm_folders()
    if libclang_file and os.path.isfile(libclang_file):
        folders.insert(0, Path(libclang_file).resolve().parent)
    for folder in folders:
        if versions := [each for each in folder.glob("clang/*") if each.is_dir()]:
            return str(max(versions, key=lambda each: [int(number) for number in re.findall(r"\d+", each.name)]))
    return None
