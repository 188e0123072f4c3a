"""The programs that do the timing. Some of them also run under a peer's interpreter."""

from typing import Any


def made(result: tuple[Any, ...]) -> Any:
    """The last item of a call that must succeed. Unlike `hip.check`, it is there for the peers too."""
    if result[0]:
        raise RuntimeError(f"a call returned {result[0]!r}")
    return result[-1]
