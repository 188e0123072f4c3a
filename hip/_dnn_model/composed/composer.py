"""The base class of the composed operations, and the builder that they rewrite themselves with."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import NamedTuple

from hip._dnn_model import scalars
from hip._dnn_model.elementary import PointwiseAttributes, ReductionAttributes
from hip._dnn_model.enums import DataType, PointwiseMode, ReductionMode
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import Tensor


class Composed(Operation):
    """An operation that has no descriptor in hipDNN."""

    def compose(self, composer: Composer) -> None:
        """Adds the operations that compute this one. Its tensors are complete."""
        raise NotImplementedError


class Place(NamedTuple):
    """Where a view's first element lies in another tensor's memory."""

    base: Tensor
    offset: int  # in bytes


class Composer:
    """Collects hipDNN's own operations, and the tensors among theirs that are views."""

    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.views: dict[Tensor, Place] = {}
        self.work_type = DataType.FLOAT  # of the arithmetic and of the intermediate results

    def add(self, operation: Operation) -> None:
        if not isinstance(operation, Composed):
            self.operations.append(operation)
            return
        self.work_type = DataType.DOUBLE if operation.compute_data_type is DataType.DOUBLE else DataType.FLOAT
        operation.compose(self)

    def temporary(self, data_type: DataType | None = None) -> Tensor:
        return Tensor().set_is_virtual(True).set_data_type(data_type or self.work_type)

    def _append(self, operation: Operation) -> None:
        operation.set_compute_data_type(self.work_type).infer()
        self.operations.append(operation)

    def apply(self, mode: str, *operands: Tensor | float, into: Tensor | None = None) -> Tensor:
        """A pointwise operation. Numbers become constants."""
        is_test = mode.startswith(("CMP_", "LOGICAL_"))
        result = into or self.temporary(DataType.BOOLEAN if is_test else None)
        operation = PointwiseAttributes().set_mode(PointwiseMode[mode]).set_output_0(result)
        for number, operand in enumerate(operands):
            tensor = operand if isinstance(operand, Tensor) else Tensor().set_value(operand, self.work_type)
            operation.values[f"in_{number}"] = tensor
        self._append(operation)
        return result

    def copy(self, source: Tensor, target: Tensor) -> Tensor:
        return self.apply("IDENTITY", source, into=target)

    def where(self, condition: Tensor, if_true: Tensor | float, if_false: Tensor | float) -> Tensor:
        return self.apply("BINARY_SELECT", if_true, if_false, condition)

    def reduce(self, mode: str, source: Tensor, dims: Sequence[int], into: Tensor | None = None) -> Tensor:
        result = into or self.temporary().set_dim(dims)
        self._append(ReductionAttributes().set_mode(ReductionMode[mode]).set_x(source).set_y(result))
        return result

    def alias(self, tensor: Tensor, base: Tensor, first_element: int = 0) -> Tensor:
        """Puts `tensor` in the memory of `base`."""
        root, start = self.views.get(base, (base, 0))
        self.views[tensor] = Place(root, start + scalars.size_in_bytes(base.data_type, first_element))
        return tensor

    def view(self, base: Tensor, dims: Sequence[int], strides: Sequence[int], first_element: int = 0) -> Tensor:
        """Another description of the memory of `base`."""
        if base.get_is_pass_by_value() and base.get_volume() == 1:
            view = copy.copy(base).clear_uid()
        else:
            view = self.temporary(base.data_type)
        return self.alias(view.set_dim(dims).set_stride(strides), base, first_element)
