"""`hip.check`, which turns a failed call into an exception."""

from __future__ import annotations

import enum
from typing import Any, TypeVar, overload

from hip._errors import Error as Error
from hip._runtime.enums import plan_of
from hip._runtime.namespace import find

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")


def _message(status: enum.IntEnum) -> str:
    if not (function := plan_of(type(status)).get("error_string")):
        return ""
    try:
        return str(find(*function)(status)[-1] or "")
    except RuntimeError:  # the library lacks it
        return ""


@overload
def check(result: tuple[enum.IntEnum] | None, /) -> None: ...
@overload
def check(result: tuple[A], /) -> A: ...
@overload
def check(result: tuple[enum.IntEnum, A | None], /) -> A: ...
@overload
def check(result: tuple[enum.IntEnum, A | None, B | None], /) -> tuple[A, B]: ...
@overload
def check(result: tuple[enum.IntEnum, A | None, B | None, C | None], /) -> tuple[A, B, C]: ...
@overload
def check(result: tuple[enum.IntEnum, A | None, B | None, C | None, D | None], /) -> tuple[A, B, C, D]: ...
@overload
def check(result: tuple[Any, ...], /) -> Any: ...
def check(result: tuple[Any, ...] | None, /) -> Any:
    """A call's results without its status: None, the one result, or a tuple. Raises `hip.Error` if the call failed."""
    if result is None:
        return None
    if not isinstance(result, tuple) or not result:
        raise TypeError(f"check() argument 'result': expected the tuple that a call returns, got {result!r}")
    first = result[0]
    # The few functions with no status return their value first, and that may be an enum too.
    if isinstance(first, enum.IntEnum) and plan_of(type(first)).get("status", True):
        if first:
            raise Error(first, _message(first))
        result = result[1:]
    return result if len(result) > 1 else result[0] if result else None
