"""Checking and inferring the dims and strides of an operation's tensors."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from hip._dnn_model.enums import ErrorCode
from hip._dnn_model.errors import require
from hip._dnn_model.tensor import Tensor, packed_strides, span

MAX_RANK = 8
MAX_ELEMENTS = 1 << 48


def axis_order(tensor: Tensor) -> list[int]:
    """Outermost first. An axis of length 1 has the stride of the one outside it, so it loses a tie."""
    dims, strides = tensor.dims, tensor.strides
    axes = list(range(len(dims)))
    return axes if 0 in strides else sorted(axes, key=lambda axis: (-strides[axis], dims[axis] == 1))


def channels_last_strides(dims: Sequence[int]) -> list[int]:
    """Packed, with axis 1 innermost, as in NHWC."""
    return packed_strides(dims, [0, *range(2, len(dims)), 1] if len(dims) > 1 else None)


def overlaps_itself(tensor: Tensor) -> bool:
    reach = 1
    for stride, dim in sorted(zip(tensor.strides, tensor.dims, strict=True)):
        if dim > 1 and stride < reach:
            return True
        reach += (dim - 1) * stride
    return False


def check_layout(tensor: Tensor) -> None:
    dims, strides = tensor.dims, tensor.strides
    require(len(dims) <= MAX_RANK, f"{tensor} has {len(dims)} dims, and the limit is {MAX_RANK}")
    tensor.check()
    require(min(strides) >= 0, f"{tensor} has a negative stride in {strides}")
    require(max(tensor.get_volume(), span(dims, strides)) <= MAX_ELEMENTS, f"{tensor} spans more than 2**48 elements")


def expect(tensor: Tensor | None, role: str, dims: Sequence[int]) -> None:
    if tensor:
        require(tensor.dims == list(dims), f"{role} must have dims {list(dims)}, and {tensor} has {tensor.dims}")


def expect_scalar(tensor: Tensor | None, role: str) -> None:
    if tensor:
        require(tensor.get_volume() == 1, f"{role} must have one element, and {tensor} has dims {tensor.dims}")


def given_dims(tensor: Tensor, role: str) -> list[int]:
    message = f"the dims of {role} cannot be inferred: call set_dim on it"
    require(tensor.dims, message, ErrorCode.ATTRIBUTE_NOT_SET)
    return tensor.dims


def settle(tensor: Tensor | None, role: str, dims: Sequence[int], like: Tensor | None = None) -> None:
    """Gives an output `dims`, and packs it in the order of `like`, where the caller has not set them."""
    if tensor is None:
        return
    tensor.dims = tensor.dims or list(dims)
    expect(tensor, role, dims)
    require(0 < tensor.get_volume() <= MAX_ELEMENTS, f"{role} must have 1 to 2**48 elements, not dims {tensor.dims}")
    order = axis_order(like) if like and len(like.dims) == len(dims) else None
    tensor.strides = tensor.strides or packed_strides(dims, order)


def broadcast(*shapes: Sequence[int]) -> list[int]:
    columns = list(zip_longest(*(reversed(shape) for shape in shapes), fillvalue=1))[::-1]
    listed = " and ".join(str(list(shape)) for shape in shapes)
    require(all(len({*column, 1}) <= 2 for column in columns), f"dims {listed} do not broadcast")
    return [max(column) for column in columns]


def expect_broadcast(tensor: Tensor | None, role: str, dims: Sequence[int]) -> None:
    if tensor:
        fits = all(own in (1, dim) for own, dim in zip(reversed(tensor.dims), reversed(dims), strict=False))
        require(fits and len(tensor.dims) <= len(dims), f"{role} has dims {tensor.dims}, which do not fit {list(dims)}")


def settle_broadcast(output: Tensor, inputs: dict[str, Tensor]) -> None:
    """Settles a pointwise result, which is laid out as the first input that has its dims."""
    dims = output.dims or broadcast(*(each.dims for each in inputs.values()))
    for role, tensor in inputs.items():
        expect_broadcast(tensor, role, dims)
    settle(output, "out_0", dims, next((each for each in inputs.values() if each.dims == dims), None))
