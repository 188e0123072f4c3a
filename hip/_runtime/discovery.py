"""Finding and opening a shared library."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterable, Iterator, Sequence

SYSTEM = ""  # as a folder: wherever the dynamic linker looks


class NotFound(RuntimeError):
    """No candidate could be opened. `tried` has a line for each place."""

    def __init__(self, stem: str, tried: list[str]) -> None:
        super().__init__(f"cannot load {stem}. Tried:" + "".join(f"\n  {place}" for place in tried))
        self.tried = tried


def mapped_files() -> list[str]:
    """The shared libraries that this process has loaded."""
    try:
        with open("/proc/self/maps", errors="surrogateescape") as maps:
            paths = [line.rstrip("\n").split(None, 5)[-1] for line in maps if ".so" in line]
    except OSError:
        return []
    return list(dict.fromkeys(paths))


def path_of(library: ctypes.CDLL) -> str:
    """The file that the dynamic linker chose."""
    link_map = ctypes.POINTER(ctypes.c_char_p * 2)()
    if ctypes.CDLL(None).dlinfo(ctypes.c_void_p(library._handle), 2, ctypes.byref(link_map)):  # RTLD_DI_LINKMAP
        return library._name
    return os.fsdecode(link_map.contents[1] or library._name)


def package_folders(prefix: str, *inside: str) -> list[str]:
    """`inside` of each installed top-level package whose name starts with `prefix`."""
    sites = [site for site in sys.path if isinstance(site, str) and site and os.path.isdir(site)]
    return [os.path.join(site, name, *inside) for site in sites for name in _listing(site) if name.startswith(prefix)]


def _listing(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _is_copy(file_name: str, stem: str) -> bool:
    """Wheels rename the libraries that they bundle to `libname-1a2b3c4d.so.N`."""
    name, dot_so, version = file_name.partition(".so")
    base, _, tag = name.rpartition("-")
    bundled = base == stem and len(tag) == 8 and not tag.strip("0123456789abcdef")
    return bool(dot_so) and not version.strip(".0123456789") and (name == stem or bundled)


def _candidates(folder: str, sonames: Sequence[str], stem: str) -> Iterator[str]:
    if folder == SYSTEM:
        yield from sonames
        return
    present = [name for name in _listing(folder) if _is_copy(name, stem)]
    others = sorted(set(present) - set(sonames), key=lambda name: [part.zfill(9) for part in name.split(".")])
    for name in [name for name in sonames if name in present] + others[::-1]:
        yield os.path.join(folder, name)


def open_library(sonames: Sequence[str], folders: Iterable[str]) -> ctypes.CDLL:
    """A copy that is already loaded, or else the first of `sonames`, or of other versions, in `folders`."""
    stem = sonames[0].partition(".so")[0]
    for path in mapped_files():
        if _is_copy(os.path.basename(path), stem):
            try:
                return ctypes.CDLL(path, os.RTLD_NOLOAD)
            except OSError:
                continue
    tried = ["the libraries that this process has loaded"]
    for folder in folders:
        reasons = []
        for candidate in _candidates(folder, sonames, stem):
            try:
                return ctypes.CDLL(candidate)
            except OSError as error:
                if folder != SYSTEM or not str(error).startswith(f"{candidate}: cannot open"):
                    reasons.append(str(error))
        place = folder or f"the system's search path, for {', '.join(sonames)}"
        tried.append(f"{place} ({'; '.join(reasons)})" if reasons else place)
    raise NotFound(stem, tried)


def symbol_address(library: ctypes.CDLL, symbol: str) -> int | None:
    try:
        return ctypes.cast(library[symbol], ctypes.c_void_p).value
    except AttributeError:
        return None
