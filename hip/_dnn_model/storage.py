"""Graphs as JSON, in AMD's schema, and in our own binary form, which wraps that JSON."""

from __future__ import annotations

import base64
import json
import math
import struct
import zlib
from enum import Enum
from typing import Any

from hip._dnn_model import composed, enums
from hip._dnn_model.enums import DataType, ErrorCode, PaddingMode, PointwiseMode
from hip._dnn_model.errors import GraphError, require
from hip._dnn_model.fields import Field, Record, accepted, instance_of
from hip._dnn_model.model import MAX_OPERATIONS, OPERATIONS, Model, complete, tensors_of
from hip._dnn_model.norms import LayernormAttributes
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import Tensor

MAX_BYTES = 16 << 20
GRAPH, PLAN = 1, 2  # what a binary form holds; a plan is a graph whose engine is chosen
_MAGIC, _VERSION = b"hipb-dnn", 1
_HEADER = struct.Struct("<8sHHqII")  # magic, version, contents, engine, the JSON's length, CRC-32 of all the rest
_NEWEST_API = (1, 4)
_TYPES = {each.json_type or each.__name__: each for each in (*OPERATIONS, *composed.OPERATIONS)}
_LOWER_CASE = (DataType, PointwiseMode, PaddingMode, enums.ReductionMode, enums.ResampleMode)
_IRREGULAR: dict[Enum, str] = {
    DataType.NOT_SET: "unset", PointwiseMode.MAX: "max_op", PointwiseMode.MIN: "min_op",
    PaddingMode.NOT_SET: "padding_not_set",
}  # fmt: skip
_VALUE_TYPES = {
    DataType.FLOAT: "Float32Value", DataType.DOUBLE: "Float64Value", DataType.HALF: "Float16Value",
    DataType.BFLOAT16: "BFloat16Value", DataType.UINT8: "Float8Value", DataType.INT32: "Int32Value",
    DataType.INT64: "Int64Value", DataType.BOOLEAN: "BoolValue",
}  # fmt: skip
_NOT_FINITE = ("inf", "-inf", "nan")  # JSON has no numbers for these


def _spell(record: Record, value: Any) -> Any:
    if isinstance(value, list):
        return [_spell(record, each) for each in value]
    if isinstance(value, Tensor):
        return value.uid
    if isinstance(value, enums.NormFwdPhase) and isinstance(record, LayernormAttributes):
        return value.value
    if isinstance(value, Enum):
        return _IRREGULAR.get(value) or (value.name.lower() if isinstance(value, _LOWER_CASE) else value.name)
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _section(record: Record, field: Field[Any]) -> str:
    return (
        record.json_sections[field.role] if isinstance(record, Operation) and field.name not in Operation.fields else ""
    )


def _write(record: Record) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for field in record.fields.values():
        value = field.__get__(record)
        if value is not None or (isinstance(record, Operation) and not record.json_omits_unset):
            section = _section(record, field)
            (entry.setdefault(section, {}) if section else entry)[field.key] = _spell(record, value)
    return entry


def _write_tensor(tensor: Tensor) -> dict[str, Any]:
    if tensor.value is None:
        return _write(tensor)
    return {**_write(tensor), "value_type": _VALUE_TYPES[tensor.data_type], "value": _spell(tensor, tensor.value)}


def _minor_api(tensor: Tensor) -> int:
    """The minor version of hipDNN's engine API that first had what `tensor` uses."""
    if tensor.has_ragged_offset_multiplier():
        return 4
    return 3 if tensor.ragged_offset or tensor.alignment != 16 else 2 if tensor.runtime else 0


def to_json(model: Model, **more: Any) -> str:
    """Of a complete model whose tensors have UIDs."""
    tensors = tensors_of(model.operations)
    document = {
        **_write(model),
        **more,
        "nodes": [{**_write(each), "type": each.json_type or type(each).__name__} for each in model.operations],
        "tensors": [_write_tensor(each) for each in tensors],
        "min_required_engine_api_version": {"major": 1, "minor": max(map(_minor_api, tensors), default=0), "patch": 0},
    }
    text = json.dumps(document, sort_keys=True, separators=(",", ":"))
    _check_size(len(text))
    return text


def _check_size(size: int) -> None:
    require(size <= MAX_BYTES, f"the graph's JSON has {size} bytes, and the limit is {MAX_BYTES}")


def _take(entry: Any, key: str, class_: type, default: Any = None) -> Any:
    try:
        return instance_of(class_)(instance_of(dict)(entry).pop(key, default))
    except TypeError as error:
        raise TypeError(f"{key!r} or the object that holds it {error}") from None


def _parse(record: Record, field: Field[Any], value: Any, tensors: dict[int, Tensor]) -> Any:
    if field.role != "parameter":
        uids = instance_of(list)(value) if field.kind.many else [value]
        for uid in uids:
            require(type(uid) is int and uid in tensors, f"{field.key} is {uid!r:.40}, and no tensor has that UID")
        return [tensors[uid] for uid in uids] if field.kind.many else tensors[value]
    if field.kind.enum:
        member = next((each for each in field.kind.enum if value in (_spell(record, each), each.name)), None)
        require(member, f"{field.key} {value!r:.40} is not a {field.kind.enum.__name__}")
        return member
    return float(value) if field.kind.c_type == "FLOAT" and value in _NOT_FINITE else value


def _read(record: Record, entry: dict[str, Any], tensors: dict[int, Tensor]) -> None:
    """Takes the record's fields out of `entry`."""
    for field in record.fields.values():
        section = _section(record, field)
        value = instance_of(dict)(entry.get(section, {}) if section else entry).pop(field.key, None)
        if value is not None:
            record.values[field.name] = accepted(field.kind, _parse(record, field, value, tensors), "key", field.key)


def _refuse_leftovers(entry: dict[str, Any], owner: object) -> None:
    """A key from a later schema may change the result, so only its absence is safe."""
    for key, value in entry.items():
        for inner, each in value.items() if isinstance(value, dict) else [(key, value)]:
            require(each is None or each is False, f"{owner} has the unknown key {inner!r:.60}")


def _read_model(document: Any) -> Model:
    api = _take(document, "min_required_engine_api_version", dict, {})
    version = (_take(api, "major", int, 1), _take(api, "minor", int, 0))
    require(version <= _NEWEST_API, f"it needs engine API {version}, and this release reads up to {_NEWEST_API}")
    nodes, entries = _take(document, "nodes", list), _take(document, "tensors", list)
    require(len(nodes) <= MAX_OPERATIONS, f"it has {len(nodes)} nodes, and the limit is {MAX_OPERATIONS}")
    uids = [_take(entry, "uid", int) for entry in entries]
    tensors = {uid: Tensor().set_uid(uid) for uid in uids}
    require(len(tensors) == len(uids), "two tensors have a duplicate UID")
    for tensor, entry in zip(tensors.values(), entries, strict=True):
        _read(tensor, entry, tensors)
        if entry.pop("value_type", "NONE") != "NONE":
            value = _take(entry, "value", object)
            require(value is not None, f"{tensor} has a value_type and no value")
            tensor.value = float(value) if value in _NOT_FINITE else value
        _refuse_leftovers(entry, tensor)
    model = Model()
    _read(model, document, tensors)
    for entry in nodes:
        type_name = _take(entry, "type", str)
        require(type_name in _TYPES, f"the node type {type_name!r:.60} is not supported")
        model.operations.append(operation := _TYPES[type_name]())
        _read(operation, entry, tensors)
        _refuse_leftovers(entry, operation)
    return model


def from_json(text: str | bytes) -> Model:
    _check_size(len(text))
    try:
        model = _read_model(json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text))
    except RecursionError:
        raise GraphError("not a graph's JSON: it is nested too deeply") from None
    except (TypeError, ValueError, GraphError) as error:
        raise GraphError(f"not a graph's JSON: {error}") from None
    complete(model)
    return model


def _checksum(header: bytes, payload: bytes) -> int:
    return zlib.crc32(header[: _HEADER.size - 4] + payload)


def to_binary(model: Model, contents: int = GRAPH, engine: int = 0, **more: Any) -> bytes:
    payload = to_json(model, **more).encode()
    head = (_MAGIC, _VERSION, contents, engine, len(payload))
    return _HEADER.pack(*head, _checksum(_HEADER.pack(*head, 0), payload)) + payload


def open_binary(data: bytes) -> tuple[int, int, bytes]:
    """What it holds, its plan's engine, and its JSON."""
    code = ErrorCode.UNSUPPORTED_GRAPH_FORMAT
    require(data.startswith(_MAGIC), "the data is not hip-bindings' binary form; read AMD's graphs as JSON", code)
    require(len(data) >= _HEADER.size, "the data is truncated")
    _, version, contents, engine, length, checksum = _HEADER.unpack_from(data)
    require(version == _VERSION, f"the data is in version {version}, and this release reads {_VERSION}", code)
    payload = data[_HEADER.size :]
    require(len(payload) == length, f"the data is truncated or padded: {len(payload)} bytes of JSON, not {length}")
    require(_checksum(data, payload) == checksum, "the data is corrupt: its checksum differs")
    return contents, engine, payload


def from_binary(data: bytes) -> Model:
    return from_json(open_binary(data)[2])


def with_compiled_plans(model: Model, plans: list[bytes]) -> bytes:
    """The library's serialised plan for each stage, with the graph, against which variant packs are checked."""
    return to_binary(model, compiled_plans=[base64.b64encode(each).decode() for each in plans])


def compiled_plans(data: bytes) -> list[bytes]:
    """Of data that `from_binary` can read."""
    try:
        return [base64.b64decode(each) for each in json.loads(open_binary(data)[2]).get("compiled_plans", [])]
    except (TypeError, ValueError) as error:
        raise GraphError(f"the compiled plans are corrupt: {error}", ErrorCode.UNSUPPORTED_GRAPH_FORMAT) from None
