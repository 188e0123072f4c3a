"""ROCm's C ABI over CUDA's libraries. The translation is a C++ library; this module gives it CUDA's addresses."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import itertools
import os
from functools import cache

from hip._loader import discovery
from hip.backends.nvidia import libraries

_NEEDS = {
    "hip": ["driver", "runtime"],
    "hiprtc": ["nvrtc"],
    "hipblas": ["cublas"],
    "hipblaslt": ["cublaslt"],
    "hipfft": ["cufft"],
    "hiprand": ["curand"],
    "hipsolver": ["runtime", "cusolver"],
    "hipsparse": ["cusparse"],
    "rccl": ["nccl"],
    "roctx": ["nvtx"],
}
_KINDS = {b"p": "pointer", b"s": "signed", b"i": "integer", b"f": "float", b"r": "record", b"v": "value"}


@cache
def translation() -> ctypes.CDLL:
    """Opening it touches nothing of CUDA."""
    return ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libhip_nvidia.so"))


@cache
def _bind(name: str) -> None:
    translation().hip_nvidia_bind(name.encode(), ctypes.c_void_p(libraries.load(name)._handle))


@cache
def _prepare(library: str) -> None:
    for name in _NEEDS[library]:
        _bind(name)
    if library == "hiprtc":
        for folder in libraries.include_folders():
            translation().hip_nvidia_add_include_folder(os.fsencode(folder))
        # Compiling for a named architecture needs no driver.
        with contextlib.suppress(RuntimeError):
            _prepare("hip")


def resolve(library: str, symbol: str) -> int | None:
    if library == "hipdnn":
        found: int | None = importlib.import_module(f"{__name__}.hipdnn").resolve(symbol)
        return found
    address = discovery.symbol_address(translation(), symbol)
    if address:
        try:
            _prepare(library)
        except RuntimeError as error:
            raise RuntimeError(f"{symbol}: {error}") from None
    return address


def kernel_signature(function: int) -> list[tuple[int, int, str]] | None:
    _prepare("hip")
    offset, size, kind = ctypes.c_size_t(), ctypes.c_size_t(), ctypes.c_char()
    results = [ctypes.byref(each) for each in (offset, size, kind)]
    parameters: list[tuple[int, int, str]] = []
    for index in itertools.count():
        found = translation().hip_nvidia_parameter(ctypes.c_void_p(function), index, *results)
        if found <= 0:
            break
        parameters.append((offset.value, size.value, _KINDS[kind.value]))
    return None if found else parameters
