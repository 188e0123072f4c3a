"""Descriptors of hipDNN's C API, by name, and a graph's lowering to them."""

from __future__ import annotations

import copy
import ctypes
import weakref
from functools import cache
from typing import Any

from hip import hipdnn
from hip._dnn_model import codec, model, scalars
from hip._dnn_model.enums import ErrorCode
from hip._dnn_model.errors import GraphError
from hip._dnn_model.fields import INTEGER, TEXT, Kind, Record, list_of
from hip._dnn_model.tensor import Tensor

DESCRIPTOR = Kind("BACKEND_DESCRIPTOR", int)
DESCRIPTORS = list_of(DESCRIPTOR)
HANDLE = Kind("HANDLE", int)
POINTER = Kind("VOID_PTR", int)


@cache
def names() -> codec.Codec:
    members = {name: getattr(hipdnn, name) for name in dir(hipdnn) if name.startswith("HIPDNN_")}
    return codec.Codec({name: value for name, value in members.items() if isinstance(value, int)})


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


class Descriptor:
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


def _describe(kind: str, record: Record, tensors: dict[Tensor, Descriptor]) -> Descriptor:
    descriptor = Descriptor.create(kind)
    for name, field in record.fields.items():
        value = field.__get__(record)
        # A default is left out, as an earlier hipDNN may lack its attribute.
        if not field.is_set(record) or (value == field.default and not field.required):
            continue
        if field.role == "parameter":
            descriptor.set(record.c_attribute(field), field.kind, value)
        elif name == "ragged_offset" and names().find("ATTR_TENSOR_RAGGED_OFFSET_MULTIPLIER") is None:
            descriptor.set(record.c_attribute(field), INTEGER, value.uid)  # before the multiplier, it was a UID
        else:
            linked = [tensors[each] for each in value] if field.kind.many else tensors[value]
            descriptor.set(record.c_attribute(field), field.kind, linked)
    return descriptor


def lower(graph: model.Model, handle: Any) -> Descriptor:
    """The finalised operation graph of a complete model whose tensors have UIDs."""
    tensors: dict[Tensor, Descriptor] = {}
    for tensor in model.tensors_of(graph.operations):
        # `tensor_like` marks every host array as passed by value, but only a scalar can be.
        lowered = copy.copy(tensor).set_is_pass_by_value(tensor.runtime and tensor.get_volume() == 1)
        descriptor = _describe("TENSOR_DESCRIPTOR", lowered, tensors)
        if tensor.value is not None:
            descriptor.set("TENSOR_VALUE", TEXT, scalars.pack(tensor.value, tensor.data_type))
        tensors[tensor] = descriptor.finalize()
    operations = [_describe(f"OPERATION_{each.c_descriptor}", each, tensors).finalize() for each in graph.operations]
    whole = _describe("OPERATIONGRAPH_DESCRIPTOR", graph, {})
    return (
        whole.set("OPERATIONGRAPH_HANDLE", HANDLE, handle).set("OPERATIONGRAPH_OPS", DESCRIPTORS, operations).finalize()
    )
