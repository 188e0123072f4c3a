"""From a function's name to its address, at its first call.

There is no lock. Opening a library twice gives the same handle, so threads that race all get the same address, and
none can deadlock with the dynamic linker's own lock.
"""

from __future__ import annotations

import os

from hip._imports import revive
from hip._loader import discovery, known_faults, rocm, selection
from hip._loader.catalogue import Entry
from hip._loader.dynamic import SharedLibrary
from hip._loader.guard import Guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ADVICE = (
    "Install ROCm, or set ROCM_PATH to its folder. On an NVIDIA GPU set HIP_PYTHON_BACKEND=nvidia; "
    "with no GPU, HIP_PYTHON_BACKEND=cpu runs the program on the host."
)


class Library:
    """One of ROCm's libraries, or a back end's stand-in for it."""

    _runtime: Library | None = None  # that of `hip.chip`, once it is imported

    def __init__(self, entry: Entry, chosen_file: Callable[[], object]) -> None:
        """`chosen_file` gives the present value of `c<library>.DLL`."""
        self.entry = entry
        self._chosen_file = chosen_file
        self._revive = revive  # this module's globals may be cleared by the time that it is needed
        self._opened: tuple[SharedLibrary, Guard] | None = None
        if entry.name == "hip":
            Library._runtime = self

    def override(self) -> str | None:
        """The file that the user has set `DLL` to; None while it has its default value."""
        chosen = self._chosen_file()
        if chosen is None:
            return None
        if not isinstance(chosen, str | bytes | os.PathLike):
            raise TypeError(f"hip.c{self.entry.name}.DLL must be a file's name, not {type(chosen).__name__}")
        file = os.fsdecode(chosen)
        return None if file == self.entry.soname.partition(".so")[0] + ".so" else file

    def _find(self) -> SharedLibrary:
        name = self.entry.name
        if name == "hiprtc" and (runtime := rocm.runtime()):
            from hip._loader import alias  # it imports tempfile, which is slow

            alias.add_unversioned_name(runtime)
        if (file := self.override()) is not None:
            try:
                return SharedLibrary(file or "''")  # to dlopen, an empty name means the program itself
            except (OSError, ValueError) as error:
                raise discovery.NotFound(file, [f"hip.c{name}.DLL ({error})"]) from None
        found = self._search()
        selection.settle(f"ROCm's {name} was found")
        return found

    def _load_named_runtime(self) -> None:
        """If `hip.chip.DLL` names the runtime, the search for this library must not load another one first."""
        runtime = Library._runtime
        if runtime is None or runtime is self:
            return
        try:
            if runtime.override() is not None:
                runtime.open()
        except (discovery.NotFound, TypeError):
            return  # the first call to the runtime reports it

    def _search(self) -> SharedLibrary:
        # The runtime is loaded first, so that the library does not pull in the runtime of another ROCm.
        runtime = rocm.runtime()
        if runtime and (self.entry.name == "hip" or (self.entry.name == "hiprtc" and _contains_hiprtc(runtime))):
            return runtime
        for soname in self.entry.other_sonames:
            if discovery.loaded_copies(soname.partition(".so")[0]):  # as when a profiler has preloaded it
                return rocm.find_library(soname)
        try:
            return rocm.find_library(self.entry.soname)
        except discovery.NotFound:
            for soname in self.entry.other_sonames:
                try:
                    return rocm.find_library(soname)
                except discovery.NotFound:
                    continue
            raise

    def open(self) -> tuple[SharedLibrary, Guard]:
        """ROCm's own library, and what is known of its version."""
        if self._opened is None:
            library = self._find()
            guard = Guard(self.entry, library)
            self._opened = library, guard
            guard.warn_once()
        return self._opened

    def rocm_version(self) -> int:
        """The ROCm release that the loaded library is of, such as 702 for 7.2; 0 if a back end serves its calls."""
        if self.override() is None and selection.backend():
            return 0
        major, minor = self.open()[1].generations[-1].rocm.split(".")
        return 100 * int(major) + int(minor)

    def address(self, function: str) -> int:
        """Users' compiled modules call this method by name, so its name and meaning must not change."""
        self._revive()
        self._load_named_runtime()
        symbol = self.entry.symbols.get(function, function)
        if self.override() is None and (backend := selection.backend()):
            return self._address_in_backend(backend, function, self.entry.backend_symbols.get(function, symbol))
        return self._address_in_rocm(function, symbol)

    def _address_in_backend(self, backend: selection.Backend, function: str, symbol: str) -> int:
        if symbol and (address := backend.resolve(self.entry.name, symbol)):
            return self.entry.translate(function.encode(), address)
        if function in self.entry.statusless:
            raise RuntimeError(f"{function}: the {selection.choice().name} back end does not have this function")
        return self.entry.not_supported

    def _address_in_rocm(self, function: str, symbol: str) -> int:
        try:
            library, guard = self.open()
        except discovery.NotFound as error:
            raise RuntimeError(f"{function}: {error}\n{_ADVICE}") from None
        guard.check(function)
        if self.override() is None and known_faults.crashes(function, library):
            return self.entry.not_supported
        known_faults.prepare(function, library)
        for candidate in (*guard.symbols(function), symbol):
            if address := library.address(candidate):
                return address
        raise RuntimeError(
            f"{function}: {guard.path} ({guard.found}) has no symbol {symbol}. The bindings describe {guard.bindings}; "
            "set ROCM_PATH to a ROCm that exports it. Other functions are not affected."
        )


def _contains_hiprtc(runtime: SharedLibrary) -> bool:
    """In ROCm 5, hiprtc is a part of the runtime."""
    return runtime.soname.endswith(".so.5") and runtime.address("hiprtcVersion") is not None
