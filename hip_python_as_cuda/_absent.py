"""Stand-ins for NVIDIA's modules of NVVM and nvJitLink, which compiled modules import whether or not they use them.

They behave as NVIDIA's do when the library is not installed: the import succeeds, and every call raises.
"""

from __future__ import annotations

import functools
import importlib
import importlib.abc
from collections.abc import Callable
from types import ModuleType
from typing import NoReturn

from hip_python_as_cuda import _capsules

# Each library's title, and the name of its exception.
_LIBRARIES = {"nvvm": ("NVVM", "nvvmError"), "nvjitlink": ("nvJitLink", "nvJitLinkError")}


def _refuse(library: str, name: str, *values: object, **named: object) -> NoReturn:
    raise importlib.import_module("cuda.pathfinder").DynamicLibNotFoundError(
        f"{name}(): {_LIBRARIES[library][0]} is NVIDIA's own, and hip_python_as_cuda has no counterpart of it. "
        "Compile CUDA source with nvrtc, and link it with cuLinkCreate."
    )


def _function(library: str, name: str) -> Callable[..., NoReturn]:
    if name.startswith("__"):
        raise AttributeError(name)
    return functools.partial(_refuse, library, name)


class Loader(importlib.abc.Loader):
    def exec_module(self, module: ModuleType) -> None:
        name, variables = module.__name__.rpartition(".")[2], vars(module)
        if name in _LIBRARIES:
            error = _LIBRARIES[name][1]
            variables[error] = type(error, (Exception,), {"__module__": module.__name__})
            variables["__getattr__"] = functools.partial(_function, name)
        elif name.startswith("cy"):
            variables["__getattr__"] = _capsules.attribute_getter(name.removeprefix("cy"))
