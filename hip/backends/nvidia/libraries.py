"""Finding CUDA 13's libraries and headers."""

from __future__ import annotations

import contextlib
import ctypes
import glob
import os
from functools import cache
from typing import NamedTuple

from hip._loader import discovery

_CUDA_VERSION = 13000
_INSTALL = "Install CUDA 13's libraries with `pip install 'hip-bindings[nvidia]'`, or set CUDA_HOME."
_INSTALL_DRIVER = "The nvidia back end needs NVIDIA's driver for CUDA 13: release 580 or later."


class _Library(NamedTuple):
    stem: str
    major: int  # the version in its soname in CUDA 13

    @property
    def soname(self) -> str:
        return f"{self.stem}.so.{self.major}"


_LIBRARIES = {
    "driver": _Library("libcuda", 1),
    "runtime": _Library("libcudart", 13),
    "nvrtc": _Library("libnvrtc", 13),
    "cublas": _Library("libcublas", 13),
    "cublaslt": _Library("libcublasLt", 13),
    "cufft": _Library("libcufft", 12),
    "curand": _Library("libcurand", 10),
    "cusparse": _Library("libcusparse", 12),
    "cusolver": _Library("libcusolver", 12),
    "nccl": _Library("libnccl", 2),
    "nvtx": _Library("libnvtx3interop", 1),
}


def _toolkits() -> list[str]:
    return [os.environ[name] for name in ("CUDA_HOME", "CUDA_PATH") if os.environ.get(name)]


def _wheels(kind: str) -> list[str]:
    inside = [discovery.package_folders("nvidia", package, kind) for package in ("cu13", "nccl", "cudnn")]
    return [folder for found in inside for folder in found if os.path.isdir(folder)]


def folders() -> list[str]:
    """Where libraries are looked for, in order, after those that are already loaded."""
    toolkits = [os.path.join(root, lib) for root in _toolkits() for lib in ("lib64", "lib")]
    return list(dict.fromkeys([*_wheels("lib"), *toolkits, discovery.SYSTEM, "/usr/local/cuda/lib64"]))


def _major(library: ctypes.CDLL) -> str:
    name = os.path.basename(os.path.realpath(discovery.path_of(library)))
    return name.partition(".so.")[2].partition(".")[0]


def _open_driver() -> ctypes.CDLL:
    try:
        driver = discovery.open_library([_LIBRARIES["driver"].soname], [discovery.SYSTEM])
    except discovery.NotFound as error:
        raise RuntimeError(f"{error}\n{_INSTALL_DRIVER}") from None
    version = ctypes.c_int()
    driver.cuDriverGetVersion(ctypes.byref(version))
    if version.value < _CUDA_VERSION:
        major, minor = divmod(version.value // 10, 100)
        raise RuntimeError(f"{discovery.path_of(driver)} serves CUDA {major}.{minor}. {_INSTALL_DRIVER}")
    return driver


def _open(wanted: _Library) -> ctypes.CDLL:
    try:
        library = discovery.open_library([wanted.soname], folders())
    except discovery.NotFound as error:
        raise RuntimeError(f"{error}\n{_INSTALL}") from None
    if _major(library) in (str(wanted.major), ""):
        return library
    # A copy from another CUDA version was found first. Its soname differs, so ours can be loaded too.
    for folder in folders():
        with contextlib.suppress(OSError):
            return ctypes.CDLL(os.path.join(folder, wanted.soname))
    raise RuntimeError(f"{discovery.path_of(library)} is not CUDA 13's {wanted.soname}. {_INSTALL}")


@cache
def load(name: str) -> ctypes.CDLL:
    """Raises RuntimeError, with what to do, if CUDA 13's library cannot be loaded."""
    if name == "driver":
        return _open_driver()
    library = _open(_LIBRARIES[name])
    if name == "nvrtc":
        # NVRTC opens its built-ins by name, and does not look beside itself.
        folder = glob.escape(os.path.dirname(discovery.path_of(library)))
        for path in glob.glob(os.path.join(folder, "libnvrtc-builtins.so.13.*")):
            ctypes.CDLL(path)
    return library


def include_folders() -> list[str]:
    """For kernels: the first folder with CUDA's device headers, and the first with its C++ library."""
    beside = os.path.join(os.path.dirname(os.path.dirname(discovery.path_of(load("nvrtc")))), "include")
    roots = [beside, *_wheels("include"), *(os.path.join(root, "include") for root in _toolkits())]
    roots += ["/usr/local/cuda/include", "/usr/include"]
    places = [*roots, *(os.path.join(root, "cccl") for root in roots)]
    found = (
        next((place for place in places if os.path.isfile(os.path.join(place, header))), None)
        for header in ("cuda_fp16.h", "crt/host_defines.h", "cuda/std/type_traits")
    )
    return list(dict.fromkeys(place for place in found if place))
