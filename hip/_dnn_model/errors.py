"""Failures are exceptions inside the package, and `Error` values where AMD's API returns one."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import ParamSpec

from hip._dnn_model.enums import ErrorCode

P = ParamSpec("P")
_OK = ErrorCode.OK  # looking up an enum's member is slow, and every execution is checked


@dataclass
class Error:
    """The outcome of a step, good or bad."""

    code: ErrorCode = ErrorCode.OK
    err_msg: str = ""

    def get_code(self) -> ErrorCode:
        return self.code

    def get_message(self) -> str:
        return self.err_msg

    def is_good(self) -> bool:
        return self.code is _OK

    def is_bad(self) -> bool:
        return self.code is not _OK

    def check(self) -> None:
        """Raises `GraphError` if the outcome is bad. AMD's `Error` lacks this method."""
        if self.is_bad():
            raise GraphError(self.err_msg, self.code)


class GraphError(RuntimeError):
    """A bad `Error`, as an exception."""

    def __init__(self, message: str, code: ErrorCode = ErrorCode.INVALID_VALUE) -> None:
        super().__init__(message)
        self.code = code


class WrongType(TypeError):
    """Raised by our own checks of an argument, so that it is not confused with an exception from the user's code."""


class WrongValue(ValueError):
    """Likewise."""


def require(condition: object, message: str, code: ErrorCode = ErrorCode.INVALID_VALUE) -> None:
    if not condition:
        raise GraphError(message, code)


def returns_error(step: Callable[P, None]) -> Callable[P, Error]:
    @functools.wraps(step)
    def reported(*args: P.args, **kwargs: P.kwargs) -> Error:
        try:
            step(*args, **kwargs)
        except GraphError as error:
            return Error(error.code, f"{step.__name__}: {error}")
        return Error()

    reported.__annotations__ = {**step.__annotations__, "return": "Error"}
    return reported
