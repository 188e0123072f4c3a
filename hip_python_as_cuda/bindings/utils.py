"""Helpers for handles, for PTX and for settings."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from hip_python_as_cuda._values import Handle

# The first CUDA to take each version of PTX.
_FIRST_CUDA = {
    "1.0": 1000, "1.1": 1010, "1.2": 2000, "1.3": 2010, "1.4": 2020, "2.0": 3000, "2.1": 3010, "2.2": 3020,
    "2.3": 4000, "3.0": 4010, "3.1": 5000, "3.2": 5050, "4.0": 6000, "4.1": 6050, "4.2": 7000, "4.3": 7050,
    "5.0": 8000, "6.0": 9000, "6.1": 9010, "6.2": 9020, "6.3": 10000, "6.4": 10010, "6.5": 10020,
    **{f"7.{minor}": 11000 + 10 * minor for minor in range(9)},
    **{f"8.{minor}": 12000 + 10 * (minor + (minor > 5)) for minor in range(9)},
    "9.0": 13000, "9.1": 13010,
}  # fmt: skip


def get_cuda_native_handle(obj: object) -> int:
    """The value of a handle, such as a CUstream."""
    if not isinstance(obj, Handle):
        raise TypeError(f"get_cuda_native_handle() argument 'obj': expected a handle, got {type(obj).__name__}")
    return int(obj)


def get_ptx_ver(ptx: str) -> str:
    """The version that PTX declares, such as "8.8"."""
    if found := re.search(r"\.version\s+(\d+\.\d+)", ptx):
        return found[1]
    raise ValueError("get_ptx_ver() argument 'ptx': it has no .version directive")


def get_minimal_required_cuda_ver_from_ptx_ver(ptx_version: str) -> int:
    """The first CUDA that runs this version of PTX, such as 12090 for "8.8"."""
    if ptx_version not in _FIRST_CUDA:
        raise ValueError(
            f"get_minimal_required_cuda_ver_from_ptx_ver() argument 'ptx_version': {ptx_version!r} is unknown"
        )
    return _FIRST_CUDA[ptx_version]


def warn_if_cuda_major_version_mismatch() -> None:
    """There is never a mismatch to warn of: the layer is its own driver, and reports its own version."""


def check_nvvm_compiler_options(options: Sequence[str]) -> bool:
    """Whether NVVM takes these options. The layer has no NVVM, so it takes none."""
    return False


def envvar_bool(name: str, default: bool = False) -> bool:
    """An environment variable as a switch. Anything is true but "false", "no", "off" and zero; nothing is `default`."""
    text = os.environ.get(name, "").strip().lower()
    if not text:
        return default
    try:
        return int(text, 0) != 0
    except ValueError:
        return text not in ("false", "no", "off")
