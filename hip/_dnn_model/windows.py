"""The operations that slide a window: convolutions and resampling."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from hip._dnn_model import shapes
from hip._dnn_model.enums import ConvolutionMode, DataType, ErrorCode, PaddingMode, ResampleMode
from hip._dnn_model.errors import require
from hip._dnn_model.fields import CONVOLUTION_MODE, FLAG, INTEGERS, PADDING_MODE, RESAMPLE_MODE, declare, optional
from hip._dnn_model.operation import Operation, may_read, may_write, reads, writes
from hip._dnn_model.tensor import Tensor

if TYPE_CHECKING:
    from typing_extensions import Self

_LARGEST = 2**31 - 1


@dataclass(frozen=True)
class Window:
    """Each list has an entry for every spatial axis."""

    size: list[int]
    stride: list[int]
    dilation: list[int]
    pre_padding: list[int]
    post_padding: list[int]
    flipped: bool = False  # whether the first tap is the window's last element

    def axes(self) -> Iterator[tuple[int, int, int, int, int]]:
        """Each axis's size, stride, dilation, and padding before and after."""
        return zip(self.size, self.stride, self.dilation, self.pre_padding, self.post_padding, strict=True)

    def positions(self, image: Sequence[int]) -> list[int]:
        """The spatial dims of the result, for an image with these dims."""
        require(3 <= len(image) <= 5, f"dims must be batch, channels and 1 to 3 spatial ones, not {list(image)}")
        for name in ("size", "stride", "dilation", "pre_padding", "post_padding"):
            values, least = getattr(self, name), 0 if name.endswith("padding") else 1
            require(len(values) == len(image) - 2, f"{name} {values} must have {len(image) - 2} entries")
            require(least <= min(values) <= max(values) <= _LARGEST, f"{name} {values} must be {least} to {_LARGEST}")
        counts = [
            (length + before + after - dilation * (size - 1) - 1) // stride + 1
            for length, (size, stride, dilation, before, after) in zip(image[2:], self.axes(), strict=True)
        ]
        require(min(counts) >= 1, f"a window of {self.size} does not fit in the padded image {list(image[2:])}")
        return counts


class Convolution(Operation):
    """Dims are (N, C, ...) for images and (K, C / groups, ...) for filters, whatever the strides."""

    json_sections: ClassVar = {**Operation.json_sections, "parameter": "parameters"}
    c_words: ClassVar = {"compute": "CONVOLUTION_COMP_TYPE"}

    pre_padding, set_pre_padding, get_pre_padding = declare(INTEGERS, [], "CONVOLUTION_{name}S", required=True)
    post_padding, set_post_padding, get_post_padding = declare(INTEGERS, [], "CONVOLUTION_{name}S", required=True)
    stride, set_stride, get_stride = declare(INTEGERS, [], "CONVOLUTION_FILTER_STRIDES", required=True)
    dilation, set_dilation, get_dilation = declare(INTEGERS, [], "CONVOLUTION_DILATIONS", required=True)
    conv_mode, set_convolution_mode, get_convolution_mode = declare(
        CONVOLUTION_MODE, ConvolutionMode.CROSS_CORRELATION, "CONVOLUTION_CONV_MODE", required=True
    )

    def set_padding(self, padding: Sequence[int]) -> Self:
        return self.set_pre_padding(padding).set_post_padding(self.pre_padding)

    @property
    def operands(self) -> tuple[Tensor, Tensor, Tensor]:
        """The forward pass's image, filter and result, or the gradients that stand for them."""
        image, filter_, result = (self.values.get(name) or self.values["d" + name] for name in "xwy")
        return image, filter_, result

    @property
    def geometry(self) -> Window:
        size, flipped = self.operands[1].dims[2:], self.conv_mode is ConvolutionMode.CONVOLUTION
        return Window(size, self.stride, self.dilation, self.pre_padding, self.post_padding, flipped)

    def infer(self) -> None:
        image, filter_, result = self.operands
        ((role, output),) = self.tensors("output")
        if output is not result:
            shapes.settle(output, role, shapes.given_dims(output, role), image if output is filter_ else result)
        x, w = image.dims, filter_.dims
        require(len(x) == len(w), f"the image's dims {x} and the filter's {w} differ in number")
        positions = self.geometry.positions(x)
        require(x[1] % w[1] == 0, f"the image's {x[1]} channels are not a multiple of the filter's {w[1]}")
        require(w[0] % (x[1] // w[1]) == 0, f"{w[0]} filters do not divide into {x[1] // w[1]} groups")
        shapes.settle(result, "y" if output is result else "dy", [x[0], w[0], *positions], image)


class ConvolutionFpropAttributes(Convolution):
    """The forward convolution."""

    label, c_descriptor, c_type = "conv_fprop", "CONVOLUTION_FORWARD_DESCRIPTOR", "CONVOLUTION_FORWARD"
    c_pattern, json_type = "OPERATION_CONVOLUTION_FORWARD_{name}", "ConvolutionFwdAttributes"

    x, set_x, get_x = reads()
    w, set_w, get_w = reads()
    y, set_y, get_y = writes()


class ConvolutionDgradAttributes(Convolution):
    """The gradient of the image, whose dims the caller sets."""

    label, c_descriptor, c_type = "conv_dgrad", "CONVOLUTION_BACKWARD_DATA_DESCRIPTOR", "CONVOLUTION_BACKWARD_DATA"
    c_pattern, json_type = "OPERATION_CONVOLUTION_BWD_DATA_{name}", "ConvolutionBwdAttributes"

    dy, set_dy, get_dy = reads()
    w, set_w, get_w = reads()
    dx, set_dx, get_dx = writes()


class ConvolutionWgradAttributes(Convolution):
    """The gradient of the filter, whose dims the caller sets."""

    label, c_descriptor, c_type = "conv_wgrad", "CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR", "CONVOLUTION_BACKWARD_WEIGHTS"
    c_pattern, json_type = "OPERATION_CONVOLUTION_BWD_FILTER_{name}", "ConvolutionWrwAttributes"

    x, set_x, get_x = reads()
    dy, set_dy, get_dy = reads()
    dw, set_dw, get_dw = writes()


class Resample(Operation):
    """Pooling. An index is the maximum's row-major place among the spatial axes, or -1 for padding."""

    json_sections: ClassVar = {"input": "", "output": "", "parameter": ""}
    json_omits_unset = True
    c_words: ClassVar = {"compute": "RESAMPLE_COMP_TYPE"}

    pre_padding, set_pre_padding, get_pre_padding = declare(INTEGERS, [], "RESAMPLE_{name}S", required=True)
    post_padding, set_post_padding, get_post_padding = declare(INTEGERS, [], "RESAMPLE_{name}S", required=True)
    stride, set_stride, get_stride = declare(INTEGERS, [], "RESAMPLE_STRIDES", required=True)
    window, set_window, get_window = declare(INTEGERS, [], "RESAMPLE_WINDOW_DIMS", required=True)
    resample_mode, set_resample_mode, get_resample_mode = declare(
        RESAMPLE_MODE, ResampleMode.NOT_SET, "RESAMPLE_MODE", required=True
    )
    padding_mode, set_padding_mode, get_padding_mode = declare(PADDING_MODE, PaddingMode.NOT_SET, "RESAMPLE_{name}")

    @property
    def geometry(self) -> Window:
        return Window(self.window, self.stride, [1] * len(self.window), self.pre_padding, self.post_padding)


class ResampleFwdAttributes(Resample):
    """Maximum or average pooling."""

    label, c_descriptor, c_type = "resample_fwd", "RESAMPLE_FWD_DESCRIPTOR", "RESAMPLE_FWD"
    c_pattern = "OPERATION_RESAMPLE_FWD_{name}DESC"

    x, set_x, get_x = reads()
    y, set_y, get_y = writes()
    index, set_index, get_index = may_write("OPERATION_RESAMPLE_FWD_IDXDESC")
    generate_index, set_generate_index, get_generate_index = declare(optional(FLAG), None, "RESAMPLE_{name}_EXT")

    def infer(self) -> None:
        dims = [*self.x.dims[:2], *self.geometry.positions(self.x.dims)]
        shapes.settle(self.y, "y", dims, self.x)
        if self.index:
            require(self.resample_mode is ResampleMode.MAXPOOL, "only MAXPOOL has an index")
            shapes.settle(self.index, "index", dims, self.x)
            if self.index.data_type is DataType.NOT_SET:
                self.index.data_type = DataType.INT32


class ResampleBwdAttributes(Resample):
    """The gradient of pooling. Unless the caller sets its dims, it has the smallest that fit."""

    label, c_descriptor, c_type = "resample_bwd", "RESAMPLE_BWD_DESCRIPTOR", "RESAMPLE_BWD"
    c_pattern = "OPERATION_RESAMPLE_BWD_{name}DESC"

    dy, set_dy, get_dy = reads()
    index, set_index, get_index = may_read("OPERATION_RESAMPLE_BWD_IDXDESC")
    dx, set_dx, get_dx = writes()

    def infer(self) -> None:
        axes = zip(self.dy.dims[2:], self.stride, self.window, self.pre_padding, self.post_padding, strict=False)
        smallest = [(count - 1) * stride + size - before - after for count, stride, size, before, after in axes]
        dims = self.dx.dims or [*self.dy.dims[:2], *smallest]
        shapes.expect(self.dy, "dy", [*dims[:2], *self.geometry.positions(dims)])
        shapes.settle(self.dx, "dx", dims, self.dy)
        shapes.expect(self.index, "index", self.dy.dims)
        if self.resample_mode is ResampleMode.MAXPOOL:
            require(self.index, "MAXPOOL needs the forward pass's index", ErrorCode.ATTRIBUTE_NOT_SET)
