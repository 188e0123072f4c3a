"""`cudnn.tensor`: hipDNN's tensor, with cuDNN's data types."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any

from hip import dnn
from hip._dnn_model.fields import INTEGER, Kind, accepted, instance_of
from hip._dnn_model.scalars import BY_DTYPE_NAME
from hip_python_as_cuda.cudnn import enums

if TYPE_CHECKING:
    from typing_extensions import Self

_REORDERING = Kind("", instance_of(enums.tensor_reordering))


def type_name(given: Any, function: str) -> str:
    if isinstance(given, enums.data_type | dnn.DataType):
        return given.name
    numpy = sys.modules.get("numpy")
    is_numpy_class = numpy and isinstance(given, type) and issubclass(given, numpy.generic)
    name = str(numpy.dtype(given) if numpy and is_numpy_class else given).rpartition(".")[2]
    if name not in BY_DTYPE_NAME or BY_DTYPE_NAME[name].name not in enums.data_type.__members__:
        raise TypeError(f"{function}: {given!r} is not a data_type, or a NumPy or PyTorch dtype that has one")
    return BY_DTYPE_NAME[name].name


def hipdnn_type(given: Any, function: str) -> dnn.DataType:
    if (name := type_name(given, function)) not in dnn.DataType.__members__:
        raise ValueError(f"{function}: hipDNN has no data type {name}")
    return dnn.DataType[name]


class tensor(dnn.Tensor):
    """It can hold a data type or a layout that hipDNN lacks, which a graph then reports as not supported."""

    foreign_type: enums.data_type | None = None
    # A virtual result is packed, which saves workspace, but passes these on to the results that are made from it.
    inherited_strides: list[int] | None = None
    _reordering = enums.tensor_reordering.NONE
    _vector = 1, -1  # how many elements a vector has, and the axis that they lie along

    def set_data_type(self, data_type: Any = enums.data_type.NOT_SET) -> Self:
        """Takes a NumPy or PyTorch dtype too."""
        name = type_name(data_type, "set_data_type")
        self.data_type = dnn.DataType.__members__.get(name, dnn.DataType.NOT_SET)
        self.foreign_type = None if self.data_type.name == name else enums.data_type[name]
        return self

    _set_data_type = set_data_type

    def get_data_type(self) -> enums.data_type:  # type: ignore[override]
        return self.foreign_type or enums.data_type[self.data_type.name]

    def set_reordering_type(self, reordering: enums.tensor_reordering) -> Self:
        self._reordering = accepted(_REORDERING, reordering, "set_reordering_type", "reordering")
        return self

    def get_reordering_type(self) -> enums.tensor_reordering:
        return self._reordering

    def set_vector_count_and_dimension(self, count: int, dimension: int) -> Self:
        function = "set_vector_count_and_dimension"
        self._vector = accepted(INTEGER, count, function, "count"), accepted(INTEGER, dimension, function, "dimension")
        return self

    def get_vector_count(self) -> int:
        return self._vector[0]

    def get_vector_dimension(self) -> int:
        return self._vector[1]

    def foreign_feature(self) -> str:
        """What it uses that hipDNN lacks, if anything."""
        if self.foreign_type:
            return self.foreign_type.name
        if self._reordering is not enums.tensor_reordering.NONE:
            return f"reordered as {self._reordering.name}"
        return "vectorised" if self._vector[0] != 1 else ""

    def __repr__(self) -> str:
        described = {
            "name": self.name,
            "data_type": None if self.get_data_type() is enums.data_type.NOT_SET else self.get_data_type().name,
            "dim": self.dims,
            "stride": self.strides,
            "is_virtual": self.virtual,
            "pass_by_value": self.value,
            "is_pass_by_value": self.get_is_pass_by_value(),
            "reordering_type": self._reordering.name,
            "uid": self.get_uid(),
            "uid_assigned": self.has_uid(),
        }
        if self.ragged_offset:
            described |= {
                "ragged_offset_uid": self.ragged_offset.get_uid(),
                "ragged_offset_name": self.ragged_offset.name,
            }
        return json.dumps([described], sort_keys=True, separators=(",", ":"))
