from collections.abc import Callable

def bind(symbol: str, function: Callable[[int], int], /) -> int | None:
    """The address of the C function, which calls the first `function` bound with the address of its arguments."""
