"""Where ROCm's libraries and clang's own headers are, for programs that open them themselves."""

from __future__ import annotations

import ctypes.util
import glob
import os
import re
from pathlib import Path

from hip._loader import discovery, rocm


def _folders(bundled_location: str | os.PathLike[str] | None) -> list[Path]:
    """The loader's places, with LLVM's below each."""
    folders = [Path(bundled_location)] if bundled_location else []
    for folder in map(Path, filter(None, rocm.library_folders())):
        folders += [folder, folder / "llvm/lib", folder.parent / "llvm/lib"]
    return folders


def get_library_path(shortname: str, bundled_location: str | os.PathLike[str] | None = None) -> bytes:
    """The file of a library such as "amdhip64"; if ROCm's folders lack it, a name for the dynamic linker to seek."""
    stem = f"lib{shortname}"
    for loaded in discovery.loaded_copies(stem):
        return os.fsencode(loaded)
    for folder in _folders(bundled_location):
        for file in sorted(folder.glob(f"{glob.escape(stem)}.so*")):
            if file.is_file():
                return os.fsencode(file)
    return os.fsencode(ctypes.util.find_library(shortname) or f"{stem}.so")


def get_clang_resource_dir(libclang_file: str | os.PathLike[str] | None = None) -> str | None:
    """The folder for clang's `-resource-dir`: the newest beside `libclang_file`, or else in ROCm's LLVM."""
    beside = Path(libclang_file).resolve().parent if libclang_file and os.path.isfile(libclang_file) else None
    for folder in _folders(beside):
        if versions := [each for each in folder.glob("clang/*") if each.is_dir()]:
            return str(max(versions, key=lambda each: [int(number) for number in re.findall(r"\d+", each.name)]))
    return None
