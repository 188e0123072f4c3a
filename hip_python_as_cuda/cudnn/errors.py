"""hipDNN's errors as the exceptions that cuDNN's frontend raises."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from hip import dnn
from hip.dnn import ErrorCode, descriptors

T = TypeVar("T")


class cudnnGraphNotSupportedError(RuntimeError):
    """The graph is valid, and no engine can run it."""


_CLASSES: dict[ErrorCode, type[Exception]] = {
    ErrorCode.ATTRIBUTE_NOT_SET: ValueError,
    ErrorCode.SHAPE_DEDUCTION_FAILED: ValueError,
    ErrorCode.INVALID_TENSOR_NAME: ValueError,
    ErrorCode.INVALID_VARIANT_PACK: ValueError,
    ErrorCode.GRAPH_NOT_SUPPORTED: cudnnGraphNotSupportedError,
    ErrorCode.GRAPH_EXECUTION_PLAN_CREATION_FAILED: cudnnGraphNotSupportedError,
    ErrorCode.HEURISTIC_QUERY_FAILED: cudnnGraphNotSupportedError,
    ErrorCode.UNSUPPORTED_GRAPH_FORMAT: cudnnGraphNotSupportedError,
}


def check(outcome: dnn.Error) -> None:
    if outcome.is_bad():
        raise _CLASSES.get(outcome.code, RuntimeError)(outcome.err_msg)


def result_of(method: Callable[..., T], *arguments: Any) -> T:
    """Calls a method of `hip.dnn` that returns a value, and translates its `GraphError` if cuDNN has a class for it."""
    try:
        return method(*arguments)
    except dnn.GraphError as error:
        if error.code in _CLASSES:
            raise _CLASSES[error.code](str(error)) from None
        raise


def not_supported(name: str, reason: str) -> Callable[..., NoReturn]:
    """A function or method that cuDNN's frontend has and that cannot be offered."""

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise cudnnGraphNotSupportedError(f"{name}: {reason}")

    refuse.__name__ = refuse.__qualname__ = name
    refuse.__doc__ = f"Raises `cudnnGraphNotSupportedError`, because {reason}."
    return refuse


def get_last_error_string() -> str:
    """The library's last message on this thread; empty if there is none, or no library."""
    try:
        return descriptors.last_error()
    except RuntimeError:
        return ""
