"""`cudnn.tensor`: hipDNN's tensor, with cuDNN's data types."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any

from hip import dnn
from hip._dnn_model.scalars import BY_DTYPE_NAME
from hip_python_as_cuda.cudnn import enums

if TYPE_CHECKING:
    from typing_extensions import Self


def _type_name(given: Any, function: str) -> str:
    if isinstance(given, enums.data_type | dnn.DataType):
        return given.name
    numpy = sys.modules.get("numpy")
    is_numpy_class = numpy and isinstance(given, type) and issubclass(given, numpy.generic)
    name = str(numpy.dtype(given) if numpy and is_numpy_class else given).rpartition(".")[2]
    if name not in BY_DTYPE_NAME:
        raise TypeError(f"{function}: {given!r} is not a data_type, or a NumPy or PyTorch dtype that has one")
    return BY_DTYPE_NAME[name].name


def hipdnn_type(given: Any, function: str) -> dnn.DataType:
    if (name := _type_name(given, function)) not in dnn.DataType.__members__:
        raise ValueError(f"{function}: hipDNN has no data type {name}")
    return dnn.DataType[name]


class tensor(dnn.Tensor):
    """It can hold a data type that hipDNN lacks, which a graph then reports as not supported."""

    foreign_type: enums.data_type | None = None

    def set_data_type(self, data_type: Any = enums.data_type.NOT_SET) -> Self:
        """Takes a NumPy or PyTorch dtype too."""
        name = _type_name(data_type, "set_data_type")
        self.data_type = dnn.DataType.__members__.get(name, dnn.DataType.NOT_SET)
        self.foreign_type = None if self.data_type.name == name else enums.data_type[name]
        return self

    _set_data_type = set_data_type

    def get_data_type(self) -> enums.data_type:  # type: ignore[override]
        return self.foreign_type or enums.data_type[self.data_type.name]

    def __repr__(self) -> str:
        described = {
            "name": self.name,
            "data_type": None if self.get_data_type() is enums.data_type.NOT_SET else self.get_data_type().name,
            "dim": self.dims,
            "stride": self.strides,
            "is_virtual": self.virtual,
            "pass_by_value": self.value,
            "is_pass_by_value": self.get_is_pass_by_value(),
            "reordering_type": "NONE",
            "uid": self.get_uid(),
            "uid_assigned": self.has_uid(),
        }
        if self.ragged_offset:
            described |= {
                "ragged_offset_uid": self.ragged_offset.get_uid(),
                "ragged_offset_name": self.ragged_offset.name,
            }
        return json.dumps([described], sort_keys=True, separators=(",", ":"))
