"""Python around the few calls whose arguments must outlive them. Annotations name these functions.

An adapter gets the plain function, then the arguments that were given, by name.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from hip._runtime import core

Result = tuple[Any, ...]
Call = Callable[..., Result]
T = TypeVar("T")

_STREAM_PER_THREAD = 2


def address_of(handle: object) -> int:
    """0 for what is no handle: the call itself refuses that, and names the argument."""
    try:
        return int(core.Handle(handle))
    except (TypeError, ValueError, OverflowError):
        return 0


def effective_stream(call: Call, given: dict[str, Any]) -> Any:
    """To the `_spt` functions, the null stream is the thread's own."""
    stream = given["stream"]
    is_null = isinstance(stream, core.Pointer | int | None) and not stream
    return _STREAM_PER_THREAD if is_null and call.__name__.endswith("_spt") else stream


def released(table: dict[int, Any], call: Call, given: dict[str, Any]) -> Result:
    """Calls a function that destroys its one argument, and drops what `table` holds for it."""
    address = address_of(*given.values())
    # First, since another thread may be given the same address as soon as the call returns.
    held = table.pop(address, None)
    result = call(**given)
    if result[0] and held:
        table[address] = held
    return result


def converted(kind: Callable[[Any], T], call: Call, name: str, value: object) -> T:
    """`kind(value)`, whose refusal names the function and the argument."""
    try:
        return kind(value)
    except (TypeError, ValueError, OverflowError, BufferError) as error:
        raise core.locate(error, f"{call.__name__}() argument {name!r}") from None
