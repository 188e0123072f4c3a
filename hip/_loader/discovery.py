"""Finding and opening a shared library."""

from __future__ import annotations

import ctypes
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Sequence

SYSTEM = ""  # as a folder: wherever the dynamic linker looks
_HEX = "0123456789abcdef"
_STRINGS, _SONAME = 5, 14  # ELF's DT_STRTAB and DT_SONAME
_RTLD_DI_LINKMAP = 2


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


class _LinkMap(ctypes.Structure):
    _fields_ = (("base", ctypes.c_size_t), ("name", ctypes.c_char_p), ("dynamic", ctypes.POINTER(ctypes.c_size_t * 2)))


def _link_map(library: ctypes.CDLL) -> _LinkMap:
    found = ctypes.POINTER(_LinkMap)()
    ctypes.CDLL(None).dlinfo(ctypes.c_void_p(library._handle), _RTLD_DI_LINKMAP, ctypes.byref(found))
    return found.contents


def path_of(library: ctypes.CDLL) -> str:
    """The file that the dynamic linker chose."""
    return os.fsdecode(_link_map(library).name or library._name)


def soname_of(library: ctypes.CDLL) -> str:
    """The library's DT_SONAME. It has the version even where the file's name has none, as in PyTorch's wheels."""
    link_map = _link_map(library)
    tags = dict(itertools.takewhile(lambda entry: entry[0], (link_map.dynamic[i] for i in itertools.count())))
    if _SONAME not in tags:
        return ""
    strings = tags[_STRINGS]
    if strings < link_map.base:  # not every dynamic linker relocates the string table's address
        strings += link_map.base
    return os.fsdecode(ctypes.string_at(strings + tags[_SONAME]))


def file_at(address: int) -> str:
    """The library that holds `address`."""
    info = (ctypes.c_char_p * 4)()
    ctypes.CDLL(None).dladdr(ctypes.c_void_p(address), info)
    return os.fsdecode(info[0] or b"")


def stored_int(function: int) -> int:
    """What a C function stores through its one parameter, an `int *`; 0 if nothing."""
    value = ctypes.c_int()
    ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(function)(ctypes.addressof(value))
    return value.value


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


def open_library(sonames: Sequence[str], folders: Iterable[str], last_resorts: Sequence[str] = ()) -> ctypes.CDLL:
    """A copy that is already loaded, or else the first of `sonames`, or of other versions, in `folders`.

    The system's search path cannot be listed, so `last_resorts` names the other versions to ask it for.
    """
    stem = sonames[0].partition(".so")[0]
    for path in loaded_copies(stem):
        try:
            return ctypes.CDLL(path, os.RTLD_NOLOAD)
        except OSError:
            continue
    tried = ["the libraries that this process has loaded"]
    last_places = [(SYSTEM, last_resorts)] if last_resorts else []
    for folder, names in itertools.chain(zip(folders, itertools.repeat(sonames)), last_places):
        reasons = []
        for candidate in _candidates(folder, names, stem):
            try:
                return ctypes.CDLL(candidate)
            except OSError as error:
                if folder != SYSTEM or not str(error).startswith(f"{candidate}: cannot open"):
                    reasons.append(str(error))
        place = folder or f"the system's search path, for {', '.join(names) if names is sonames else 'other versions'}"
        tried.append(f"{place} ({'; '.join(reasons)})" if reasons else place)
    raise NotFound(stem, tried)


def symbol_address(library: ctypes.CDLL, symbol: str) -> int | None:
    try:
        return ctypes.cast(library[symbol], ctypes.c_void_p).value
    except AttributeError:
        return None
