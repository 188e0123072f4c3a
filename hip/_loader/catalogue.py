"""What the build tells the loader about a library. Each generated `c<library>` module holds one entry."""

from __future__ import annotations

from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


class Generation:
    """How the library in one version of ROCm differs from the one that the bindings describe."""

    def __init__(self, rocm: str, soname: str, changed: dict[str, str], symbols: dict[str, str]) -> None:
        self.rocm = rocm  # such as "6.4"
        self.soname = soname
        self.changed = changed  # the functions whose ABI is not the bindings', each with the reason
        self.symbols = symbols  # unchanged functions that it exports under another symbol


class Entry(SimpleNamespace):
    """Its fields are given by keyword."""

    name: str  # such as "hipblas"
    version: str  # of the headers that the bindings describe
    rocm: str  # the version of HIP that those headers came with, such as "7.2"
    soname: str
    version_call: str  # a function that stores the library's version in an int, or ""
    symbols: dict[str, str]  # the functions that are exported under another name
    statusless: list[str]  # the functions that cannot report a failure
    not_supported: int  # the address of a C function that returns the library's not-supported status
    other_generations: list[Generation]
    backend_symbols: dict[str, str]  # overrides `symbols` for the back ends; "" for a function that they cannot serve
    translate: Callable[[bytes, int], int]  # from a function's name and a back end's address to the address to call
    other_sonames: Sequence[str] = ()  # the library under other names, used if one is loaded or `soname` is absent
