"""The values of attributes, as the arrays that `hipdnnBackendSetAttribute` and `hipdnnBackendGetAttribute` carry."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from typing import Any

from hip._dnn_model.enums import ErrorCode
from hip._dnn_model.errors import GraphError
from hip._dnn_model.fields import Kind

_FORMATS = {
    "INT64": "q", "FLOAT": "f", "BOOLEAN": "?", "CHAR": "c", "BACKEND_DESCRIPTOR": "Q", "HANDLE": "Q", "VOID_PTR": "Q",
}  # fmt: skip


def _format(kind: Kind[Any], count: int) -> str:
    return f"={count}{_FORMATS.get(kind.c_type, 'i')}"


def size_of(kind: Kind[Any], count: int) -> int:
    return struct.calcsize(_format(kind, count))


class Codec:
    """Descriptors, handles and pointers are integers here, and text may be raw bytes."""

    def __init__(self, numbers: Mapping[str, int]) -> None:
        """`numbers` holds the members of hipDNN's enums, which differ between its versions."""
        self._numbers = numbers

    def find(self, name: str) -> int | None:
        """The value of `HIPDNN_<name>`. Names lose the suffix `_EXT` when cuDNN gains a twin."""
        return self._numbers.get(f"HIPDNN_{name}", self._numbers.get(f"HIPDNN_{name}_EXT"))

    def number(self, name: str) -> int:
        number = self.find(name)
        if number is None:
            raise GraphError(f"this version of hipDNN has no HIPDNN_{name}", ErrorCode.GRAPH_NOT_SUPPORTED)
        return number

    def encode(self, kind: Kind[Any], value: Any) -> tuple[int, bytes]:
        """The count of elements, and their bytes."""
        if kind.c_type == "CHAR":
            data = value if isinstance(value, bytes) else value.encode(errors="surrogatepass")
            return len(data), data
        values = value if kind.many else [value]
        if kind.enum:
            values = [self.number(kind.c_member.format(each.name)) for each in values]
        return len(values), struct.pack(_format(kind, len(values)), *values)

    def decode(self, kind: Kind[Any], data: bytes) -> Any:
        if kind.c_type == "CHAR":
            return data.rstrip(b"\0").decode(errors="surrogatepass")
        values = list(struct.unpack(_format(kind, len(data) // size_of(kind, 1)), data))
        if kind.enum:
            members = {self.find(kind.c_member.format(each.name)): each for each in kind.enum}
            if unknown := [each for each in values if each not in members]:
                raise GraphError(f"{unknown[0]} is not a {kind.enum.__name__}")
            values = [members[each] for each in values]
        return values if kind.many else values[0]
