"""`pygraph`'s operations that hipDNN lacks, and that are composed from those that it has."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import Any, TypeVar

from hip._dnn_model.composed import arithmetic, norms, views
from hip._dnn_model.fields import Kind, accepted, instance_of, list_of
from hip._dnn_model.operation import Operation
from hip.dnn import NormFwdPhase, Tensor
from hip_python_as_cuda.cudnn import enums
from hip_python_as_cuda.cudnn.operations import NOT_SET
from hip_python_as_cuda.cudnn.pointwise import Pointwise, attributes

A = TypeVar("A", bound=Operation)
_FLOAT = enums.data_type.FLOAT  # copying needs no compute type, but every operation must have one
_END = 2**63 - 1
_SLICES = list_of(Kind("", instance_of(slice)))
_PHASE, _RESHAPE_MODE = Kind("", instance_of(NormFwdPhase)), Kind("", instance_of(enums.reshape_mode))


class ComposedMethods(Pointwise):
    def _compose(self, class_: type[A], compute_data_type: Any, name: str, **fields: Any) -> A:
        made = attributes(class_, compute_data_type, name)
        for key, value in fields.items():
            made.values[key] = accepted(class_.fields[key].kind, value, class_.label, key)
        return self.graph._add(class_, made)

    def _norm(self, class_: Any, phase: NormFwdPhase, type_: Any, name: str, **inputs: Any) -> list[Tensor | None]:
        training = accepted(_PHASE, phase, class_.label, "norm_forward_phase") is NormFwdPhase.TRAINING
        made = self._compose(class_, type_, name, **inputs)
        self.graph._give(made, "mean", "inv_variance", when=training)
        return [made.y, made.mean, made.inv_variance]

    def cos(self, input: Tensor, compute_data_type: Any = NOT_SET, name: str = "") -> Tensor:
        return self._compose(arithmetic.Cosine, compute_data_type, name, x=input).out_0

    def pow(self, input0: Tensor, input1: Tensor, compute_data_type: Any = NOT_SET, name: str = "") -> Tensor:
        return self._compose(arithmetic.Power, compute_data_type, name, x=input0, y=input1).out_0

    def mod(self, input0: Tensor, input1: Tensor, compute_data_type: Any = NOT_SET, name: str = "") -> Tensor:
        return self._compose(arithmetic.Remainder, compute_data_type, name, x=input0, y=input1).out_0

    def genstats(self, input: Tensor, compute_data_type: Any = NOT_SET, name: str = "") -> list[Tensor]:
        """The sum, and the sum of squares, of each channel."""
        made = self._compose(norms.ChannelSums, compute_data_type, name, x=input)
        return [made.sum, made.sq_sum]

    def instancenorm(
        self,
        norm_forward_phase: NormFwdPhase,
        input: Tensor,
        scale: Tensor,
        bias: Tensor,
        epsilon: Tensor,
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> list[Tensor | None]:
        """y and, in training, mean and inv_variance."""
        inputs = {"x": input, "scale": scale, "bias": bias, "epsilon": epsilon}
        return self._norm(norms.Instancenorm, norm_forward_phase, compute_data_type, name, **inputs)

    def adalayernorm(
        self,
        norm_forward_phase: NormFwdPhase,
        input: Tensor,
        scale: Tensor,
        bias: Tensor | None = None,
        epsilon: Tensor | None = None,
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> list[Tensor | None]:
        """y and, in training, mean and inv_variance."""
        inputs = {"x": input, "scale": scale, "bias": bias, "epsilon": epsilon}
        return self._norm(norms.AdaptiveLayernorm, norm_forward_phase, compute_data_type, name, **inputs)

    def instancenorm_backward(
        self,
        grad: Tensor,
        input: Tensor,
        scale: Tensor,
        mean: Tensor | None = None,
        inv_variance: Tensor | None = None,
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> list[Tensor]:
        """dx, dscale and dbias."""
        inputs = {"dy": grad, "x": input, "scale": scale, "mean": mean, "inv_variance": inv_variance}
        made = self._compose(norms.InstancenormBackward, compute_data_type, name, **inputs)
        return [made.dx, made.dscale, made.dbias]

    def adalayernorm_backward(
        self,
        grad: Tensor,
        input: Tensor,
        scale: Tensor,
        mean: Tensor,
        inv_variance: Tensor,
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> list[Tensor]:
        """dx, dscale and dbias."""
        inputs = {"dy": grad, "x": input, "scale": scale, "mean": mean, "inv_variance": inv_variance}
        made = self._compose(norms.AdaptiveLayernormBackward, compute_data_type, name, **inputs)
        return [made.dx, made.dscale, made.dbias]

    def reshape(
        self, input: Tensor, name: str = "", reshape_mode: enums.reshape_mode = enums.reshape_mode.VIEW_ONLY
    ) -> Tensor:
        """Set the result's dims. Unless you set its strides too, it has its channels last."""
        logical = accepted(_RESHAPE_MODE, reshape_mode, "reshape", "reshape_mode") is enums.reshape_mode.LOGICAL
        return self._compose(views.Reshape, _FLOAT, name, x=input, logical=logical).y

    def transpose(
        self, input: Tensor, permutation: Sequence[int], compute_data_type: Any = NOT_SET, name: str = ""
    ) -> Tensor:
        return self._compose(views.Transpose, _FLOAT, name, x=input, permutation=permutation).y

    def slice(
        self, input: Tensor, slices: Sequence[builtins.slice] = (), compute_data_type: Any = NOT_SET, name: str = ""
    ) -> Tensor:
        """`slices` has one of Python's slices for each leading axis."""
        given = accepted(_SLICES, slices, "slice", "slices")
        starts = [each.start or 0 for each in given]
        stops = [_END if each.stop is None else each.stop for each in given]
        steps = [1 if each.step is None else each.step for each in given]
        return self._compose(views.Slice, _FLOAT, name, x=input, starts=starts, stops=stops, steps=steps).y

    def concatenate(
        self, inputs: Sequence[Tensor], axis: int, in_place_index: int | None = None, name: str = ""
    ) -> Tensor:
        """Every input is copied. One that already lies in the result's memory is copied onto itself."""
        return self._compose(views.Concatenate, _FLOAT, name, parts=inputs, axis=axis).y
