"""Python code around the few calls that a plan cannot describe. Annotations name these functions.

An adapter is called with the plain function, and then the arguments that were given, by name and in C's order. What
must outlive a call goes into the registry in `hip._runtime.lifetimes`.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from hip._runtime import core, lifetimes

Result = tuple[Any, ...]
Call = Callable[..., Result]
T = TypeVar("T")

STREAM_PER_THREAD = 2


def address_of(handle: Any) -> int:
    """Returns 0 for anything that is no handle. The call itself then refuses it, and names the argument."""
    try:
        return int(core.Handle(handle.__cuda_stream__()[1] if hasattr(handle, "__cuda_stream__") else handle))
    except (TypeError, ValueError, OverflowError):
        return 0


def host_integers(array: Any, element: Any, count: int) -> list[int]:
    """The first numbers of a host array that the call has already accepted; none for a null pointer."""
    if isinstance(array, list | tuple):
        return [int(each.value if hasattr(each, "value") else each) for each in array[:count]]
    numbers = element * max(count, 0)
    try:
        pointer, _ = core.host_memory(array)
    except ValueError:
        return list(numbers.from_buffer_copy(array))  # A NumPy integer that is no address was passed as the data.
    return list(numbers.from_address(int(pointer))) if pointer else []


def effective_stream(call: Call, given: dict[str, Any]) -> Any:
    """The call's stream. To the `_spt` functions, the null stream is the thread's own stream."""
    stream = given["hStream"] if "hStream" in given else given.get("stream")
    is_null = isinstance(stream, core.Pointer | int | None) and not stream
    return STREAM_PER_THREAD if is_null and call.__name__.endswith("_spt") else stream


def releasing(table: str, addresses: Iterable[int], call: Call, given: dict[str, Any]) -> Result:
    """Makes a call that destroys or resets these handles, and drops their entries if it succeeds."""
    released = {address: lifetimes.release(table, address) for address in addresses}
    succeeded = False
    try:
        result = call(**given)
        succeeded = not result[0]
    finally:
        if not succeeded:
            for address, holdings in released.items():
                lifetimes.restore(table, address, holdings)
    return result


def converted(kind: Callable[[Any], T], call: Call, name: str, value: object) -> T:
    """Returns `kind(value)`. A refusal names the function and the argument."""
    try:
        return kind(value)
    except (TypeError, ValueError, OverflowError, BufferError) as error:
        core.locate(error, f"{call.__name__}() argument {name!r}")
        raise
