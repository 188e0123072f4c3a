"""Operations that rearrange elements. Each describes memory with other dims and strides, and copies only if it must."""

from __future__ import annotations

import math
from collections.abc import Sequence

from hip._dnn_model import scalars, shapes
from hip._dnn_model.composed.composer import Composed, Composer
from hip._dnn_model.enums import DataType, ErrorCode
from hip._dnn_model.errors import require
from hip._dnn_model.fields import FLAG, INTEGER, INTEGERS, declare, optional
from hip._dnn_model.operation import reads, reads_many, writes
from hip._dnn_model.tensor import Tensor, packed_strides, span


class Rearrangement(Composed):
    """The result has its input's type unless the caller sets another."""

    y = writes()[0]

    def infer(self) -> None:
        if self.y.data_type is DataType.NOT_SET:
            self.y.data_type = self.inputs[0].data_type
        self.infer_layout()

    def infer_layout(self) -> None:
        raise NotImplementedError

    def compose(self, composer: Composer) -> None:
        for role, tensor in self.tensors():
            whole_bytes = scalars.size_in_bytes(tensor.data_type, 8) >= 8
            message = f"{role} is ragged, or has elements of less than a byte"
            require(whole_bytes and not tensor.ragged_offset, message, ErrorCode.GRAPH_NOT_SUPPORTED)
        # FLOAT arithmetic would round these types' elements while it copies them.
        wide = any(each.data_type in (DataType.DOUBLE, DataType.INT32) for each in self.inputs)
        composer.work_type = DataType.DOUBLE if wide else DataType.FLOAT
        self.rearrange(composer)

    def rearrange(self, composer: Composer) -> None:
        raise NotImplementedError

    def read(self, composer: Composer, source: Tensor, strides: Sequence[int], first_element: int = 0) -> None:
        """Gives the result the elements that lie at `strides` in the memory of `source`."""
        y = self.y
        same_layout = y.strides == list(strides) and y.data_type is source.data_type
        if y.virtual and same_layout and source.get_volume() > 1:
            composer.alias(y, source, first_element)
        else:
            composer.copy(composer.view(source, y.dims, strides, first_element), y)

    def settle(self, dims: Sequence[int], strides: Sequence[int]) -> None:
        """As in cuDNN, the result has the view's own strides unless the caller sets others."""
        view = Tensor().set_dim(dims).set_stride(strides)
        if not self.y.strides and not shapes.overlaps_itself(view):
            self.y.strides = list(strides)
        shapes.settle(self.y, "y", dims)


class Reshape(Rearrangement):
    """It reads the input's memory with the result's layout or, if logical, its elements in row-major order."""

    label = "reshape"

    x = reads()[0]
    logical = declare(FLAG, False)[0]

    def infer_layout(self) -> None:
        x, y = self.x, self.y
        dims = shapes.given_dims(y, "y")
        require(math.prod(dims) == x.get_volume(), f"dims {x.dims} cannot be reshaped to {dims}")
        y.strides = y.strides or shapes.channels_last_strides(dims)
        shapes.check_layout(y)
        fits = self.logical or span(dims, y.strides) <= span(x.dims, x.strides)
        require(fits, f"strides {y.strides} reach beyond the memory of {x}")

    def rearrange(self, composer: Composer) -> None:
        source = self.x
        if not self.logical:
            self.read(composer, source, self.y.strides)
            return
        if source.strides != packed_strides(source.dims):
            source = composer.copy(source, Tensor.create(source.dims, source.data_type).set_is_virtual(True))
        self.read(composer, source, packed_strides(self.y.dims))


class Transpose(Rearrangement):
    label = "transpose"

    x = reads()[0]
    permutation = declare(INTEGERS, [], required=True)[0]

    def _permuted(self, values: list[int]) -> list[int]:
        return [values[axis] for axis in self.permutation]

    def infer_layout(self) -> None:
        axes = list(range(len(self.x.dims)))
        require(sorted(self.permutation) == axes, f"permutation {self.permutation} is not an order of the axes {axes}")
        self.settle(self._permuted(self.x.dims), self._permuted(self.x.strides))

    def rearrange(self, composer: Composer) -> None:
        self.read(composer, self.x, self._permuted(self.x.strides))


class Slice(Rearrangement):
    """The bounds are those of Python's slices. Axes beyond them are kept whole."""

    label = "slice"

    x = reads()[0]
    starts = declare(INTEGERS, [])[0]
    stops = declare(INTEGERS, [])[0]
    steps = declare(INTEGERS, [])[0]

    def _ranges(self) -> list[range]:
        ranges = [range(dim) for dim in self.x.dims]
        for axis, bounds in enumerate(zip(self.starts, self.stops, self.steps, strict=True)):
            ranges[axis] = ranges[axis][slice(*bounds)]
        return ranges

    def _strides(self) -> list[int]:
        axes = zip(self._ranges(), self.x.strides, strict=True)
        return [stride * min(kept.step, kept.stop - kept.start) for kept, stride in axes]

    def infer_layout(self) -> None:
        fits = len(self.starts) == len(self.stops) == len(self.steps) <= len(self.x.dims)
        require(fits, f"there are {len(self.steps)} slices for dims {self.x.dims}")
        require(min(self.steps, default=1) > 0, f"the slices' steps must be positive, not {self.steps}")
        dims = [len(each) for each in self._ranges()]
        require(min(dims) > 0, f"the slices leave dims {dims}, which hold no element")
        self.settle(dims, self._strides())

    def rearrange(self, composer: Composer) -> None:
        first = sum(kept.start * stride for kept, stride in zip(self._ranges(), self.x.strides, strict=True))
        self.read(composer, self.x, self._strides(), first)


class Concatenate(Rearrangement):
    label = "concatenate"

    parts = reads_many()[0]
    axis = declare(optional(INTEGER), None, required=True)[0]

    def infer_layout(self) -> None:
        first, axis = self.parts[0], self.axis or 0
        require(0 <= axis < len(first.dims), f"axis {axis} is not one of dims {first.dims}")
        before, after = first.dims[:axis], first.dims[axis + 1 :]
        for part in self.parts:
            fits = len(part.dims) == len(first.dims) and (part.dims[:axis], part.dims[axis + 1 :]) == (before, after)
            require(fits, f"dims {first.dims} and {part.dims} differ in more than axis {axis}")
        shapes.settle(self.y, "y", [*before, sum(part.dims[axis] for part in self.parts), *after], first)

    def infer(self) -> None:
        require(self.parts, "inputs is empty", ErrorCode.ATTRIBUTE_NOT_SET)
        super().infer()

    def rearrange(self, composer: Composer) -> None:
        y, axis, start = self.y, self.axis or 0, 0
        for part in self.parts:
            composer.copy(part, composer.view(y, part.dims, y.strides, start * y.strides[axis]))
            start += part.dims[axis]
