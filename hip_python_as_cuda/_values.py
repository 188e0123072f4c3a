"""The bases of the layer's classes, which behave as CUDA Python's do."""

from __future__ import annotations

import sys

from hip._runtime import core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _word_at(address: int, code: str) -> Any:
    import ctypes

    return getattr(ctypes, f"c_{'u' * (code[0] == 'u')}int{8 * int(code[1])}").from_address(address)


class Handle(core.Handle):
    """Handle(init_value=0, _ptr=0): `init_value` itself, or the value that is stored at the address `_ptr`."""

    __slots__ = ()

    def __init__(self, init_value: Any = 0, _ptr: int = 0) -> None:
        value = _word_at(_ptr, "u8").value if _ptr else init_value
        super().__init__(int(value) if hasattr(value, "__int__") else value)

    def getPtr(self) -> int:
        """The address at which this handle's value is stored."""
        return int(self.createRef())

    def __bool__(self) -> bool:
        return True

    def __index__(self) -> int:
        return core.Handle.__int__(self)


class Pointer(Handle):
    """A pointer to a C function."""

    __slots__ = ()


class Struct(core.Struct):
    """Its fields may be given by position or by name. With `_ptr`, it is a view of the memory at that address."""

    __slots__ = ()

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


class Number(int):
    """An integer with a C type of its own."""

    _code = "u8"

    def __new__(cls, init_value: Any = 0, _ptr: int = 0) -> Any:
        return int.__new__(cls, _word_at(_ptr, cls._code).value if _ptr else init_value)

    def getPtr(self) -> int:
        """The address at which this number is stored."""
        import ctypes

        stored = bytearray(self.to_bytes(int(self._code[1]), sys.byteorder, signed=self._code[0] == "i"))
        return ctypes.addressof(ctypes.c_char.from_buffer(vars(self).setdefault("_stored", stored)))

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {int(self)}>"


def sizeof(objType: type) -> int:
    """The size in bytes of the C type that one of the layer's classes stands for."""
    if isinstance(objType, type):
        if issubclass(objType, Struct):
            return objType.c_sizeof()
        if issubclass(objType, Handle | Number):
            return int(getattr(objType, "_code", "u8")[1])
    raise TypeError(f"sizeof() argument 'objType': {objType!r} is none of CUDA's types")
