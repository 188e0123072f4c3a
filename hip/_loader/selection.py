"""Which back end serves this process. The choice is made at the first call and then stands."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import os
from typing import NamedTuple, Protocol, cast

from hip._loader import discovery, library

VARIABLE = "HIP_PYTHON_BACKEND"
NAMES = ("rocm", "nvidia", "cpu")
_NEWEST_SONAME = 12  # the system's search path is asked for no higher version


class Backend(Protocol):
    """The module `hip.backends.<name>`."""

    def resolve(self, library: str, symbol: str) -> int | None:
        """The address of a C function with ROCm's ABI; None if the back end lacks it."""

    def kernel_signature(self, function: int) -> list[tuple[int, int, str]] | None:
        """The offset, size and kind of each parameter of a `hipFunction_t`; None if they are not known.

        A kind is "pointer", "signed", "unsigned", "float"; or, where less is known, "integer" (any of the first
        three) or "value" (anything).
        """


class Choice(NamedTuple):
    name: str
    reason: str


_made: Choice | None = None


def rocm_folders() -> list[str]:
    roots = [os.environ[name] for name in ("ROCM_PATH", "ROCM_HOME", "HIP_PATH") if os.environ.get(name)]
    named = [os.path.join(root, lib) for root in dict.fromkeys(roots) for lib in ("lib", "lib64")]
    return [*named, *discovery.package_folders("_rocm_sdk_", "lib"), discovery.SYSTEM, "/opt/rocm/lib"]


def open_rocm(soname: str) -> ctypes.CDLL:
    """One of ROCm's libraries, of any version; in each place, that of `soname` comes first."""
    stem, _, number = soname.partition(".so.")
    if not number:
        return discovery.open_library([soname], rocm_folders())
    versions = [*range(int(number) - 1, -1, -1), *range(int(number) + 1, _NEWEST_SONAME + 1)]
    return discovery.open_library([soname, f"{stem}.so"], rocm_folders(), [f"{stem}.so.{n}" for n in versions])


def rocm_runtime() -> ctypes.CDLL | None:
    with contextlib.suppress(discovery.NotFound):
        return open_rocm(f"libamdhip64.so.{library.Library.rocm.partition('.')[0]}")
    return None


def _has_nvidia_driver() -> bool:
    with contextlib.suppress(discovery.NotFound):
        return bool(discovery.open_library(["libcuda.so.1"], [discovery.SYSTEM]))
    return False


def choice() -> Choice:
    """With no runtime to be found it is ROCm, whose errors say what to do, and it is not yet final."""
    global _made
    if _made:
        return _made
    if asked := os.environ.get(VARIABLE, "").strip():
        if asked.lower() not in NAMES:
            raise RuntimeError(f"{VARIABLE} is {asked!r}; it must be one of {', '.join(NAMES)}, or unset")
        _made = Choice(asked.lower(), f"{VARIABLE} says so")
    elif rocm_runtime():
        _made = Choice("rocm", "ROCm's runtime was found")
    elif _has_nvidia_driver():
        _made = Choice("nvidia", "NVIDIA's driver was found, and ROCm's runtime was not")
    return _made or Choice("rocm", "no GPU runtime was found")


def settle(reason: str) -> None:
    """A ROCm library is in use, so no other back end may come after it."""
    global _made
    _made = _made or Choice("rocm", reason)


def backend() -> Backend | None:
    """The chosen back end's module; None for ROCm, whose libraries need nothing between."""
    name = choice().name
    if name == "rocm":
        return None
    try:
        return cast(Backend, importlib.import_module(f"hip.backends.{name}"))
    except ImportError as error:
        raise RuntimeError(f"the {name} back end cannot start: {error}") from error
