"""The exception for a call that returned a failure."""

from __future__ import annotations

import enum


class Error(RuntimeError):
    """A call returned a `status` other than success.

    `message` is the library's text for the status, and `function` names the call. `detail` holds whatever else is
    known, such as a compiler's log. Each of the three is empty if it is not known.
    """

    __module__ = "hip"

    def __init__(self, status: enum.IntEnum, message: str = "", function: str = "", detail: str = "") -> None:
        super().__init__(status, message)
        self.status, self.name, self.message = status, status.name, message
        self.function, self.detail = function, detail

    def __str__(self) -> str:
        text = f"{self.name} ({int(self.status)})"
        if self.message not in ("", self.name):
            text += f": {self.message}"
        if self.function:
            text += f", from {self.function}()"
        return f"{text}\n{self.detail}" if self.detail else text
