"""Python around the few calls whose arguments must outlive them. Annotations name these functions.

An adapter gets the plain function, then the arguments that were given, by name.
"""

from collections.abc import Callable
from typing import Any

from hip._runtime import core

Result = tuple[Any, ...]
Call = Callable[..., Result]


def address_of(handle: object) -> int:
    """0 for what is no handle: the call itself refuses that, and names the argument."""
    try:
        return int(core.Handle(handle))
    except (TypeError, ValueError, OverflowError):
        return 0
