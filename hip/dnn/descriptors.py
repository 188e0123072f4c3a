"""Descriptors of hipDNN's C API, whose kinds and attributes are given by name."""

from __future__ import annotations

import ctypes
import weakref
from typing import TYPE_CHECKING, Any, NoReturn

from hip import hipdnn
from hip._dnn_model import codec
from hip._dnn_model.enums import ErrorCode
from hip._dnn_model.errors import GraphError
from hip._dnn_model.fields import Kind, list_of
from hip.dnn.library import names

if TYPE_CHECKING:
    from typing_extensions import Self

DESCRIPTOR = Kind("BACKEND_DESCRIPTOR", int)
DESCRIPTORS = list_of(DESCRIPTOR)
HANDLE = Kind("HANDLE", int)
POINTER = Kind("VOID_PTR", int)


def last_error() -> str:
    message = ctypes.create_string_buffer(hipdnn.HIPDNN_ERROR_STRING_MAX_LENGTH)
    hipdnn.hipdnnPeekLastErrorString_ext(message, len(message))
    return message.value.decode(errors="replace")


def checked(result: tuple[Any, ...], bad_parameter: ErrorCode = ErrorCode.HIPDNN_BACKEND_ERROR) -> Any:
    """A call's last result. A failure raises `GraphError`, with the library's own words."""
    if status := result[0]:
        code = bad_parameter if "BAD_PARAM" in status.name else ErrorCode.HIPDNN_BACKEND_ERROR
        code = ErrorCode.GRAPH_NOT_SUPPORTED if status.name.endswith("NOT_SUPPORTED") else code
        raise GraphError(f"{last_error()} ({status.name})", code)
    return result[-1]


class Shared:
    """The owner of something in hipDNN. A copy is the same object, so it cannot outlive what it owns."""

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle a {type(self).__name__}: it belongs to this process")


class Descriptor(Shared):
    """It is destroyed with this object, which keeps alive the descriptors that it refers to."""

    def __init__(self, address: int, *held: object) -> None:
        self.address, self._held = address, list(held)
        weakref.finalize(self, hipdnn.hipdnnBackendDestroyDescriptor, address).atexit = False

    @classmethod
    def create(cls, kind: str, *held: object) -> Descriptor:
        return cls(int(checked(hipdnn.hipdnnBackendCreateDescriptor(names().number(f"BACKEND_{kind}")))), *held)

    def __index__(self) -> int:
        return self.address

    def _numbers(self, attribute: str, kind: Kind[Any]) -> tuple[int, Any, Any]:
        return self.address, names().number(f"ATTR_{attribute}"), names().number(f"TYPE_{kind.c_type}")

    def set(self, attribute: str, kind: Kind[Any], value: Any) -> Descriptor:
        checked(hipdnn.hipdnnBackendSetAttribute(*self._numbers(attribute, kind), *names().encode(kind, value)))
        self._held.append(value)
        return self

    def finalize(self) -> Descriptor:
        checked(hipdnn.hipdnnBackendFinalize(self.address))
        return self

    def count(self, attribute: str, kind: Kind[Any]) -> int:
        return int(checked(hipdnn.hipdnnBackendGetAttribute(*self._numbers(attribute, kind), 0, None)))

    def get(self, attribute: str, kind: Kind[Any]) -> Any:
        count = self.count(attribute, kind) if kind.many or kind.c_type == "CHAR" else 1
        data = bytearray(codec.size_of(kind, count))
        if count:
            checked(hipdnn.hipdnnBackendGetAttribute(*self._numbers(attribute, kind), count, data))
        return names().decode(kind, bytes(data))

    def fill(self, attribute: str, targets: list[Descriptor]) -> list[Descriptor]:
        """For an attribute that is written into the caller's descriptors."""
        count, data = names().encode(DESCRIPTORS, targets)
        numbers = self._numbers(attribute, DESCRIPTORS)
        return targets[: checked(hipdnn.hipdnnBackendGetAttribute(*numbers, count, bytearray(data)))]
