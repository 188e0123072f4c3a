"""Which back end serves this process. The choice is made at the first call and then stands."""

from __future__ import annotations

import os

from hip._imports import import_late
from hip._loader import discovery, rocm

VARIABLE = "HIP_PYTHON_BACKEND"
NAMES = ("rocm", "nvidia", "cpu")

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Backend(Protocol):
        """The module `hip.backends.<name>`."""

        def resolve(self, library: str, symbol: str) -> int | None:
            """The address of a C function with ROCm's ABI; None if the back end lacks it."""

        def kernel_signature(self, function: int) -> list[tuple[int, int, str]] | None:
            """The offset, size and kind of each parameter of a `hipFunction_t`; None if they are not known.

            A kind is "pointer", "signed", "unsigned", "float" or "record" (a struct or a vector). Where less is known,
            it is "integer" (any of the first three) or "value" (anything). A "record of one pointer" is a record that
            ROCm's own signatures would call a pointer.
            """


class Choice:
    def __init__(self, name: str, reason: str) -> None:
        self.name, self.reason = name, reason


_made: Choice | None = None


def _has_nvidia_driver() -> bool:
    try:
        discovery.find_library(["libcuda.so.1"], [discovery.SYSTEM])
    except discovery.NotFound:
        return False
    return True


def choice() -> Choice:
    """If no GPU runtime is found, the answer is ROCm, whose errors say what to install, and it is not yet final."""
    global _made
    if _made:
        return _made
    if asked := os.environ.get(VARIABLE, "").strip():
        if asked.lower() not in NAMES:
            raise RuntimeError(f"{VARIABLE} is {asked!r}; it must be one of {', '.join(NAMES)}, or unset")
        _made = Choice(asked.lower(), f"{VARIABLE} says so")
    elif rocm.runtime():
        _made = Choice("rocm", "ROCm's runtime was found")
    elif _has_nvidia_driver():
        _made = Choice("nvidia", "NVIDIA's driver was found, and ROCm's runtime was not")
    return _made or Choice("rocm", "no GPU runtime was found")


def settle(reason: str) -> None:
    """A ROCm library is in use, so no other back end may come after it."""
    global _made
    _made = _made or Choice("rocm", reason)


def backend() -> Backend | None:
    """The chosen back end's module; None for ROCm, whose libraries are called directly."""
    name = choice().name
    if name == "rocm":
        return None
    try:
        module: Backend = import_late(f"hip.backends.{name}")
    except ImportError as error:
        raise RuntimeError(f"the {name} back end cannot start: {error}") from error
    return module
