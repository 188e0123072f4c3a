"""Where ROCm is installed. One process has one ROCm: every library is sought beside the loaded runtime first."""

from __future__ import annotations

import os

from hip._loader import discovery
from hip._version import HIP_VERSION_TUPLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ctypes
    from collections.abc import Iterator

    from hip._loader.dynamic import SharedLibrary

_RUNTIME = "libamdhip64"
_DEFAULT_PREFIX = "/opt/rocm"
_NEWER_SONAMES = 5  # how many versions above the described one the system's search path is asked for


def _named_prefixes() -> list[str]:
    return [os.environ[name] for name in ("ROCM_PATH", "ROCM_HOME", "HIP_PATH") if os.environ.get(name)]


def _hipconfig_prefixes() -> list[str]:
    """The folder above the `hipconfig` on PATH, and above the file that it links to."""
    for folder in os.environ.get("PATH", "").split(os.pathsep):
        program = os.path.join(folder, "hipconfig")
        if os.path.isabs(program) and os.path.isfile(program) and os.access(program, os.X_OK):
            paths = (os.path.realpath(program), os.path.normpath(program))
            return [os.path.dirname(os.path.dirname(path)) for path in paths]
    return []


def _default_prefixes() -> list[str]:
    """AMD's newer packages install each version in a folder of its own, `core-<version>`. The newest comes first."""
    cores = [name for name in discovery.listing(_DEFAULT_PREFIX) if name.startswith("core-")]
    cores.sort(key=discovery.version_numbers, reverse=True)
    return [_DEFAULT_PREFIX, *(os.path.join(_DEFAULT_PREFIX, name) for name in cores)]


def _pytorch_folders() -> list[str]:
    """PyTorch loads the ROCm in its wheel whatever else is loaded, so a call before `import torch` must use that."""
    for site in discovery.sites():
        if os.path.isfile(os.path.join(site, "torch", "__init__.py")):
            return [os.path.join(site, "torch", "lib")]
    return []


def _library_folders(prefixes: list[str]) -> list[str]:
    return [os.path.join(prefix, name) for prefix in prefixes for name in ("lib", "lib64")]


def _folders_in_order() -> Iterator[str]:
    yield from map(os.path.dirname, discovery.loaded_copies(_RUNTIME))
    yield from _library_folders(_named_prefixes())
    yield from _pytorch_folders()
    yield from discovery.package_folders("_rocm_sdk_", "lib")
    yield from discovery.package_folders("_rocm_sdk_core", "lib", "rocm_sysdeps", "lib")
    yield discovery.SYSTEM
    yield from _library_folders(_hipconfig_prefixes())
    yield from _library_folders(_default_prefixes())


def library_folders() -> Iterator[str]:
    """Where a library is sought, in order, if the process has not loaded it yet. Each is worked out only if needed."""
    seen = set()
    for folder in _folders_in_order():
        if folder not in seen:
            seen.add(folder)
            yield folder


def prefixes() -> list[str]:
    """The folders in which a ROCm may be installed, in order."""
    from_pip = discovery.package_folders("_rocm_sdk_")
    return [*_named_prefixes(), *from_pip, *_hipconfig_prefixes(), *_default_prefixes(), "/usr"]


def find_library(soname: str) -> SharedLibrary:
    """One of ROCm's libraries, of any version. In each place, the version in `soname` comes first."""
    stem, _, number = soname.partition(".so.")
    if not number:
        return discovery.find_library([soname], library_folders())
    versions = [*range(int(number) - 1, -1, -1), *range(int(number) + 1, int(number) + 1 + _NEWER_SONAMES)]
    return discovery.find_library([soname, f"{stem}.so"], library_folders(), [f"{stem}.so.{n}" for n in versions])


def open_library(soname: str) -> ctypes.CDLL:
    """`find_library` for a library whose functions Python will call."""
    return find_library(soname).with_ctypes()


def runtime() -> SharedLibrary | None:
    """The HIP runtime, which is loaded if it was not; None if there is none."""
    try:
        return find_library(f"{_RUNTIME}.so.{HIP_VERSION_TUPLE[0]}")
    except discovery.NotFound:
        return None
