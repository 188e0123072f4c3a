"""Imports that still work while the interpreter exits.

The bindings load most of what they need at a function's first call, and that call may come from a `__del__` method
during shutdown. By then CPython has emptied `sys.modules` and switched the import system off.
"""

from __future__ import annotations

import atexit
import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_IMPORT_SYSTEM = ("meta_path", "path", "path_hooks", "path_importer_cache")
# The program's own modules are not saved, since a reference to one would delay its finalizers.
_SAVED_PACKAGES = {"hip", "hip_python_as_cuda", "numpy", "scipy", "ml_dtypes"}
# Later in shutdown, the globals of the remaining modules are set to None, newest module first. What a compiled module
# holds is finalized only then, so the modules that find a function's address must be able to get their globals back.
_LOADER_MODULES = (__name__, "hip._loader", "hip.backends", "ctypes")

_open = builtins.open  # shutdown removes it, and the standard library's own modules need it
_saved_system: dict[str, Any] = {}
_saved_modules: dict[str, Any] = {}
_saved_globals: list[tuple[dict[str, Any], dict[str, Any]]] = []  # a module's own dictionary, and a copy of it


@atexit.register
def _save() -> None:
    _saved_system.update((name, getattr(sys, name)) for name in _IMPORT_SYSTEM)
    _saved_modules.update((name, module) for name, module in sys.modules.copy().items() if _is_saved(name))
    for name, module in _saved_modules.items():
        if name.startswith(_LOADER_MODULES) and module is not None:
            _saved_globals.append((vars(module), vars(module).copy()))


def _is_saved(name: str) -> bool:
    package = name.partition(".")[0]
    return package in _SAVED_PACKAGES or package in sys.stdlib_module_names


def revive(saved_globals: list[tuple[dict[str, Any], dict[str, Any]]] = _saved_globals) -> None:
    """Switches the import system on again if shutdown has switched it off. Call it before a late import.

    The default argument stands in for a global, since this module's own globals may have been cleared.
    """
    for variables, copy in saved_globals:
        if variables["__name__"] is None:
            variables.update(copy)
    if sys.meta_path is None:
        vars(sys).update(_saved_system)
        sys.modules.update(_saved_modules)
        builtins.open = _open


def import_late(name: str) -> Any:
    """Imports a module at its first use, which may come during shutdown."""
    revive()
    __import__(name)
    return sys.modules[name]
