"""The bases of the layer's classes, which behave as CUDA Python's do."""

from __future__ import annotations

import sys

from hip._runtime import core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _ctypes_word(code: str) -> Any:
    import ctypes

    return getattr(ctypes, {"i4": "c_int32", "u4": "c_uint32", "i8": "c_int64", "u8": "c_uint64"}[code])


def _public(value: object, names: list[str]) -> list[str]:
    """CUDA Python's objects show only their fields and `getPtr`, and programs list fields with `dir`."""
    return [*(name for name in object.__dir__(value) if name.startswith("__")), "getPtr", *names]


class Stored:
    """A handle or a number that lives in memory, so that its value is whatever that memory holds when it is used.

    The classes' own instances carry their values within them. To `isinstance`, this is an instance of its class.
    """

    __slots__ = ("_kind", "_word")

    def __init__(self, kind: Any, address: int) -> None:
        """With no address, it has memory of its own."""
        word = _ctypes_word(kind._code)
        self._kind, self._word = kind, word.from_address(address) if address else word()

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._kind

    def getPtr(self) -> int:
        """The address at which the value is stored."""
        return sys.modules["ctypes"].addressof(self._word)  # type: ignore[no-any-return]

    def _current_value(self) -> Any:
        return self._kind(self._word.value)

    def __int__(self) -> int:
        return self._word.value  # type: ignore[no-any-return]

    __index__ = __int__

    def __getattr__(self, name: str) -> Any:
        if name not in ("__cuda_stream__", "as_c_void_p"):
            raise AttributeError(f"{self._kind.__name__!r} object has no attribute {name!r}")
        return getattr(self._current_value(), name)

    def __eq__(self, other: object) -> bool:
        return bool(self._current_value() == (other._current_value() if type(other) is Stored else other))

    def __hash__(self) -> int:
        return hash(self._current_value())

    def __reduce__(self) -> Any:
        return self._current_value().__reduce_ex__(2)

    def __repr__(self) -> str:
        return repr(self._current_value())

    def __dir__(self) -> list[str]:
        return _public(self, [])


class Handle(core.Handle):
    """Handle(init_value=0, _ptr=0): `init_value` itself, or the handle that lives at the address `_ptr`."""

    __slots__ = ()
    _code = "u8"

    def __new__(cls, init_value: Any = 0, _ptr: int = 0) -> Any:
        return Stored(cls, _ptr) if _ptr else core.Handle.__new__(cls)

    def __init__(self, init_value: Any = 0, _ptr: int = 0) -> None:
        super().__init__(int(init_value) if hasattr(init_value, "__int__") else init_value)

    def getPtr(self) -> int:
        """The address at which this handle's value is stored."""
        return int(self.createRef())

    def __bool__(self) -> bool:
        return True

    def __index__(self) -> int:
        return core.Handle.__int__(self)

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"<{name} {int(self) if name == 'CUdeviceptr' else hex(self)}>"

    def __dir__(self) -> list[str]:
        return _public(self, [])


class Pointer(Handle):
    """A pointer to a C function."""

    __slots__ = ()


class Struct(core.Struct):
    """Its fields may be given by position or by name. With `_ptr`, it is a view of the memory at that address."""

    __slots__ = ()
    _address_fields: frozenset[str] = frozenset()

    def __init__(self, *values: Any, _ptr: int = 0, **named: Any) -> None:
        if _ptr and (values or named):
            raise TypeError(f"{type(self).__name__}() takes either fields or _ptr")
        if _ptr:
            core.Pointer.__init__(self, _ptr)
        else:
            super().__init__(*values, **named)

    def getPtr(self) -> int:
        """The struct's address."""
        return int(self)

    def _line(self, name: str) -> str:
        value = getattr(self, name)
        if isinstance(value, Struct):
            return "\n    ".join([f"{name} :", *repr(value).splitlines()])
        if name == "luid" or type(self).__name__ == "CUuuid_st":
            return f"{name} : {value.hex()}"
        if name == "name" and isinstance(value, bytes):
            return f"{name} : {value.decode(errors='replace')}"
        if isinstance(value, int) and not isinstance(value, Number):
            return f"{name} : {hex(value) if name in self._address_fields else int(value)}"
        return f"{name} : {value}"

    def __repr__(self) -> str:
        return "\n".join(map(self._line, self.PROPERTIES())) if int(self) else ""

    def __dir__(self) -> list[str]:
        return _public(self, self.PROPERTIES())


def chars_property(field: Any, offset: int, length: int) -> property:
    """A char array that also takes a list of numbers, and text that leaves no room for a NUL."""

    def write(record: Struct, value: Any) -> None:
        if isinstance(value, list | tuple):
            if not all(hasattr(each, "__index__") and -128 <= each < 256 for each in value):
                raise ValueError(f"{type(record).__name__}.{field.name}: each item must be an integer that fits a char")
            value = bytes(int(each) % 256 for each in value)
        if isinstance(value, bytes | bytearray) and len(value) == length:
            memoryview(record)[offset : offset + length] = value
        else:
            field.__set__(record, value)

    return property(lambda record: field.__get__(record, None), write, doc=field.__doc__)


class Number(int):
    """An integer with a C type of its own. One that is made without a value is there for C to fill in."""

    _code = "u8"

    def __new__(cls, init_value: Any = None, _ptr: int = 0) -> Any:
        if _ptr or init_value is None:
            return Stored(cls, _ptr)
        number = int.__new__(cls, init_value)
        if _ctypes_word(cls._code)(number).value != number:
            raise OverflowError(f"{cls.__name__}() argument 'init_value': {int(number)} does not fit its C type")
        return number

    def getPtr(self) -> int:
        """The address at which this number is stored."""
        stored = vars(self).setdefault("_word", _ctypes_word(self._code)(int(self)))
        return sys.modules["ctypes"].addressof(stored)  # type: ignore[no-any-return]

    def __getstate__(self) -> None:
        """A pickle has the number alone."""

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {int(self)}>"

    def __dir__(self) -> list[str]:
        return _public(self, [])


def sizeof(objType: type) -> int:
    """The size in bytes of the C type that one of the layer's classes stands for."""
    if isinstance(objType, type):
        if issubclass(objType, Struct):
            return objType.c_sizeof()
        if issubclass(objType, Handle | Number):
            return int(objType._code[1])
    raise TypeError(f"sizeof() argument 'objType': {objType!r} is none of CUDA's types")
