"""Link options by keyword. This module is also `hiprtc.ext`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hip import hiprtc
from hip._runtime.core import locate
from hip.types import ListOfBytes, ListOfPointer, Pointer

__all__ = ["HiprtcLinkCreateOpts", "hiprtcLinkCreate2"]


def _value(value: Any) -> Any:
    """An option's value is a word: a number itself, or the address of a buffer or a list."""
    if isinstance(value, list | tuple):
        return ListOfBytes(value) if all(isinstance(each, str | bytes) for each in value) else ListOfPointer(value)
    return int(value) % 2**64 if isinstance(value, int) and -(2**31) <= value < 2**64 else Pointer(value)


class HiprtcLinkCreateOpts:
    """Unpacks to the arguments of `hiprtcLinkCreate`: the count, the options and their values.

    A keyword is an option's name, such as `hipJitOptionLto` or `HIPRTC_JIT_LTO`.
    """

    def __init__(self, **options: Any) -> None:
        self.keys, self.values = [], []
        for name, value in options.items():
            key = getattr(hiprtc.hiprtcJIT_option, name, None)
            if not isinstance(key, hiprtc.hiprtcJIT_option):
                raise TypeError(f"HiprtcLinkCreateOpts(): {name!r} is no link option")
            try:
                self.values.append(_value(value))
            except (TypeError, ValueError, OverflowError) as error:
                raise locate(error, f"HiprtcLinkCreateOpts() argument {name!r}") from None
            self.keys.append(key)
        self.num_opts = len(self.keys)

    def __len__(self) -> int:
        return 3

    def __getitem__(self, index: int) -> Any:
        return (self.num_opts, self.keys or None, self.values or None)[index]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(3))


def hiprtcLinkCreate2(**options: Any) -> tuple[hiprtc.hiprtcResult, hiprtc.hiprtcLinkState | None]:
    """`hiprtcLinkCreate`, with the options of `HiprtcLinkCreateOpts`."""
    return hiprtc.hiprtcLinkCreate(*HiprtcLinkCreateOpts(**options))
