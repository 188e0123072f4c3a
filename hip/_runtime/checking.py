"""`hip.check`, which turns a failed call into an exception."""

from __future__ import annotations

import enum
from typing import Any, TypeVar, overload

from hip._errors import Error as Error
from hip._loader import selection
from hip._runtime import core
from hip._runtime.enums import plan_of
from hip._runtime.namespace import find

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")


def _message(status: enum.IntEnum, plan: dict[str, Any]) -> str:
    if not plan["error_string"]:
        return ""
    try:
        return str(find(type(status).__module__, plan["error_string"])(status)[-1] or "")
    except RuntimeError:  # the loaded library lacks that function
        return ""


def _detail_from_back_end(status: enum.IntEnum, plan: dict[str, Any]) -> str:
    backend = selection.backend()
    if backend is None:
        return ""
    if hasattr(backend, "status_detail") and (detail := backend.status_detail(status.name)):
        return str(detail)
    if status.name == plan["not_supported"]:
        return f"The {selection.choice().name} back end does not support this call."
    return ""


def _error(result: tuple[Any, ...]) -> Error:
    status, plan = result[0], plan_of(type(result[0]))
    function, detail = core.failure_of(result)
    if plan is None:
        return Error(status, "", function, detail)
    return Error(status, _message(status, plan), function, detail or _detail_from_back_end(status, plan))


def _is_status(value: object) -> bool:
    """The few functions with no status return their value first, and that may be an enum too."""
    plan = plan_of(type(value))
    return isinstance(value, enum.IntEnum) and (plan is None or plan["status"])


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
    if isinstance(result[0], core.Struct) and (field := getattr(result[0], "_status_field", "")):
        result = (getattr(result[0], field), *result[1:])
    if _is_status(result[0]):
        if result[0]:
            raise _error(result)
        result = result[1:]
    if len(result) > 1:
        return result
    return result[0] if result else None
