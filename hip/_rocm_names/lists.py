"""hip-python 10's arrays of numbers and addresses, which can be allocated and read back.

Unlike their namesakes in `hip.types`, they are sequences: `array[n]` is an element, and not a pointer `n` bytes on.
"""

from __future__ import annotations

import array
import ctypes
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, TypeVar

from hip import types
from hip._runtime.core import host_memory

S = TypeVar("S", bound="_Sequence")


class _Sequence(types.Pointer):
    _element: ClassVar[Any]

    def __init__(self, pyobj: object = None) -> None:
        if isinstance(pyobj, list | tuple):
            values = tuple(pyobj)  # another thread may change a list
            super().__init__(self._packed(values))
            self._size = len(values) * ctypes.sizeof(self._element)
        else:
            super().__init__(pyobj)
            self._size = host_memory(self)[1] if self else 0

    def _packed(self, values: Sequence[Any]) -> object:
        """`array` refuses a number that is out of range, where ctypes would wrap it round."""
        return array.array(self._element._type_, [getattr(each, "value", each) for each in values])

    @classmethod
    def fromObj(cls: type[S], pyobj: object) -> S:
        return pyobj if isinstance(pyobj, cls) else cls(pyobj)

    @classmethod
    def allocate(cls: type[S], count: int) -> S:
        """An array of `count` zeros."""
        if count < 0:
            raise ValueError(f"{cls.__name__}.allocate() argument 'count': {count} is negative")
        return cls((cls._element * count)())

    def _elements(self) -> Any:
        return (self._element * len(self)).from_address(int(self))

    def __len__(self) -> int:
        if self._size < 0:
            raise TypeError(f"this {type(self).__name__} was made from a bare address, so its length is not known")
        return self._size // ctypes.sizeof(self._element)

    def __getitem__(self, index: Any) -> Any:
        return self._elements()[index]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def to_list(self) -> list[Any]:
        return list(self)

    def to_tuple(self) -> tuple[Any, ...]:
        return tuple(self)


class ListOfPointer(_Sequence):
    _element = ctypes.c_size_t

    def _packed(self, values: Sequence[Any]) -> object:
        return types.ListOfPointer(values)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return list(map(types.Pointer, found)) if isinstance(index, slice) else types.Pointer(found)


class ListOfBytes(_Sequence):
    _element = ctypes.c_char_p

    def _packed(self, values: Sequence[Any]) -> object:
        return types.ListOfBytes(values)


class ListOfInt(_Sequence):
    _element = ctypes.c_int


class ListOfUnsigned(_Sequence):
    _element = ctypes.c_uint


class ListOfUnsignedLong(_Sequence):
    _element = ctypes.c_ulong


class ListOfUInt64(ListOfUnsignedLong):
    pass


class ListOfLong(_Sequence):
    _element = ctypes.c_long


class ListOfInt64(ListOfLong):
    pass


class _Single(_Sequence):
    """A pointer to one value, for a function to read or to fill."""

    def __init__(self, pyobj: object = None) -> None:
        if isinstance(pyobj, list | tuple) and len(pyobj) != 1:
            raise ValueError(f"{type(self).__name__}() takes a list of one element, and this has {len(pyobj)}")
        super().__init__(pyobj)
        if self._size < 0:
            self._size = ctypes.sizeof(self._element)

    @classmethod
    def allocate(cls: type[S], count: int = 1) -> S:
        return super().allocate(count)

    @property
    def value(self) -> int:
        return int(self[0])

    @value.setter
    def value(self, value: int) -> None:
        self._elements()[0] = type(self)([value])[0]


class PointerToInt(_Single, ListOfInt):
    pass


class PointerToUnsigned(_Single, ListOfUnsigned):
    pass


class PointerToLong(_Single, ListOfLong):
    pass


class PointerToInt64(_Single, ListOfInt64):
    pass


class PointerToUnsignedLong(_Single, ListOfUnsignedLong):
    pass


class PointerToUInt64(_Single, ListOfUInt64):
    pass
