"""Pointwise operations, matrix products and reductions."""

from __future__ import annotations

from typing import ClassVar

from hip._dnn_model import shapes
from hip._dnn_model.enums import ErrorCode, PointwiseMode, ReductionMode
from hip._dnn_model.errors import require
from hip._dnn_model.fields import FLAG, INTEGER, POINTWISE_MODE, REAL, REDUCTION_MODE, declare, optional
from hip._dnn_model.operation import Operation, may_read, reads, writes

_BINARY = ("ADD", "ADD_SQUARE", "DIV", "LOGICAL_AND", "LOGICAL_OR", "MAX", "MIN", "MUL", "SUB")
_PARAMETER = "POINTWISE_{name}"


def input_count(mode: PointwiseMode) -> int:
    if mode is PointwiseMode.BINARY_SELECT:
        return 3
    return 2 if mode.name in _BINARY or mode.name.startswith("CMP_") or mode.name.endswith("_BWD") else 1


class PointwiseAttributes(Operation):
    """Inputs broadcast as NumPy's do. A backward mode takes the gradient and then the forward pass's input."""

    label, c_descriptor, c_type = "pointwise", "POINTWISE_DESCRIPTOR", "POINTWISE"
    c_pattern = "OPERATION_POINTWISE_{name}_EXT"
    c_words: ClassVar = {"compute": "POINTWISE_MATH_PREC"}
    json_sections: ClassVar = {**Operation.json_sections, "parameter": "inputs"}

    in_0, set_input_0, get_input_0 = reads()
    in_1, set_input_1, get_input_1 = may_read()
    in_2, set_input_2, get_input_2 = may_read()
    out_0, set_output_0, get_output_0 = writes()
    mode, set_mode, get_mode = declare(POINTWISE_MODE, PointwiseMode.NOT_SET, _PARAMETER, "operation", required=True)
    relu_lower_clip, set_relu_lower_clip, get_relu_lower_clip = declare(optional(REAL), None, _PARAMETER)
    relu_upper_clip, set_relu_upper_clip, get_relu_upper_clip = declare(optional(REAL), None, _PARAMETER)
    relu_lower_clip_slope, set_relu_lower_clip_slope, get_relu_lower_clip_slope = declare(
        optional(REAL), None, _PARAMETER
    )
    swish_beta, set_swish_beta, get_swish_beta = declare(optional(REAL), None, _PARAMETER)
    elu_alpha, set_elu_alpha, get_elu_alpha = declare(optional(REAL), None, _PARAMETER)
    softplus_beta, set_softplus_beta, get_softplus_beta = declare(optional(REAL), None, _PARAMETER)
    axis, set_axis, get_axis = declare(optional(INTEGER), None, _PARAMETER, "axis_tensor_uid")

    def constants(self) -> dict[str, float]:
        """The real parameters, with their defaults."""
        defaults = {"relu_lower_clip": 0.0, "relu_upper_clip": float("inf"), "relu_lower_clip_slope": 0.0}
        defaults |= {"swish_beta": 1.0, "elu_alpha": 1.0, "softplus_beta": 1.0}
        return {
            name: default if (given := self.values.get(name)) is None else given for name, default in defaults.items()
        }

    def infer(self) -> None:
        count = input_count(self.mode)
        given = [name for name, _ in self.tensors("input")]
        require(given == ["in_0", "in_1", "in_2"][:count], f"{self.mode.name} takes {count} inputs, not {len(given)}")
        shapes.settle_broadcast(self.out_0, dict(self.tensors("input")))
        dims = self.out_0.dims
        if self.mode is PointwiseMode.GEN_INDEX:
            require(self.axis is not None, "GEN_INDEX needs an axis", ErrorCode.ATTRIBUTE_NOT_SET)
            require(self.axis in range(len(dims)), f"axis {self.axis} is not one of dims {dims}")


class MatmulAttributes(Operation):
    """`c = a @ b` over the last two axes. The others broadcast."""

    label, c_descriptor, c_type = "matmul", "MATMUL_DESCRIPTOR", "MATMUL"
    c_pattern = "OPERATION_MATMUL_{name}DESC"
    c_words: ClassVar = {"compute": "MATMUL_COMP_TYPE"}

    a, set_a, get_a = reads()
    b, set_b, get_b = reads()
    c, set_c, get_c = writes()

    def infer(self) -> None:
        a, b = self.a.dims, self.b.dims
        require(min(len(a), len(b)) >= 2, f"a and b need at least 2 dims each, not {a} and {b}")
        require(a[-1] == b[-2], f"a has {a[-1]} columns but b has {b[-2]} rows, in dims {a} and {b}")
        shapes.settle(self.c, "c", [*shapes.broadcast(a[:-2], b[:-2]), a[-2], b[-1]])


class ReductionAttributes(Operation):
    """Reduces the axes on which the output's dims, which the caller sets, are 1."""

    label, c_descriptor, c_type = "reduction", "REDUCTION_DESCRIPTOR", "REDUCTION"
    c_pattern = "OPERATION_REDUCTION_{name}DESC"
    c_words: ClassVar = {"compute": "REDUCTION_COMP_TYPE"}
    json_sections: ClassVar = {"input": "", "output": "", "parameter": ""}

    x, set_x, get_x = reads(key="in")
    y, set_y, get_y = writes(key="out")
    mode, set_mode, get_mode = declare(REDUCTION_MODE, ReductionMode.NOT_SET, "REDUCTION_OPERATOR", required=True)
    is_deterministic, set_is_deterministic, get_is_deterministic = declare(FLAG, False, "REDUCTION_{name}")

    def infer(self) -> None:
        dims = shapes.given_dims(self.y, "y")
        require(len(dims) == len(self.x.dims), f"y must have as many dims as x, not {dims} for {self.x.dims}")
        shapes.expect_broadcast(self.y, "y", self.x.dims)
        shapes.settle(self.y, "y", dims, self.x)
