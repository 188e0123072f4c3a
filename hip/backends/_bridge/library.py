"""Python functions as C functions, each made when its symbol is first asked for."""

from __future__ import annotations

import ctypes
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from hip.backends._bridge import _entries, abi
from hip.backends._bridge.errors import Refused, log, raise_if_interrupted

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Call:
    """One call of a function of a family."""

    match: re.Match[str]  # of the family's pattern, on the symbol
    arguments: dict[str, Any]


class _Current(threading.local):
    symbol = ""  # the function that this thread is in


current = _Current()
_strings_lock = threading.RLock()  # a finalizer may call a library while its thread holds this


@lru_cache(1024)
def _c_string(text: str) -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(text.encode())


def _lasting_address(text: str) -> int:
    """Threads that miss the cache together would each make a string, and it would keep only one of them alive."""
    with _strings_lock:
        return ctypes.addressof(_c_string(text))


class Library:
    """A function that returns None succeeds. One that returns `str` gives an enum's member or a lasting C string."""

    def __init__(self, name: str, success: str, statuses: dict[type[BaseException], str]) -> None:
        """`statuses` gives the status for each class of exception; the nearest base class counts."""
        self.abi = abi.load(name)
        self.last_error = ""
        self._success, self._statuses = success, statuses
        self._families: list[tuple[re.Pattern[str], Callable[[Call], Any]]] = []

    def family(self, pattern: str) -> Callable[[F], F]:
        """Exports a function that takes a `Call` under every symbol that `pattern` matches whole."""

        def register(function: F) -> F:
            self._families.append((re.compile(pattern), function))
            return function

        return register

    def function(self, pattern: str) -> Callable[[F], F]:
        """Likewise for one that takes C's arguments in order, as `Abi.decode` gives them."""

        def register(function: F) -> F:
            self.family(pattern)(lambda call: function(*call.arguments.values()))
            return function

        return register

    def resolve(self, symbol: str) -> int | None:
        if symbol in self.abi:
            for pattern, function in self._families:
                if match := pattern.fullmatch(symbol):
                    return _entries.bind(symbol, self._entry(match, function))
        return None

    def status(self, error: BaseException) -> str:
        return next((self._statuses[c] for c in type(error).__mro__ if c in self._statuses), self._statuses[Exception])

    def _entry(self, match: re.Match[str], function: Callable[[Call], Any]) -> Callable[[int], int]:
        symbol, decode, values = match.string, self.abi.decode, self.abi.values
        result, params = self.abi.signature(symbol)
        struct = self.abi.arguments_struct(symbol)

        def entry(address: int) -> int:
            try:
                current.symbol = symbol
                raw = struct.from_address(address)
                arguments = {name: decode(name, spelling, getattr(raw, name)) for name, spelling in params.items()}
                returned = function(Call(match, arguments))
                if result[0] == "@":
                    return values[returned or self._success]
                return _lasting_address(returned) if isinstance(returned, str) else returned or 0
            except Exception as error:
                raise_if_interrupted(error)
                self.last_error = f"{symbol}: {error}"
                log.warning("%s", self.last_error, exc_info=not isinstance(error, Refused))
                return values[self.status(error)] if result[0] == "@" else 0

        return entry
