"""Enums that invent the members that they lack, if asked to, as those of AMD's layer do."""

from __future__ import annotations

import enum
import itertools
import os
import sys
from typing import Any

from hip._runtime import enums, namespace

_MODULES = ["cuda", "cudart", "nvrtc", "bindings.driver", "bindings.runtime", "bindings.nvrtc"]


def in_environment(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in ("1", "true", "t", "yes", "y", "on")


def _may_invent(kind: type) -> bool:
    """A module's variable decides before the environment's."""
    plan = enums.plan_of(kind)
    names = [kind.__name__, *(plan["other_names"] if plan else ())]
    variables = [f"HIP_PYTHON_{name}_HALLUCINATE" for name in names]
    modules = [vars(module) for name in _MODULES if (module := sys.modules.get(f"{__package__}.{name}"))]
    chosen = [module[variable] for module in modules for variable in variables if variable in module]
    return any(chosen or map(in_environment, variables))


class _Inventing(enum.EnumMeta):
    def __getattr__(cls: Any, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in cls._member_map_:
            return cls._member_map_[name]
        if cls.__name__.startswith("CUjitInputType") and name.startswith("hipJitInput"):
            # CUDA has no name for LLVM's bitcode, so AMD's layer adds HIP's. The two enums number their members alike.
            return cls(getattr(namespace.find("hip.hip", "hipJitInputType"), name).value)
        if "_invented" not in vars(cls) or not _may_invent(cls):
            raise AttributeError(f"{cls.__name__} has no member {name!r}")
        if name not in cls._invented:
            taken = set(map(int, cls._member_map_.values()))
            member = cls(next(value for value in cls._unused_values if value not in taken))
            member._name_ = name
            cls._invented.setdefault(name, member)
        return cls._invented[name]


class _Base(enums.Enum, metaclass=_Inventing):
    pass


def make(name: str, module: str, plan: dict[str, Any]) -> type[enums.Enum]:
    kind: Any = enums.make(name, module, plan, _Base)
    kind._invented = {}
    kind._unused_values = itertools.count(2**31 - 2, -1)  # it gives no two threads the same number
    return kind  # type: ignore[no-any-return]
