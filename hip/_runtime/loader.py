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

_UNRELEASED = "unreleased"  # the version of a shipped description that no release's headers stand behind
_ADVICE = (
    "Install ROCm, or set ROCM_PATH to its folder. On an NVIDIA GPU set HIP_PYTHON_BACKEND=nvidia; "
    "with no GPU, HIP_PYTHON_BACKEND=cpu runs the program on the host."
)


class Library:
    """One of ROCm's libraries, or a back end's stand-in for it."""

    def __init__(
        self,
        name: str,
        version: str,
        sonames: list[str],
        chosen_file: Callable[[], str | bytes | None],
        symbols: dict[str, str],
        statusless: list[str],
        not_supported: int,
    ) -> None:
        """`symbols` has the functions that are exported under another name, `statusless` those that cannot report
        failure, and `not_supported` is the address of a function that returns the library's status for that."""
        self.name, self.version, self.sonames = name, version, sonames
        self._chosen_file, self._symbols = chosen_file, symbols
        self._statusless, self._not_supported = statusless, not_supported
        self._opened: CDLL | None = None

    def _override(self) -> str | None:
        chosen = self._chosen_file()
        if chosen is None:
            return None
        if not isinstance(chosen, str | bytes | os.PathLike):
            raise TypeError(f"hip.c{self.name}.DLL must be a file's name, not {type(chosen).__name__}")
        return None if os.fsdecode(chosen) == self.sonames[-1] else os.fsdecode(chosen)

    def open(self) -> CDLL:
        """ROCm's own library."""
        import ctypes

        from hip._runtime import discovery, selection

        if self._opened is None:
            if file := self._override():
                try:
                    self._opened = ctypes.CDLL(file)
                except OSError as error:
                    raise discovery.NotFound(file, [f"hip.c{self.name}.DLL ({error})"]) from None
            else:
                self._opened = discovery.open_library(self.sonames, selection.rocm_folders())
                selection.settle(f"ROCm's {self.name} was found")
            if self.version == _UNRELEASED:
                import warnings

                message = (
                    f"the bindings for {self.name} describe no released version, so their enum values may not be those "
                    f"of {discovery.path_of(self._opened)}. Build hip-bindings with ROCM_PATH set to that installation."
                )
                warnings.warn(message, RuntimeWarning, stacklevel=2)
        return self._opened

    def address(self, function: str) -> int:
        from hip._runtime import discovery, selection

        symbol = self._symbols.get(function, function)
        if not self._override() and (backend := selection.backend()):
            address = backend.resolve(self.name, symbol)
            if not address and function in self._statusless:
                raise RuntimeError(f"{function}: the {selection.choice().name} back end does not have this function")
            return address or self._not_supported
        try:
            library = self.open()
        except discovery.NotFound as error:
            raise RuntimeError(f"{function}: {error}\n{_ADVICE}") from None
        address = discovery.symbol_address(library, symbol)
        if not address:
            raise RuntimeError(
                f"{function}: {discovery.path_of(library)} has no symbol {symbol}. The bindings describe {self.name} "
                f"{self.version}; set ROCM_PATH to a ROCm that exports it. Other functions are not affected."
            )
        return address
