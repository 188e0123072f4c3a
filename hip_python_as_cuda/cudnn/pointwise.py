"""`pygraph`'s pointwise methods."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from hip import dnn
from hip._dnn_model import shapes
from hip._dnn_model.operation import Operation
from hip_python_as_cuda.cudnn import tensors
from hip_python_as_cuda.cudnn.enums import data_type
from hip_python_as_cuda.cudnn.planning import Graph

A = TypeVar("A", bound=Operation)
_FIELDS = {"negative_slope": "relu_lower_clip_slope", "lower_clip": "relu_lower_clip", "upper_clip": "relu_upper_clip"}
_DEFAULTS = {"compute_data_type": data_type.NOT_SET, "name": ""}
_CLIPS = "negative_slope? lower_clip? upper_clip?"


class _InputStrides(dnn.PointwiseAttributes):
    """In cuDNN a result has the very strides of an input with its dims, gaps included, unless it is told otherwise."""

    json_type = "PointwiseAttributes"

    def infer(self) -> None:
        chosen = self.out_0.strides
        super().infer()
        like = next((each for each in self.inputs if each.dims == self.out_0.dims), None)
        if chosen or not like or shapes.overlaps_itself(like):
            return
        strides = getattr(like, "inherited_strides", None) or like.strides
        if self.out_0.virtual and isinstance(self.out_0, tensors.tensor):
            self.out_0.inherited_strides = strides
        else:
            self.out_0.strides = strides


def attributes(class_: type[A], compute_data_type: Any, name: str) -> A:
    return class_().set_name(name).set_compute_data_type(tensors.hipdnn_type(compute_data_type, class_.label))


class _Method:
    """A mode's method, from the names of its tensors and of its settings; `?` marks an optional one."""

    def __init__(self, mode: str, inputs: str = "input", settings: str = "") -> None:
        self._mode, self._inputs = dnn.PointwiseMode[mode], inputs.split()
        names = [*self._inputs, *settings.split()]
        names += [name for name in _DEFAULTS if name not in names]
        kind, empty = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
        self._signature = inspect.Signature(
            [
                inspect.Parameter(n.rstrip("?"), kind, default=_DEFAULTS.get(n, None if "?" in n else empty))
                for n in names
            ]
        )

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, owner: Pointwise, class_: type | None = None) -> Callable[..., dnn.Tensor]:
        def method(*args: Any, **kwargs: Any) -> dnn.Tensor:
            try:
                given = {**_DEFAULTS, **self._signature.bind(*args, **kwargs).arguments}
            except TypeError as error:
                raise TypeError(f"{self._name}: {error}") from None
            inputs: Any = [given.pop(name) for name in self._inputs]
            made = attributes(_InputStrides, given.pop("compute_data_type"), str(given.pop("name")))
            for name, value in given.items():
                setattr(made, _FIELDS.get(name, name), value)
            return owner.graph.pointwise(*inputs, made.set_mode(self._mode))

        vars(method)["__signature__"] = self._signature
        method.__name__ = method.__qualname__ = self._name
        return method


class Pointwise:
    graph: Graph

    add, sub, mul, div = (_Method(mode, "a b") for mode in ("ADD", "SUB", "MUL", "DIV"))
    add_square, logical_and, logical_or = (_Method(mode, "a b") for mode in ("ADD_SQUARE", "LOGICAL_AND", "LOGICAL_OR"))
    bias, scale = _Method("ADD", "input bias"), _Method("MUL", "input scale")
    max, min = _Method("MAX", "input0 input1"), _Method("MIN", "input0 input1")
    cmp_eq, cmp_neq, cmp_gt, cmp_ge, cmp_lt, cmp_le = (
        _Method(f"CMP_{test}", "input comparison") for test in ("EQ", "NEQ", "GT", "GE", "LT", "LE")
    )
    binary_select, gen_index = _Method("BINARY_SELECT", "input0 input1 mask"), _Method("GEN_INDEX", settings="axis")
    abs, ceil, erf, exp, floor, identity = map(_Method, ["ABS", "CEIL", "ERF", "EXP", "FLOOR", "IDENTITY"])
    log, logical_not, neg, reciprocal = map(_Method, ["LOG", "LOGICAL_NOT", "NEG", "RECIPROCAL"])
    rsqrt, sin, sqrt, tan = map(_Method, ["RSQRT", "SIN", "SQRT", "TAN"])
    elu, gelu, gelu_approx_tanh, sigmoid, softplus, tanh = (
        _Method(f"{name}_FWD") for name in ("ELU", "GELU", "GELU_APPROX_TANH", "SIGMOID", "SOFTPLUS", "TANH")
    )
    elu_backward, gelu_backward, gelu_approx_tanh_backward, sigmoid_backward, softplus_backward, tanh_backward = (
        _Method(f"{name}_BWD", "loss input")
        for name in ("ELU", "GELU", "GELU_APPROX_TANH", "SIGMOID", "SOFTPLUS", "TANH")
    )
    relu, relu_backward = _Method("RELU_FWD", "input", _CLIPS), _Method("RELU_BWD", "loss input", _CLIPS)
    leaky_relu = _Method("RELU_FWD", "input", "negative_slope")
    leaky_relu_backward = _Method("RELU_BWD", "loss input", "negative_slope")
    swish = _Method("SWISH_FWD", "input", "swish_beta?")
    swish_backward = _Method("SWISH_BWD", "loss input", "compute_data_type swish_beta?")
