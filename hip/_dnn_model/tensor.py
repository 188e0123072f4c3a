"""A tensor's description: its shape, type and layout, and its value if it is a scalar. It holds no memory."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hip._dnn_model import scalars
from hip._dnn_model.enums import DataType, ErrorCode
from hip._dnn_model.errors import require, returns_error
from hip._dnn_model.fields import (
    DATA_TYPE,
    FLAG,
    INTEGER,
    INTEGERS,
    TEXT,
    Kind,
    Record,
    accepted,
    declare,
    instance_of,
    optional,
)

if TYPE_CHECKING:
    from typing_extensions import Self

TENSOR: Kind[Tensor] = Kind("BACKEND_DESCRIPTOR", lambda value: instance_of(Tensor)(value))
_INFERRED_TYPES = ((bool, DataType.BOOLEAN), (int, DataType.INT64), (float, DataType.FLOAT))


def packed_strides(dims: Sequence[int], order: Sequence[int] | None = None) -> list[int]:
    """Strides with no gaps. `order` lists the axes from outermost to innermost, and is row-major by default."""
    strides, step = [0] * len(dims), 1
    for axis in reversed(order or range(len(dims))):
        strides[axis] = step
        step *= dims[axis]
    return strides


def span(dims: Sequence[int], strides: Sequence[int]) -> int:
    """How many elements lie from the first to the last, gaps included."""
    return 0 if 0 in dims else 1 + sum((dim - 1) * stride for dim, stride in zip(dims, strides, strict=True))


class Tensor(Record):
    """Setters return the tensor. They check their argument's type, and `validate` checks the rest."""

    uid, set_uid, _ = declare(optional(INTEGER), None, "TENSOR_UNIQUE_ID")
    name, set_name, get_name = declare(TEXT, "", "TENSOR_NAME_EXT")
    data_type, set_data_type, get_data_type = declare(DATA_TYPE, DataType.NOT_SET, "TENSOR_DATA_TYPE")
    dims, set_dim, get_dim = declare(INTEGERS, [], "TENSOR_DIMENSIONS")
    strides, set_stride, get_stride = declare(INTEGERS, [], "TENSOR_STRIDES")
    virtual, set_is_virtual, get_is_virtual = declare(FLAG, False, "TENSOR_IS_VIRTUAL")
    runtime, set_is_pass_by_value, get_is_runtime_pass_by_value = declare(
        FLAG, False, "TENSOR_IS_RUNTIME_PASS_BY_VALUE_EXT", "is_runtime_pass_by_value"
    )
    alignment, set_alignment, get_alignment = declare(INTEGER, 16, "TENSOR_BYTE_ALIGNMENT")
    ragged_offset, set_ragged_offset, get_ragged_offset = declare(
        optional(TENSOR), None, "TENSOR_RAGGED_OFFSET_DESC", role="input"
    )
    ragged_offset_multiplier, set_ragged_offset_multiplier, get_ragged_offset_multiplier = declare(
        INTEGER, 1, "TENSOR_RAGGED_OFFSET_MULTIPLIER"
    )
    value: scalars.Scalar | None = None

    @classmethod
    def create(cls, dims: Sequence[int], data_type: DataType) -> Self:
        """A row-major tensor with no UID."""
        tensor = cls().set_dim(dims).set_data_type(data_type)
        return tensor.set_stride(packed_strides(tensor.dims))

    def get_uid(self) -> int:
        return self.uid or 0

    def has_uid(self) -> bool:
        return self.uid is not None

    def clear_uid(self) -> Self:
        return self.set_uid(None)

    def set_output(self, is_output: bool) -> Self:
        """An operation's result is virtual, and never reaches the caller's memory, until it is made an output."""
        return self.set_is_virtual(not accepted(FLAG, is_output, "set_output", "is_output"))

    def get_volume(self) -> int:
        return math.prod(self.dims)

    def has_ragged_offset(self) -> bool:
        return self.ragged_offset is not None

    def has_ragged_offset_multiplier(self) -> bool:
        return self.ragged_offset_multiplier != 1

    def set_value(self, value: Any, data_type: DataType | None = None) -> Self:
        """Makes this a constant scalar of `data_type`, or else of its own type, or else of the value's."""
        if self.get_volume() != 1:
            raise ValueError(f"set_value: the tensor must have one element, and its dims are {self.dims}")
        chosen = self.data_type if data_type is None else accepted(DATA_TYPE, data_type, "set_value", "data_type")
        if chosen is DataType.NOT_SET:
            chosen = next((each for class_, each in _INFERRED_TYPES if isinstance(value, class_)), chosen)
        if chosen is DataType.NOT_SET:
            raise TypeError(f"set_value: cannot infer a data type from a {type(value).__name__} value; give data_type")
        self.value = scalars.convert(value, chosen, "set_value")
        return self.set_data_type(chosen).set_dim([1]).set_stride([1]).set_is_pass_by_value(False)

    set_compile_time_constant = set_value

    def clear_value(self) -> Self:
        self.value = None
        return self

    def set_as_runtime_parameter(self) -> Self:
        """Makes this a scalar that each execution is given, with no default."""
        return self.clear_value().set_is_pass_by_value(True)

    def get_value_variant(self) -> scalars.Scalar | None:
        """The stored value, whether it is a constant or a default."""
        return self.value

    def get_compile_time_constant(self) -> scalars.Scalar | None:
        return None if self.runtime else self.value

    def get_pass_by_value(self) -> scalars.Scalar | None:
        """The default of a runtime scalar."""
        return self.value if self.runtime else None

    def get_has_compile_time_constant(self) -> bool:
        return self.get_compile_time_constant() is not None

    def get_is_pass_by_value(self) -> bool:
        return self.runtime or self.value is not None

    @returns_error
    def validate(self) -> None:
        """Reports the first rule that the tensor breaks."""
        self.check()

    def check(self) -> None:
        """`validate`, raising `GraphError`."""
        require(self.data_type is not DataType.NOT_SET, f"{self} has no data type", ErrorCode.ATTRIBUTE_NOT_SET)
        require(not (self.virtual and self.get_is_pass_by_value()), f"{self} cannot be virtual and pass by value")
        require(len(self.dims) == len(self.strides), f"{self} has dims {self.dims} but strides {self.strides}")
        require(self.dims, f"{self} has no dims", ErrorCode.ATTRIBUTE_NOT_SET)
        require(min(self.dims) >= 1, f"{self} must have positive dims, not {self.dims}")
        require(self.alignment >= 1, f"{self} alignment must be >= 1")
        require(self.ragged_offset_multiplier >= 1, f"{self} ragged offset multiplier must be >= 1")
        require(
            self.has_ragged_offset() or not self.has_ragged_offset_multiplier(),
            f"{self} ragged offset multiplier requires a ragged offset",
        )

    @property
    def nbytes(self) -> int:
        """The size of the smallest buffer that holds it, if it is not ragged."""
        return scalars.size_in_bytes(self.data_type, span(self.dims, self.strides))

    def __str__(self) -> str:
        return "tensor" + (f" {self.name!r}" if self.name else "") + (f" (UID {self.uid})" if self.has_uid() else "")

    def __repr__(self) -> str:
        return f"<{self} {self.data_type.name} dims={self.dims} strides={self.strides}>"
