"""The base of every generated enum."""

from __future__ import annotations

import enum

from hip._imports import import_late
from hip._runtime import core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CTYPES = {"i1": "c_byte", "u1": "c_ubyte", "i2": "c_short", "u2": "c_ushort", "i4": "c_int", "u4": "c_uint"}


class Enum(enum.IntEnum):
    """A C enum. A value that the description lacks still gives a member, as a newer library may return one."""

    @classmethod
    def _missing_(cls, value: object) -> Enum | None:
        if not isinstance(value, int):
            return None
        member = int.__new__(cls, value)
        member._name_, member._value_ = f"{cls.__name__}({value})", value
        return member

    @classmethod
    def ctypes_type(cls) -> Any:
        """The ctypes integer that holds a member."""
        code = cls._plan["code"]  # type: ignore[attr-defined]
        return getattr(import_late("ctypes"), _CTYPES.get(code, "c_int64" if code == "i8" else "c_uint64"))

    def __str__(self) -> str:
        return self._name_

    def __format__(self, specification: str) -> str:
        numeric = specification[-1:] in tuple("bcdoxXneEfFgG%")
        return format(self._value_ if numeric else self._name_, specification)

    def __reduce_ex__(self, protocol: object) -> tuple[type[Enum], tuple[int]]:
        return type(self), (self._value_,)


def make(name: str, module: str, plan: dict[str, Any], base: type[Enum] = Enum) -> type[Enum]:
    kind: Any = base(name, plan["members"], module=module)  # type: ignore[call-arg, arg-type]
    kind.__doc__, kind._plan = plan["doc"], plan
    for member in kind.__members__.values():
        core.immortal(member)
    return kind  # type: ignore[no-any-return]


def plan_of(kind: type) -> dict[str, Any] | None:
    """None for an enum that is not ours."""
    return getattr(kind, "_plan", None)
