"""The generations of ROCm that the loader knows, and how each differs from the descriptions being built.

`api/older/<ROCm>/<library>.json` is a description of only what differs from the committed one. A function that the
generation lacks stands in it as left out.
"""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass
from functools import cache

from codegen.description import abi, model, storage
from codegen.description.catalogue import Library

OLDER = storage.SHIPPED / "older"
_ABSENT = "absent"
_RELEASES = {"7.15": "10.0"}  # Before these, ROCm and its HIP had one version.


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def _version(description: model.Description) -> tuple[int, ...]:
    """hiprtc has no version of its own, so HIP's is used."""
    return numbers(description.version or description.closure[0].version)


def soname(library: Library, description: model.Description) -> str:
    """The file name of the library that `description` describes."""
    version, current = _version(description), library.sonames[0]
    older = [name for name, until in library.older_sonames.items() if version and version < numbers(until)]
    if older or not version or library.name not in shipped():
        return older[-1] if older else current
    stem, _, number = current.rpartition(".")
    follows_major = number.isdigit() and int(number) == _version(shipped()[library.name])[0]
    return f"{stem}.{version[0]}" if follows_major and version[0] > int(number) else current


def _apply(
    base: model.Description, delta: model.Description, below: tuple[model.Description, ...]
) -> model.Description:
    merged = {each.name: each for each in (*base.declarations, *delta.declarations)}
    return model.Description(base.library, delta.version, tuple(merged.values()), below)


def _delta(
    base: model.Description, older: model.Description, below: tuple[model.Description, ...]
) -> model.Description:
    """The declarations that give `base` the ABI of `older`. `below` are its dependencies in that generation."""
    same = {each.name: each for each in base.declarations}
    kinds = model.TypeDeclaration | model.Constant | model.Alias
    kept: list[model.Declaration] = [d for d in older.declarations if isinstance(d, kinds) and d != same.get(d.name)]
    merged = _apply(base, dataclasses.replace(older, declarations=tuple(kept)), below)
    for difference in abi.compare(merged, older), abi.compare(older, merged):
        names = {*difference.changed, *difference.symbols, *difference.missing, *difference.added}
        kept += [older.functions.get(name) or model.Skipped(name, _ABSENT) for name in sorted(names)]
    return dataclasses.replace(older, declarations=tuple({each.name: each for each in kept}.values()))


@cache
def shipped() -> storage.Store:
    return storage.Store()


class Older(storage.Store):
    """Rebuilds an older generation's full descriptions from the stored differences."""

    def _read(self, library: str) -> model.Description:
        differences = super()._read(library)
        return _apply(shipped()[library], differences, differences.dependencies)

    def text_of(self, description: model.Description) -> str:
        """The dependencies of `description` must be in the folder already."""
        below = tuple(self[each.library] for each in description.dependencies)
        return storage.dumps(_delta(shipped()[description.library], description, below))


def name_of(hip: model.Description) -> str:
    """A generation goes by its HIP's version, which is all that a loaded runtime can tell."""
    return ".".join(hip.version.split(".")[:2])


def release_of(hip: model.Description) -> str:
    """The ROCm release that carries this HIP."""
    return _RELEASES.get(name_of(hip), name_of(hip))


@cache
def known() -> dict[str, storage.Store]:
    """Every generation by its name, such as "6.4", oldest first."""
    older = {each.name: Older(each) for each in sorted(OLDER.glob("*.*"), key=lambda each: numbers(each.name))}
    return {**older, name_of(shipped()["hip"]): shipped()}


@dataclass(frozen=True)
class Generation:
    rocm: str
    soname: str
    difference: abi.Difference


def others(library: Library, description: model.Description, rocm: str) -> list[Generation]:
    """The known generations of `library`, except the one named `rocm`, which `description` belongs to."""
    if library.keep_shipped:
        return []
    found = [
        Generation(name, soname(library, store[library.name]), abi.compare(description, store[library.name]))
        for name, store in known().items()
        if library.name in store
    ]
    return [each for each in found if (each.rocm, each.soname) != (rocm, soname(library, description))]


def of_back_ends(library: Library, built: model.Description | None) -> model.Description:
    """The description that the back ends implement: the committed one, or the build's if `keep_shipped` is set."""
    return built if built and library.keep_shipped else shipped()[library.name]
