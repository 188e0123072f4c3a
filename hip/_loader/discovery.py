"""Finding and opening a shared library."""

from __future__ import annotations

import itertools
import os
import sys

from hip._loader.dynamic import SharedLibrary

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ctypes
    from collections.abc import Iterable, Iterator, Sequence

SYSTEM = ""  # as a folder: wherever the dynamic linker looks
_HEX = "0123456789abcdef"


class NotFound(RuntimeError):
    """No candidate could be opened. `tried` has a line for each place."""

    def __init__(self, stem: str, tried: list[str]) -> None:
        super().__init__(f"cannot load {stem}. Tried:" + "".join(f"\n  {place}" for place in tried))
        self.tried = tried


def mapped_files() -> list[str]:
    """The shared libraries that this process has loaded."""
    try:
        with open("/proc/self/maps", "rb") as maps:
            lines = os.fsdecode(maps.read()).split("\n")
    except OSError:
        return []
    return list(dict.fromkeys(line.split(None, 5)[-1] for line in lines if ".so" in line))


def loaded_copies(stem: str) -> list[str]:
    """The loaded files of the library `stem`, such as "libamdhip64"."""
    return [path for path in mapped_files() if _is_copy(os.path.basename(path), stem)]


def path_of(library: ctypes.CDLL) -> str:
    """The file that the dynamic linker chose."""
    return SharedLibrary(library._name, os.RTLD_NOLOAD).path


def sites() -> list[str]:
    """The folders from which packages are imported."""
    return [site for site in sys.path if isinstance(site, str) and os.path.isdir(site)]


def package_folders(prefix: str, *inside: str) -> list[str]:
    """The path `inside` each installed top-level package whose name starts with `prefix`."""
    return [os.path.join(site, name, *inside) for site in sites() for name in listing(site) if name.startswith(prefix)]


def listing(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def version_numbers(text: str) -> tuple[int, ...]:
    """The runs of digits in a version or a file's name."""
    return tuple(map(int, "".join(each if each in "0123456789" else " " for each in text).split()))


def _is_copy(file_name: str, stem: str) -> bool:
    """Wheels rename the libraries that they bundle to `libname-1a2b3c4d.so.N`, and builds from git add a commit."""
    name, dot_so, version = file_name.partition(".so")
    base, _, tag = name.rpartition("-")
    number, _, commit = version.partition("-")
    bundled = base == stem and len(tag) == 8 and not tag.strip(_HEX)
    return bool(dot_so) and not number.strip(".0123456789") and not commit.strip(_HEX) and (name == stem or bundled)


def _candidates(folder: str, sonames: Sequence[str], stem: str) -> Iterator[str]:
    if folder == SYSTEM:
        yield from sonames
        return
    present = [name for name in listing(folder) if _is_copy(name, stem)]
    others = sorted(
        (name for name in present if name not in sonames), key=lambda name: version_numbers(name.partition(".so")[2])
    )
    for name in [*(name for name in sonames if name in present), *reversed(others)]:
        yield os.path.join(folder, name)


def find_library(sonames: Sequence[str], folders: Iterable[str], last_resorts: Sequence[str] = ()) -> SharedLibrary:
    """A copy that is already loaded, or else the first of `sonames`, or of other versions, in `folders`.

    The system's search path cannot be listed, so `last_resorts` names the other versions to ask it for.
    """
    stem = sonames[0].partition(".so")[0]
    for path in loaded_copies(stem):
        try:
            return SharedLibrary(path, os.RTLD_NOLOAD)
        except OSError:
            continue
    tried = ["the libraries that this process has loaded"]
    last_places = [(SYSTEM, last_resorts)] if last_resorts else []
    for folder, names in itertools.chain(zip(folders, itertools.repeat(sonames)), last_places):
        reasons = []
        for candidate in _candidates(folder, names, stem):
            try:
                return SharedLibrary(candidate)
            except OSError as error:
                if folder != SYSTEM or not str(error).startswith(f"{candidate}: cannot open"):
                    reasons.append(str(error))
        place = folder or f"the system's search path, for {', '.join(names) if names is sonames else 'other versions'}"
        tried.append(f"{place} ({'; '.join(reasons)})" if reasons else place)
    raise NotFound(stem, tried)


def open_library(sonames: Sequence[str], folders: Iterable[str]) -> ctypes.CDLL:
    """`find_library` for a library whose functions Python will call."""
    return find_library(sonames, folders).with_ctypes()


def symbol_address(library: ctypes.CDLL, symbol: str) -> int | None:
    return SharedLibrary(library._name, os.RTLD_NOLOAD).address(symbol)
