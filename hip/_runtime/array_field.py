"""The list that a struct's array field is read as."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable
from functools import partial
from typing import Any

# A change reads the whole field and writes it back, which would undo another thread's change to another element.
_changing = RLock()


def _writing_through(name: str) -> Callable[..., Any]:
    def method(self: ArrayField, *arguments: Any, **keywords: Any) -> Any:
        with _changing:
            # The field is read again, since it may have changed since this list was made.
            items = self._read()
            length = len(items)
            result = getattr(items, name)(*arguments, **keywords)
            if self._fixed and len(items) != length:
                raise TypeError(f"an array field always has {length} elements")
            self._write(items)
        self._refresh()
        return self if result is items else result

    return method


class ArrayField(list[Any]):
    """A list of the field's elements. Every change in place is written to the struct, or is refused."""

    def __init__(self, read: Callable[[], list[Any]], write: Callable[[list[Any]], None], fixed: bool) -> None:
        """A C array has a `fixed` length. The list behind a pointer field does not."""
        self._read, self._write, self._fixed = read, write, fixed
        self._refresh()

    def _refresh(self) -> None:
        items = self._read()
        for index, item in enumerate(items):
            if isinstance(item, list):
                items[index] = ArrayField(partial(self._row, index), partial(self.__setitem__, index), fixed=True)
        list.__setitem__(self, slice(None), items)

    def _row(self, index: int) -> Any:
        return self._read()[index]

    def __reduce__(self) -> tuple[type, tuple[list[Any]]]:
        return list, (list(self),)


for _name in ("append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"):
    setattr(ArrayField, _name, _writing_through(_name))
for _name in ("__setitem__", "__delitem__", "__iadd__", "__imul__"):
    setattr(ArrayField, _name, _writing_through(_name))
