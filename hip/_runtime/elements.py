"""Element types, between NumPy's names, the array interface, the buffer protocol and DLPack."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from hip._imports import import_late

# By the array interface's code: the buffer protocol's format, then NumPy's other names.
_NUMBERS = {
    "b1": "? bool bool_ bool8",
    "i1": "b int8 byte",
    "u1": "B uint8 ubyte",
    "i2": "h int16 short",
    "u2": "H uint16 ushort",
    "i4": "i int32 intc",
    "u4": "I uint32 uintc",
    "i8": "q int64 l p n long longlong int int_ intp int0",
    "u8": "Q uint64 L P N ulong ulonglong uint uintp uint0",
    "f2": "e float16 half",
    "f4": "f float32 single",
    "f8": "d float64 double float float_",
    "f16": "g float128 longdouble longfloat",
    "c8": "Zf complex64 F csingle singlecomplex",
    "c16": "Zd complex128 D cdouble complex complex_ cfloat",
    "c32": "Zg complex256 G clongdouble clongfloat longcomplex",
}
_CODES = {name: code for code, names in _NUMBERS.items() for name in [code, *names.split()]}
_SIZED = {
    "void": "V",
    "void0": "V",
    "bytes": "S",
    "bytes_": "S",
    "bytes0": "S",
    "str": "U",
    "str_": "U",
    "unicode": "U",
}
_TIMES = re.compile(r"(?:(M8?|datetime64)|m8?|timedelta64)(\[\w+\])?")
_DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
# Types that DLPack has and NumPy lacks, by DLPack's code and bits.
_DLPACK_ONLY = {
    "bfloat16": (4, 16),
    "float8_e4m3fn": (10, 8),
    "float8_e4m3fnuz": (11, 8),
    "float8_e5m2": (12, 8),
    "float8_e5m2fnuz": (13, 8),
}


class Element(NamedTuple):
    given: str
    typestr: str  # the array interface's form
    size: int

    @property
    def buffer_format(self) -> bytes:
        names = _NUMBERS.get(self.typestr[1:])
        if not names:
            return f"{self.size}s".encode()
        order = ">" if self.typestr[0] == ">" else ""
        return (order + names.split()[0]).encode()

    def dtype(self) -> Any:
        if self.given in _DLPACK_ONLY:
            import_late("ml_dtypes")  # it registers these types with NumPy
            return import_late("numpy").dtype(self.given)
        return import_late("numpy").dtype(self.typestr)

    def dlpack_type(self) -> tuple[int, int]:
        if self.given in _DLPACK_ONLY:
            return _DLPACK_ONLY[self.given]
        if self.typestr[1:] not in _NUMBERS or self.typestr[0] == ">":
            raise BufferError(f"DLPack has no type for {self.given!r}")
        return _DLPACK_CODES[self.typestr[1]], 8 * self.size


def opaque(size: int) -> Element:
    return Element(f"|V{size}", f"|V{size}", size)


def named(typestr: object, itemsize: int | None = None) -> Element:
    """From one of NumPy's names, a dtype or a scalar class. `itemsize` completes a name such as "V"."""
    given = getattr(typestr, "__name__" if isinstance(typestr, type) else "str", typestr)
    if not isinstance(given, str):
        raise TypeError(f"typestr must be a string or a dtype, not {type(typestr).__name__}")
    order, name = ">" if given[:1] == ">" else "<", given.lstrip("<>=|")
    if name in _CODES:
        size = int(_CODES[name][1:])
        found = Element(given, ("|" if size == 1 else order) + _CODES[name], size)
    elif name in _DLPACK_ONLY:
        found = opaque(_DLPACK_ONLY[name][1] // 8)._replace(given=name)
    elif time := _TIMES.fullmatch(name):
        found = Element(given, f"{order}{'M' if time[1] else 'm'}8{time[2] or ''}", 8)
    elif (sized := re.fullmatch(r"([VSU])([1-9]\d{0,8})?", _SIZED.get(name, name))) and (sized[2] or itemsize):
        width = 4 if sized[1] == "U" else 1
        length = int(sized[2] or (itemsize or 0) // width)
        found = Element(given, f"{order if width > 1 else '|'}{sized[1]}{length}", length * width)
    else:
        raise ValueError(f"typestr {given!r} is no type of a fixed size that C can use")
    if itemsize not in (None, found.size):
        raise ValueError(f"itemsize is {itemsize}, and {given!r} takes {found.size} bytes")
    return found


def of_buffer(format_: str, size: int) -> Element:
    code = _CODES.get(format_.lstrip("<>=@!"), "")
    if code[1:] != str(size):
        return opaque(size)
    return named(f">{code}" if format_[:1] in (">", "!") else code)


def of_dlpack(code: int, bits: int, lanes: int) -> Element:
    names = {kind: name for name, kind in _DLPACK_ONLY.items()}
    letters = {number: letter for letter, number in _DLPACK_CODES.items()}
    name = names.get((code, bits)) or _CODES.get(f"{letters.get(code)}{bits / 8:g}")
    if name is None or lanes != 1:
        raise BufferError(f"DLPack's type of code {code}, {bits} bits and {lanes} lanes has no counterpart here")
    found = named(name)
    return found if name in _DLPACK_ONLY else found._replace(given=found.typestr)
