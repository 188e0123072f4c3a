"""What an array field reads as."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class ArrayField(list[Any]):
    """A list of the field's elements. Assigning one writes it to the struct."""

    def __init__(self, items: list[Any], write: Callable[[list[Any]], None]) -> None:
        super().__init__(items)
        self._write = write

    def __setitem__(self, index: Any, value: Any) -> None:
        changed = list(self)
        changed[index] = value
        self._write(changed)
        super().__setitem__(slice(None), changed)

    def __reduce__(self) -> tuple[type, tuple[list[Any]]]:
        return list, (list(self),)
