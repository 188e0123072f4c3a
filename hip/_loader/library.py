"""From a function's name to its address, at its first call.

It takes no lock: opening a library twice gives the same handle, so threads that race all get the same address, and
none can wait on a lock while another holds the dynamic linker's. What is slow to import waits for the first call.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from ctypes import CDLL

    from hip._loader.guard import Guard

    Names = dict[str, str]

_ADVICE = (
    "Install ROCm, or set ROCM_PATH to its folder. On an NVIDIA GPU set HIP_PYTHON_BACKEND=nvidia; "
    "with no GPU, HIP_PYTHON_BACKEND=cpu runs the program on the host."
)


class Library:
    """One of ROCm's libraries, or a back end's stand-in for it."""

    rocm = "7.15"  # the ROCm that the bindings describe, as the last library to be imported has said

    def __init__(
        self,
        name: str,
        version: str,
        rocm: str,
        soname: str,
        version_call: str,
        chosen_file: Callable[[], str | bytes | None],
        symbols: Names,
        statusless: list[str],
        not_supported: int,
        generations: Callable[[], list[tuple[str, str, Names, Names]]],
        backend_symbols: Names,
        translate: Callable[[bytes, int], int],
    ) -> None:
        """`symbols` has the functions that are exported under another name, `statusless` those that cannot report
        failure, and `not_supported` is the address of a function that returns the library's status for that.

        `generations` gives a `guard.Generation` for each other ROCm. `backend_symbols` overrides `symbols` for the
        back ends, with "" for a function that they cannot serve, and `translate` gives the address to call for theirs.
        """
        self.name, self.version, self.soname, self.version_call = name, version, soname, version_call
        self._chosen_file, self._symbols = chosen_file, symbols
        self._statusless, self._not_supported = statusless, not_supported
        self._generations, self._backend_symbols, self._translate = generations, backend_symbols, translate
        self._opened: tuple[CDLL, Guard] | None = None
        Library.rocm = rocm

    def override(self) -> str | None:
        """The file that the user has set `DLL` to."""
        chosen = self._chosen_file()
        if chosen is None:
            return None
        if not isinstance(chosen, str | bytes | os.PathLike):
            raise TypeError(f"hip.c{self.name}.DLL must be a file's name, not {type(chosen).__name__}")
        return None if os.fsdecode(chosen) == self.soname.partition(".so")[0] + ".so" else os.fsdecode(chosen)

    def _find(self) -> CDLL:
        import ctypes

        from hip._loader import discovery, selection

        if (file := self.override()) is not None:
            try:
                return ctypes.CDLL(file or "''")  # to dlopen, no name at all means the program itself
            except (OSError, ValueError) as error:
                raise discovery.NotFound(file, [f"hip.c{self.name}.DLL ({error})"]) from None
        # In ROCm 5, hiprtc is a part of the runtime.
        runtime = selection.rocm_runtime() if self.name == "hiprtc" else None
        if runtime and discovery.soname_of(runtime).endswith(".so.5") and hasattr(runtime, "hiprtcVersion"):
            found = runtime
        else:
            found = selection.open_rocm(self.soname)
        selection.settle(f"ROCm's {self.name} was found")
        return found

    def open(self) -> tuple[CDLL, Guard]:
        """ROCm's own library, and what is known of its version."""
        from hip._loader.guard import Generation, Guard

        if self._opened is None:
            library = self._find()
            known = [Generation(self.rocm, self.soname, {}, {}), *map(Generation._make, self._generations())]
            self._opened = library, Guard(self.name, self.version, library, known)
            self._opened[1].warn_once()
        return self._opened

    def address(self, function: str) -> int:
        from hip._loader import discovery, selection

        symbol = self._symbols.get(function, function)
        if self.override() is None and (backend := selection.backend()):
            symbol = self._backend_symbols.get(function, symbol)
            address = backend.resolve(self.name, symbol) if symbol else None
            if not address and function in self._statusless:
                raise RuntimeError(f"{function}: the {selection.choice().name} back end does not have this function")
            return self._translate(function.encode(), address) if address else self._not_supported
        try:
            library, guard = self.open()
        except discovery.NotFound as error:
            raise RuntimeError(f"{function}: {error}\n{_ADVICE}") from None
        guard.check(function)
        for candidate in (*guard.symbols(function), symbol):
            if address := discovery.symbol_address(library, candidate):
                return address
        raise RuntimeError(
            f"{function}: {guard.path} ({guard.found}) has no symbol {symbol}. The bindings describe {guard.bindings}; "
            "set ROCM_PATH to a ROCm that exports it. Other functions are not affected."
        )
