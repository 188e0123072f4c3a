"""A library's signatures and enums, from the table that the build wrote, and C values as Python sees them."""

from __future__ import annotations

import ctypes
import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hip.backends._bridge.errors import Invalid, InvalidEnum, Unsupported

DType = np.dtype[Any]
_POINTER_MARKS = "*&"


@cache
def number_type(name: str) -> DType:
    """NumPy's type of that name, bfloat16 and the 8-bit floats included."""
    if name.startswith(("bfloat", "float8")):
        try:
            import ml_dtypes
        except ImportError:
            raise Unsupported(f"{name} needs the package ml_dtypes, which the extra [cpu] installs") from None
        kind: type[np.generic] = getattr(ml_dtypes, name)
        return np.dtype(kind)
    return np.dtype(name)


class Abi:
    def __init__(self, library: str) -> None:
        table = json.loads((Path(__file__).with_name("tables") / f"{library}.json").read_bytes())
        self._functions: dict[str, str] = table["functions"]
        self.constants: dict[str, Any] = table["constants"]
        self.records: dict[str, dict[str, Any]] = table["records"]
        self.enums: dict[str, dict[str, int]] = table["enums"]
        for dependency in table["depends"]:
            self.enums |= load(dependency).enums
        self.values: dict[str, int] = {
            name: value for members in self.enums.values() for name, value in members.items()
        }
        self._names = {enum: {v: name for name, v in reversed(members.items())} for enum, members in self.enums.items()}

    def __contains__(self, symbol: str) -> bool:
        return symbol in self._functions

    def signature(self, symbol: str) -> tuple[str, dict[str, str]]:
        """The result's type, and each parameter's."""
        result, *params = self._functions[symbol].split()
        return result, dict(param.split(":") for param in params)

    def prototype(self, symbol: str, raises: bool = False) -> Any:
        """`raises` is for a function that may leave a Python exception pending. It is called with the GIL held."""
        result, params = self.signature(symbol)
        make = ctypes.PYFUNCTYPE if raises else ctypes.CFUNCTYPE
        return make(*map(self._c_type, [result, *params.values()]))

    def arguments_struct(self, symbol: str) -> type[ctypes.Structure]:
        fields = [(name, self._c_type(spelling)) for name, spelling in self.signature(symbol)[1].items()]
        return type(symbol, (ctypes.Structure,), {"_fields_": fields})

    def _c_type(self, spelling: str) -> Any:
        if spelling[0] in _POINTER_MARKS:
            return ctypes.c_size_t
        if spelling[0] == "#":
            # Right for records of integers, and for all of over 16 bytes: no library here passes another by value.
            fields = [("data", ctypes.c_ubyte * self.records[spelling[1:]]["size"])]
            return type(spelling[1:], (ctypes.Structure,), {"_fields_": fields})
        if spelling == "float16":
            return ctypes.c_uint16
        return None if spelling == "void" else np.ctypeslib.as_ctypes_type(self.dtype(spelling))

    def dtype(self, spelling: str) -> DType:
        if spelling[0] in _POINTER_MARKS:
            return np.dtype(np.uintp)
        if spelling[0] == "#":
            return np.dtype(f"V{self.records[spelling[1:]]['size']}")
        return np.dtype(np.int32) if spelling[0] == "@" else number_type(spelling)

    def member(self, enum: str, value: int) -> str:
        """The first name of `value`; its digits if it has none."""
        return self._names[enum].get(value) or str(value)

    def decode(self, name: str, spelling: str, value: Any) -> Any:
        """A pointer as a `Pointer`, an enum as its member's name, a record as bytes, a number as itself."""
        if spelling[0] in _POINTER_MARKS:
            return Pointer(value, name, spelling, self)
        if spelling[0] == "@":
            return self.member(spelling[1:], value)
        if spelling == "float16":
            return float(np.uint16(value).view(np.float16))
        return bytes(value) if spelling[0] == "#" else value


@cache
def load(library: str) -> Abi:
    return Abi(library)


class Pointer(int):
    """An address that knows its parameter's name and type. Its methods treat it as the caller's own host memory."""

    name: str
    spelling: str
    abi: Abi

    def __new__(cls, address: int, name: str, spelling: str, abi: Abi) -> Pointer:
        self = super().__new__(cls, address)
        self.name, self.spelling, self.abi = name, spelling, abi
        return self

    @property
    def element(self) -> DType:
        """The type under all levels of pointer."""
        return self.abi.dtype(self.spelling.lstrip(_POINTER_MARKS))

    @property
    def is_indirect(self) -> bool:
        return self.spelling[1] in _POINTER_MARKS

    @property
    def is_const(self) -> bool:
        return self.spelling[self.is_indirect] == "&"

    def required(self) -> Pointer:
        if not self:
            raise Invalid(f"{self.name} is NULL")
        return self

    def read(self, size: int) -> bytes:
        return ctypes.string_at(self.required(), size) if size else b""

    def write(self, data: bytes) -> None:
        ctypes.memmove(self.required(), data, len(data))

    def items(self, count: int) -> list[Any]:
        dtype = self.abi.dtype(self.spelling[1:])
        return list(np.frombuffer(self.read(count * dtype.itemsize), dtype).tolist())

    def store(self, *values: float | str) -> None:
        """Writes numbers, addresses or enum members' names, one after another."""
        numbers = [self.abi.values[each] if isinstance(each, str) else each for each in values]
        self.write(np.array(numbers, self.abi.dtype(self.spelling[1:])).tobytes())


def known(name: str, member: str) -> str:
    """Refuses what `Abi.member` found no name for."""
    if not member.isidentifier():
        raise InvalidEnum(f"{name} is {member}, which is no member of its enum")
    return member


_DATA_TYPES = {
    "R_8I": "int8", "R_8U": "uint8", "R_32I": "int32", "R_16F": "float16", "R_16BF": "bfloat16",
    "R_32F": "float32", "R_64F": "float64", "C_32F": "complex64", "C_64F": "complex128",
}  # fmt: skip


def data_type(name: str, member: str) -> DType:
    """NumPy's type for a member of `hipDataType`."""
    found = _DATA_TYPES.get(known(name, member).partition("_")[2])
    if not found:
        raise Unsupported(f"{name} is {member}")
    return number_type(found)
