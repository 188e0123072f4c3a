"""What the import system is told once a program has imported our `cuda`."""

from __future__ import annotations

import importlib
import importlib.machinery
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from importlib.metadata import Distribution, DistributionFinder
    from types import ModuleType

# Releases of cuda.core up to this one were compiled against headers whose structs are known to have our layouts. Later
# ones need a later CUDA than the layer follows.
NEWEST_CORE = (1, 2)
_NAMES = os.path.join(os.path.dirname(__file__), "names")
_ABSENT = {
    f"cuda.bindings.{name}"
    for name in ("nvvm", "cynvvm", "nvjitlink", "cynvjitlink", "_internal", "_internal.nvvm", "_internal.nvjitlink")
}


def _require_known_core(release: str) -> None:
    numbers = tuple(int(each) for each in release.split(".")[:2] if each.isdecimal())
    if numbers > NEWEST_CORE:
        raise ImportError(
            f"hip_python_as_cuda does not know the layouts that cuda-core {release} was compiled with. "
            f"Install a release that it knows: pip install 'cuda-core<{NEWEST_CORE[0]}.{NEWEST_CORE[1] + 1}'",
            name="cuda.core",
        )


class CoreGuard:
    """It comes first among the finders, and finds nothing. It refuses a cuda.core before its compiled code loads."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        if name.startswith("cuda.core.") and name != "cuda.core._version":
            _require_known_core(importlib.import_module("cuda.core._version").__version__)


class Fallback:
    """It comes last among the finders, so it answers only for what NVIDIA's own packages do not supply."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in _ABSENT:
            return None
        from hip_python_as_cuda import _absent

        return importlib.machinery.ModuleSpec(name, _absent.Loader(), is_package=name.endswith("._internal"))

    @staticmethod
    def find_distributions(context: DistributionFinder.Context) -> Iterable[Distribution]:
        """The metadata of `cuda-bindings`. Installed beside the names, it would be a package that pip cannot remove."""
        if _NAMES in sys.path or context.path is not sys.path:
            return []
        return importlib.machinery.PathFinder.find_distributions(type(context)(name=context.name, path=[_NAMES]))


def install() -> None:
    if CoreGuard not in sys.meta_path:
        sys.meta_path[:] = [CoreGuard, *sys.meta_path, Fallback]
