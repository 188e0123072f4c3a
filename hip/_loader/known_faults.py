"""Faults of ROCm's runtime that can be avoided when a function is looked up. Cython callers benefit too."""

from __future__ import annotations

from hip._loader.dynamic import SharedLibrary
from hip._loader.guard import hip_version

_LOOK_UPS = ("hipGetProcAddress", "hipGetDriverEntryPoint")


def crashes(function: str, library: SharedLibrary) -> bool:
    """HIP 7.2 to 7.15 export the graph functions for external semaphore nodes, but dispatch them to a null pointer."""
    is_semaphore_node = function.startswith("hipGraph") and "ExternalSemaphores" in function
    return is_semaphore_node and (7, 2) <= hip_version(library)[:2] <= (7, 15)


def prepare(function: str, library: SharedLibrary) -> None:
    """The runtime looks a function up by opening itself under a name that only a development package installs."""
    if function.startswith(_LOOK_UPS):
        from hip._loader import alias  # it imports tempfile, which is slow

        alias.add_unversioned_name(library)
