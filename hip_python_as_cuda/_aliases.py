"""How the modules in `names/` stand for this package's."""

from __future__ import annotations

import importlib
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def _forward(alias: str, module: ModuleType) -> None:
    """A thread that waits for the import of `alias` is given the module that is about to be replaced."""
    vars(sys.modules[alias])["__getattr__"] = lambda name: getattr(module, name)


def load_in_place_of(alias: str, spec: ModuleSpec) -> ModuleType:
    """Loads another package's module under the name `alias`, whose own import is under way."""
    import importlib.util

    module = importlib.util.module_from_spec(spec)
    _forward(alias, module)
    # The import system makes other threads wait for a module that has this mark, and has no public way to set it.
    vars(spec)["_initializing"] = True
    sys.modules[alias] = module
    try:
        if spec.loader:
            spec.loader.exec_module(module)
    finally:
        vars(spec)["_initializing"] = False
    return module


def stand_for(alias: str) -> None:
    """Puts our module, and the submodules that it has loaded, in the place of the module `alias`."""
    own = f"{__package__}.{alias.removeprefix('cuda.')}"
    _forward(alias, importlib.import_module(own))
    loaded = [(name, each) for name, each in sys.modules.copy().items() if f"{name}.".startswith(f"{own}.")]
    sys.modules.update({alias + name.removeprefix(own): each for name, each in loaded})
