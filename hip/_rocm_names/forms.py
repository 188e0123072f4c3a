"""The ways in which a function of `rocm.bindings` departs from its namesake in `hip`."""

from __future__ import annotations

import ctypes
import functools
import inspect
from collections.abc import Callable
from typing import Any

Function = Callable[..., Any]


def with_status(function: Function, success: int) -> Function:
    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        return (success, *(function(*arguments, **keywords) or ()))

    return call


def with_errno(function: Function) -> Function:
    """hipFile's reads and writes return a negative count, and leave the cause in `errno` or in HIP's last error."""
    from hip import hip

    locate_errno = ctypes.CDLL(None)["__errno_location"]
    locate_errno.restype = ctypes.POINTER(ctypes.c_int)

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> tuple[int, int, int]:
        errno = locate_errno()  # Each thread has its own.
        (count,) = function(*arguments, **keywords)
        if count >= 0:
            return count, 0, 0
        return count, errno[0], int(hip.hipPeekAtLastError()[0])

    return call


def with_keywords(function: Function, renamed: dict[str, str]) -> Function:
    ours = {theirs: name for name, theirs in renamed.items()}

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for theirs, name in ours.items():
            if theirs in keywords and name in keywords:
                raise TypeError(f"{function.__name__}() got both {theirs!r} and its older name, {name!r}")
        return function(*arguments, **{ours.get(name, name): value for name, value in keywords.items()})

    signature = inspect.signature(function)
    params = [each.replace(name=renamed.get(each.name, each.name)) for each in signature.parameters.values()]
    vars(call)["__signature__"] = signature.replace(parameters=params)
    return call
