"""Which generation of ROCm a loaded library is of, and so which functions must not be called in it."""

from __future__ import annotations

import os

from hip._loader import dynamic
from hip._loader.catalogue import Entry, Generation
from hip._loader.discovery import version_numbers
from hip._loader.dynamic import SharedLibrary

_VERSION_CALL = "hipRuntimeGetVersion"
_UNRELEASED = "unreleased"  # the version of a description that was not made from a release's headers
_warned: dict[str, object] = {}


def _so_numbers(file: str) -> tuple[int, ...]:
    return version_numbers(os.path.basename(file).partition(".so")[2].partition("-")[0])


def hip_version(library: SharedLibrary) -> tuple[int, ...]:
    """The version of the HIP runtime that `library` is, or is linked to; empty if it is unknown."""
    address = library.address(_VERSION_CALL)
    if not address:
        return ()
    # The file's name comes first, because the call starts the runtime.
    if len(named := _so_numbers(os.path.realpath(dynamic.file_at(address)))) == 3 and named[0]:
        return named
    reported = dynamic.stored_int(address)
    return (reported // 10**7, reported // 10**5 % 100, reported % 10**5) if reported >= 10**7 else ()


def _around(known: list[Generation], keys: list[tuple[int, ...]], value: tuple[int, ...]) -> list[Generation]:
    """The generations whose key is `value`, or else the nearest ones below and above it."""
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
        near = _around(near, [version_numbers(each.rocm)[:length] for each in near], hip[:length])
    return near


def _dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))


def _soname_number(library: SharedLibrary) -> tuple[int, ...]:
    """The major version in the library's soname or else in its file's name; empty if neither has one."""
    numbers = _so_numbers(library.soname) or _so_numbers(os.path.realpath(library.path))
    return numbers[:1]


def _prefix_with_headers(file: str) -> str | None:
    folder = os.path.dirname(os.path.realpath(file))
    while folder.strip("/"):
        if os.path.isdir(os.path.join(folder, "include", "hip")):
            return folder
        folder = os.path.dirname(folder)
    return None


class Guard:
    """Refuses the functions whose ABI in a loaded library is not the one that the bindings were built for.

    If the library's version lies between two known ones, a function that differs in either is refused.
    """

    def __init__(self, entry: Entry, library: SharedLibrary) -> None:
        self._own = Generation(entry.rocm, entry.soname, {}, {})
        known = [self._own, *entry.other_generations]
        hip = hip_version(library)
        number = hip[:1] if hip and entry.name == "hip" else _soname_number(library)
        if library.soname.startswith(tuple(each.partition(".so")[0] for each in entry.other_sonames)):
            number = ()

        self.path = library.path
        self.bindings = " ".join(filter(None, [entry.name, entry.version, f"for HIP {entry.rocm}"]))
        self.generations = sorted(_plausible(known, number, hip), key=lambda each: version_numbers(each.rocm))
        if not hip:
            self.found = "as with HIP " + " or ".join(dict.fromkeys(each.rocm for each in self.generations))
        elif entry.name == "hip":
            self.found = f"HIP {_dotted(hip)}"
        else:
            self.found = f"with HIP {_dotted(hip)}"

        self._doubt, self.warning = "", ""
        known_numbers = [_so_numbers(each.soname) for each in known]
        if entry.version == _UNRELEASED:
            self._doubt = _UNRELEASED
            self.warning = (
                f"the bindings for {entry.name} describe no released version, so their enum values may not be those "
                f"of {self.path}. {self.rebuild()}"
            )
        elif number and all(known_numbers) and not min(known_numbers) <= number <= max(known_numbers):
            self._doubt = "newer" if number > max(known_numbers) else "older"
            if not hip:
                self.found = f"version {number[0]}"
            self.warning = (
                f"{self.path} ({self.found}) is {self._doubt} than any that these bindings ({self.bindings}) know, so "
                f"they cannot tell which functions have another ABI in it. {self.rebuild()}"
            )

    def rebuild(self) -> str:
        """Advice on how to build for the library that was found."""
        import shlex

        folder = shlex.quote(_prefix_with_headers(self.path) or "/path/to/that/rocm")
        return (
            "Rebuild for that ROCm, in hip-bindings' source: "
            f"`HIP_PYTHON_HEADERS={folder} pip install .` or `./build.sh --rocm {folder}`."
        )

    def warn_once(self) -> None:
        if self.warning and _warned.setdefault(self._doubt, self) is self:
            import warnings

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
