"""The sizes of the data types, and single values as their bytes."""

from __future__ import annotations

import math
import operator
import struct
from typing import Any

from hip._dnn_model.enums import DataType

Scalar = bool | int | float

# The names that NumPy and PyTorch give them.
BY_DTYPE_NAME = {
    "float32": DataType.FLOAT, "float64": DataType.DOUBLE, "float16": DataType.HALF, "bfloat16": DataType.BFLOAT16,
    "uint8": DataType.UINT8, "int8": DataType.INT8, "int32": DataType.INT32, "int64": DataType.INT64,
    "bool": DataType.BOOLEAN, "float8_e4m3fn": DataType.FP8_E4M3, "float8_e5m2": DataType.FP8_E5M2,
    "float8_e4m3fnuz": DataType.FP8_E4M3_FNUZ, "float8_e5m2fnuz": DataType.FP8_E5M2_FNUZ,
    "float8_e8m0fnu": DataType.FP8_E8M0, "float4_e2m1fn_x2": DataType.FP4_E2M1,
}  # fmt: skip
REAL_TYPES = (DataType.FLOAT, DataType.DOUBLE, DataType.HALF, DataType.BFLOAT16)
_FORMATS = {
    DataType.FLOAT: "f", DataType.DOUBLE: "d", DataType.HALF: "e", DataType.BFLOAT16: "H",
    DataType.UINT8: "B", DataType.INT32: "i", DataType.INT64: "q", DataType.BOOLEAN: "?",
}  # fmt: skip
_PACKED_BITS = {DataType.FP4_E2M1: 4, DataType.INT4: 4, DataType.FP6_E2M3: 6, DataType.FP6_E3M2: 6}


def size_in_bytes(data_type: DataType, count: int = 1) -> int:
    if data_type in _FORMATS:
        return count * struct.calcsize(_FORMATS[data_type])
    return -(-count * _PACKED_BITS.get(data_type, 8) // 8)


def pack(value: Scalar, data_type: DataType) -> bytes:
    """Reals round to nearest, and overflow to infinity."""
    if data_type is DataType.BFLOAT16:
        (bits,) = struct.unpack("=I", pack(value, DataType.FLOAT))
        return struct.pack("=H", 0x7FC0 if math.isnan(value) else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)
    try:
        return struct.pack("=" + _FORMATS[data_type], value)
    except OverflowError:
        return pack(math.copysign(math.inf, value), data_type)


def unpack(data: bytes, data_type: DataType) -> Scalar:
    value: Any = struct.unpack("=" + _FORMATS[data_type], data)[0]
    if data_type is DataType.BFLOAT16:
        return unpack(struct.pack("=I", value << 16), DataType.FLOAT)
    result: Scalar = value
    return result


def can_be_scalar(data_type: DataType) -> bool:
    return data_type in _FORMATS


def convert(value: Any, data_type: DataType, function: str) -> Scalar:
    """The plain Python value that a scalar of `data_type` holds when it is given `value`."""
    if not can_be_scalar(data_type):
        allowed = ", ".join(each.name for each in _FORMATS)
        raise ValueError(f"{function}: the data type must be one of {allowed}, not {data_type.name}")
    if data_type is DataType.BOOLEAN:
        convertible = type(value).__name__ in ("bool", "bool_")
    else:
        convertible = hasattr(value, "__index__") or (data_type in REAL_TYPES and hasattr(value, "__float__"))
    if not convertible or isinstance(value, str | bytes):
        raise TypeError(f"{function}: cannot convert {type(value).__name__} value to {data_type.name}")
    # An exception from the value's own conversion method passes through unchanged.
    if data_type is DataType.BOOLEAN:
        value = bool(value)
    elif not isinstance(value, int):
        value = float(value) if data_type in REAL_TYPES else operator.index(value)
    try:
        return unpack(pack(float(value) if data_type in REAL_TYPES else value, data_type), data_type)
    except (struct.error, OverflowError):
        raise ValueError(f"{function}: the value is out of range for {data_type.name}") from None
