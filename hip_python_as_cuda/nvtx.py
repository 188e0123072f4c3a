"""NVIDIA's `nvtx` package over roctx, whose marks and ranges rocprof shows.

roctx knows only messages. A domain's name goes in front of the message; colours, categories and payloads are dropped.
"""

from __future__ import annotations

import functools
import os
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from hip import croctx, roctx

__all__ = ["Domain", "annotate", "enabled", "end_range", "get_domain", "mark", "pop_range", "push_range", "start_range"]

F = TypeVar("F", bound=Callable[..., Any])


@functools.cache
def enabled() -> bool:
    """False if NVTX_DISABLE is set or there is no roctx. Annotations then do nothing."""
    if os.environ.get("NVTX_DISABLE"):
        return False
    try:
        croctx._library.address("roctxMarkA")
    except RuntimeError as error:
        warnings.warn(f"nvtx: annotations are not recorded. {error}", RuntimeWarning, stacklevel=2)
        return False
    return True


@dataclass
class EventAttributes:
    message: str | None = None
    color: object = None
    category: object = None
    payload: object = None


class _OpenRanges(threading.local):
    def __init__(self) -> None:
        self.ids: list[int] = []


class Domain:
    """roctx has one stack of ranges for each thread, which the default domain uses. A named domain's ranges must nest
    only among themselves, so it keeps its own stack, of ranges that start and end freely."""

    def __init__(self, name: str | None = None) -> None:
        self.name, self._open = name, _OpenRanges()

    def get_registered_string(self, string: str) -> str:
        return string

    def get_event_attributes(
        self, message: str | None = None, color: object = None, category: object = None, payload: object = None
    ) -> EventAttributes:
        return EventAttributes(message, color, category, payload)

    def _text(self, attributes: EventAttributes | None, fields: dict[str, Any]) -> bytes:
        message = EventAttributes(**{**vars(attributes or EventAttributes()), **fields}).message or ""
        text = f"{self.name}: {message}" if self.name else str(message)
        return text.replace("\0", r"\0").encode(errors="backslashreplace")

    def mark(self, attributes: EventAttributes | None = None, **fields: Any) -> None:
        if enabled():
            roctx.roctxMarkA(self._text(attributes, fields))

    def start_range(self, attributes: EventAttributes | None = None, **fields: Any) -> int:
        return roctx.roctxRangeStartA(self._text(attributes, fields))[0] if enabled() else 0

    def end_range(self, range_id: int) -> None:
        if enabled():
            roctx.roctxRangeStop(range_id)

    def push_range(self, attributes: EventAttributes | None = None, **fields: Any) -> None:
        if self.name:
            self._open.ids.append(self.start_range(attributes, **fields))
        elif enabled():
            roctx.roctxRangePushA(self._text(attributes, fields))

    def pop_range(self) -> None:
        if self._open.ids:
            self.end_range(self._open.ids.pop())
        elif not self.name and enabled():
            roctx.roctxRangePop()


_domains: dict[str | None, Domain] = {}


def get_domain(name: str | None = None) -> Domain:
    return _domains.get(name) or _domains.setdefault(name, Domain(name))


def mark(
    message: str | None = None,
    color: object = "blue",
    domain: str | None = None,
    category: object = None,
    payload: object = None,
) -> None:
    get_domain(domain).mark(message=message)


def push_range(
    message: str | None = None,
    color: object = "blue",
    domain: str | None = None,
    category: object = None,
    payload: object = None,
) -> None:
    get_domain(domain).push_range(message=message)


def pop_range(domain: str | None = None) -> None:
    get_domain(domain).pop_range()


def start_range(
    message: str | None = None,
    color: object = None,
    domain: str | None = None,
    category: object = None,
    payload: object = None,
) -> tuple[int, str | None]:
    """Starts a range that any thread may end, by passing the result to `end_range`."""
    return get_domain(domain).start_range(message=message), domain


def end_range(range_id: tuple[int, str | None]) -> None:
    get_domain(range_id[1]).end_range(range_id[0])


@dataclass(eq=False)
class annotate:
    """A range around a `with` block, or around each call of a decorated function, whose name is the default message."""

    message: str | None = None
    color: object = None
    domain: str | None = None
    category: object = None
    payload: object = None

    def __enter__(self) -> annotate:
        push_range(self.message, domain=self.domain)
        return self

    def __exit__(self, *exception: object) -> None:
        pop_range(self.domain)

    def __call__(self, func: F) -> F:
        around = annotate(self.message or func.__name__, domain=self.domain)

        @functools.wraps(func)
        def annotated(*arguments: Any, **keywords: Any) -> Any:
            with around:
                return func(*arguments, **keywords)

        return cast(F, annotated)
