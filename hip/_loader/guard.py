"""Which generation of ROCm a loaded library is of, and so which functions must not be called in it."""

from __future__ import annotations

import ctypes
import os
import re
import shlex
import warnings
from typing import NamedTuple

from hip._loader import discovery

_VERSION_CALL = "hipRuntimeGetVersion"
_UNRELEASED = "unreleased"  # the version of a shipped description that no release's headers stand behind
_warned: dict[str, object] = {}


class Generation(NamedTuple):
    rocm: str  # such as "6.4"
    soname: str
    changed: dict[str, str]  # the functions whose ABI is not the bindings', each with the reason
    symbols: dict[str, str]  # unchanged functions that it exports under another symbol


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def _so_numbers(file: str) -> tuple[int, ...]:
    return _numbers(os.path.basename(file).partition(".so")[2].partition("-")[0])


def hip_version(library: ctypes.CDLL) -> tuple[int, ...]:
    """Of the HIP runtime that `library` is or is linked to; empty if it does not say."""
    address = discovery.symbol_address(library, _VERSION_CALL)
    if not address:
        return ()
    # The file's name comes first, because the call starts the runtime.
    if len(named := _so_numbers(os.path.realpath(discovery.file_at(address)))) == 3 and named[0]:
        return named
    reported = discovery.stored_int(address)
    return (reported // 10**7, reported // 10**5 % 100, reported % 10**5) if reported >= 10**7 else ()


def _around(known: list[Generation], keys: list[tuple[int, ...]], value: tuple[int, ...]) -> list[Generation]:
    """Those whose key is `value`, or else its neighbours on both sides."""
    below = max((key for key in keys if key <= value), default=None)
    above = min((key for key in keys if key >= value), default=None)
    return [each for each, key in zip(known, keys, strict=True) if key in (below, above)]


def _plausible(known: list[Generation], number: tuple[int, ...], hip: tuple[int, ...]) -> list[Generation]:
    """The generations that a library may be of, by its soname's `number` and its HIP's version; either may be empty."""
    numbers = [_so_numbers(each.soname) for each in known]
    near = _around(known, numbers, number) if number else known
    if number and number not in numbers:
        return near
    if not hip:
        return known[:1] if known[0] in near else near
    for length in (1, 2):
        near = _around(near, [_numbers(each.rocm)[:length] for each in near], hip[:length])
    return near


class Guard:
    """Of a version that lies between two known ones, it refuses what either has changed."""

    def __init__(self, name: str, version: str, library: ctypes.CDLL, known: list[Generation]) -> None:
        """`version` and the first of `known` are the bindings' own."""
        self.path, self._own = discovery.path_of(library), known[0]
        self.bindings = " ".join(filter(None, [name, version, f"of ROCm {known[0].rocm}"]))
        hip = hip_version(library)
        number = hip[:1] if name == "hip" else ()
        number = number or (_so_numbers(discovery.soname_of(library)) or _so_numbers(os.path.realpath(self.path)))[:1]
        numbers = [_so_numbers(each.soname) for each in known]
        self.generations = sorted(_plausible(known, number, hip), key=lambda each: _numbers(each.rocm))
        names = " or ".join(dict.fromkeys(each.rocm for each in self.generations))
        self.found = f"{'with ' * (name != 'hip')}HIP {'.'.join(map(str, hip))}" if hip else f"as in ROCm {names}"
        self._doubt, self.warning = "", ""
        if version == _UNRELEASED:
            self._doubt = version
            self.warning = (
                f"the bindings for {name} describe no released version, so their enum values may not be those of "
                f"{self.path}. {self.rebuild()}"
            )
        elif number and all(numbers) and not min(numbers) <= number <= max(numbers):
            self._doubt = "newer" if number > max(numbers) else "older"
            self.found = self.found if hip else f"version {number[0]}"
            self.warning = (
                f"{self.path} ({self.found}) is {self._doubt} than any that these bindings ({self.bindings}) know, so "
                f"they cannot tell which functions have another ABI in it. {self.rebuild()}"
            )

    def rebuild(self) -> str:
        root = os.path.realpath(self.path)
        while (root := os.path.dirname(root)).strip("/") and not os.path.isdir(os.path.join(root, "include", "hip")):
            pass
        folder = shlex.quote(root) if root.strip("/") else "/path/to/that/rocm"
        return (
            "Rebuild for that ROCm, in hip-bindings' source: "
            f"`HIP_PYTHON_HEADERS={folder} pip install .` or `./build.sh --rocm {folder}`."
        )

    def warn_once(self) -> None:
        if self.warning and _warned.setdefault(self._doubt, self) is self:
            warnings.warn(self.warning, RuntimeWarning, stacklevel=4)

    def changed(self) -> dict[str, str]:
        return {function: reason for each in self.generations for function, reason in each.changed.items()}

    def mismatch(self) -> str:
        """How the library departs from the bindings, if it does."""
        if self.warning or self.generations == [self._own]:
            return self.warning
        refused = len(self.changed())
        summary = f"The library ({self.found}) is not the bindings' ({self.bindings}): {refused} functions differ."
        return f"{summary} {self.rebuild()}" if refused else summary

    def check(self, function: str) -> None:
        if reason := self.changed().get(function):
            raise RuntimeError(
                f"{function}: its ABI in these bindings ({self.bindings}) is not the one in {self.path} "
                f"({self.found}): {reason}. Other functions are not affected. {self.rebuild()}"
            )

    def symbols(self, function: str) -> list[str]:
        return [each.symbols[function] for each in self.generations if function in each.symbols]
