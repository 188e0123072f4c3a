"""The registry of everything that is kept for a library's handle.

An entry is found by a table's name and the handle's address, so it is the same whichever Python object or API's names
refer to the handle. Each library's handles have a table named after the library. Adapters add tables of their own.

Every operation is one atomic step on a dictionary, so the registry is thread-safe without a lock. A lock could
deadlock, since dropping an entry runs finalizers that may call the bindings again.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Holdings:
    """One handle's entry."""

    __slots__ = ("facts", "objects")

    def __init__(self) -> None:
        self.objects: dict[object, Any] = {}  # these must live as long as the handle
        self.facts: dict[str, float] = {}  # sizes and settings that the library does not give back


_tables: dict[str, dict[int, Holdings]] = {}


def entries(table: str) -> dict[int, Holdings]:
    """The table itself. It is always the same object, so the call path can keep a reference to it."""
    return _tables.setdefault(table, {})


def holdings(table: str, address: int) -> Holdings:
    """The handle's entry, which is created if there is none."""
    return entries(table).setdefault(address, Holdings())


def hold(table: str, address: int, name: object, value: object) -> None:
    """Keeps `value` alive until the handle is released, or until `name` is given another value."""
    holdings(table, address).objects[name] = value


def held(table: str, address: int, name: object, default: Any = None) -> Any:
    found = entries(table).get(address)
    return found.objects.get(name, default) if found else default


def release(table: str, address: int) -> Holdings | None:
    """Removes the handle's entry and returns it.

    Release before destroying the handle, because another thread may be given the same address as soon as it is
    destroyed. Keep the result until the call has returned, and `restore` it if the call failed.
    """
    return entries(table).pop(address, None)


def restore(table: str, address: int, released: Holdings | None) -> None:
    """Undoes `release`. Whatever another thread has added for the handle meanwhile is kept too."""
    if released is None:
        return
    entry = entries(table).setdefault(address, released)
    for name, value in released.objects.copy().items():
        entry.objects.setdefault(name, value)
    for name, fact in released.facts.copy().items():
        entry.facts.setdefault(name, fact)
