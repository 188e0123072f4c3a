"""The methods of `Graph` that make tensors and add operations."""

from __future__ import annotations

import copy
import math
import numbers
from typing import Any, ClassVar, TypeVar

from hip._dnn_model import attention, elementary, norms, scalars, windows
from hip._dnn_model.enums import DataType, NormFwdPhase, ScalarType
from hip._dnn_model.fields import Kind, accepted, instance_of
from hip._dnn_model.model import Model
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import TENSOR, Tensor
from hip.dnn import memory

A = TypeVar("A", bound=Operation)


def _typed(value: Any, class_: type[Any], function: str, argument: str) -> Any:
    return accepted(Kind("", instance_of(class_)), value, function, argument)


class Builder(Model):
    """An operation's method copies its attributes, and returns virtual tensors: call `set_output(True)` on results."""

    tensor_class: ClassVar[type[Tensor]] = Tensor

    @staticmethod
    def tensor(tensor: Tensor) -> Tensor:
        """A copy."""
        return copy.copy(accepted(TENSOR, tensor, "tensor", "tensor"))

    @classmethod
    def tensor_like(cls, tensor: Any, name: str = "") -> Tensor:
        """A tensor with no UID, and the layout and type of a tensor or array. A host array's is passed by value."""
        if isinstance(tensor, Tensor):
            return cls.tensor(tensor).clear_uid().set_name(name)
        given = memory.of_array(tensor, lambda: 0, "tensor_like")
        if not given:
            raise TypeError(f"tensor_like: tensor must be a Tensor or have __dlpack__, not {type(tensor).__name__}")
        if not given.data_type:
            raise ValueError("tensor_like: tensor has an unsupported DLPack dtype")
        made = cls.tensor_class().set_name(name).set_dim(given.dims).set_stride(given.strides)
        made.data_type = given.data_type
        return made.set_is_pass_by_value(True) if given.on_host else made.set_alignment(math.gcd(given.address, 16))

    @classmethod
    def tensor_scalar(cls, value: float, scalar_type: ScalarType) -> Tensor:
        """Its type is FLOAT or INT32 if that holds the value exactly, and otherwise DOUBLE or INT64."""
        runtime = _typed(scalar_type, ScalarType, "tensor_scalar", "scalar_type") is ScalarType.RUNTIME_PARAM
        if isinstance(value, numbers.Integral):
            data_type = DataType.INT32 if -(2**31) <= int(value) < 2**31 else DataType.INT64
        else:
            exact = scalars.convert(value, DataType.FLOAT, "tensor_scalar") == float(value) or math.isnan(value)
            data_type = DataType.FLOAT if exact else DataType.DOUBLE
        plain = scalars.convert(value, data_type, "tensor_scalar")
        return cls.tensor_class().set_value(plain, data_type).set_is_pass_by_value(runtime)

    def _changed(self) -> None:
        """Whatever was built from the operations is out of date."""

    def _add(self, class_: type[A], attributes: A, **inputs: Tensor) -> A:
        """Appends a copy of `attributes` with these inputs and a new tensor for each output that it always has."""
        operation: A = copy.copy(_typed(attributes, class_, class_.label, "attributes"))
        operation.values |= {name: accepted(TENSOR, each, class_.label, name) for name, each in inputs.items()}
        self._give(
            operation, *(name for name, each in class_.fields.items() if each.role == "output" and each.required)
        )
        self.operations.append(operation)
        self._changed()
        return operation

    def _give(self, operation: Operation, *outputs: str, when: object = True) -> None:
        for name in outputs:
            made = self.tensor_class().set_is_virtual(True)
            operation.values[name] = (
                made.set_name(operation.name and f"{operation.name}::{name.upper()}") if when else None
            )

    def conv_fprop(self, x: Tensor, w: Tensor, attributes: windows.ConvolutionFpropAttributes) -> Tensor:
        return self._add(windows.ConvolutionFpropAttributes, attributes, x=x, w=w).y

    def conv_dgrad(self, dy: Tensor, w: Tensor, attributes: windows.ConvolutionDgradAttributes) -> Tensor:
        """Set the result's dims."""
        return self._add(windows.ConvolutionDgradAttributes, attributes, dy=dy, w=w).dx

    def conv_wgrad(self, dy: Tensor, x: Tensor, attributes: windows.ConvolutionWgradAttributes) -> Tensor:
        """Set the result's dims."""
        return self._add(windows.ConvolutionWgradAttributes, attributes, dy=dy, x=x).dw

    def matmul(self, a: Tensor, b: Tensor, attributes: elementary.MatmulAttributes) -> Tensor:
        return self._add(elementary.MatmulAttributes, attributes, a=a, b=b).c

    def pointwise(self, *arguments: Tensor | elementary.PointwiseAttributes) -> Tensor:
        """Takes one to three tensors, and then the attributes."""
        if not 2 <= len(arguments) <= 4:
            raise TypeError(f"pointwise: expected 1 to 3 tensors and the attributes, not {len(arguments)} arguments")
        given: Any = arguments
        inputs = {f"in_{number}": each for number, each in enumerate(given[:-1])}
        return self._add(elementary.PointwiseAttributes, given[-1], **inputs).out_0

    def reduction(self, x: Tensor, *arguments: Tensor | elementary.ReductionAttributes) -> Tensor:
        """Takes the attributes, or the output and then the attributes. Set the output's dims."""
        if not 1 <= len(arguments) <= 2:
            raise TypeError("reduction: expected x, optionally y, and the attributes")
        given: Any = arguments
        outputs = [accepted(TENSOR, each, "reduction", "y") for each in given[:-1]]
        operation = self._add(elementary.ReductionAttributes, given[-1], x=x)
        return operation.set_y(*outputs).y if outputs else operation.y

    def resample(self, x: Tensor, attributes: windows.ResampleFwdAttributes) -> tuple[Tensor, Tensor | None]:
        """The result, and the index if `set_generate_index(True)` asks for it."""
        operation = self._add(windows.ResampleFwdAttributes, attributes, x=x)
        self._give(operation, "index", when=operation.generate_index)
        return operation.y, operation.index

    def resample_fwd(self, x: Tensor, attributes: windows.ResampleFwdAttributes) -> Tensor:
        return self.resample(x, attributes)[0]

    def resample_bwd(
        self, dy: Tensor, attributes: windows.ResampleBwdAttributes, index: Tensor | None = None
    ) -> Tensor:
        inputs = {"dy": dy, "index": index} if index else {"dy": dy}
        return self._add(windows.ResampleBwdAttributes, attributes, **inputs).dx

    def batchnorm(
        self, x: Tensor, scale: Tensor, bias: Tensor, attributes: norms.BatchnormAttributes
    ) -> list[Tensor | None]:
        """y, mean, inv_variance, and, given the previous ones, the next running mean and variance."""
        made = self._add(norms.BatchnormAttributes, attributes, x=x, scale=scale, bias=bias)
        self._give(made, "mean", "inv_variance")
        self._give(made, "next_running_mean", "next_running_variance", when=made.prev_running_mean)
        return [made.y, made.mean, made.inv_variance, made.next_running_mean, made.next_running_variance]

    def batchnorm_backward(
        self, dy: Tensor, x: Tensor, scale: Tensor, attributes: norms.BatchnormBackwardAttributes
    ) -> list[Tensor]:
        """dx, dscale and dbias."""
        made = self._add(norms.BatchnormBackwardAttributes, attributes, dy=dy, x=x, scale=scale)
        return [made.dx, made.dscale, made.dbias]

    def batchnorm_inference(
        self,
        x: Tensor,
        mean: Tensor,
        inv_variance: Tensor,
        scale: Tensor,
        bias: Tensor,
        attributes: norms.BatchnormInferenceAttributes,
    ) -> Tensor:
        inputs = {"x": x, "mean": mean, "inv_variance": inv_variance, "scale": scale, "bias": bias}
        return self._add(norms.BatchnormInferenceAttributes, attributes, **inputs).y

    def batchnorm_inference_variance_ext(
        self,
        x: Tensor,
        mean: Tensor,
        variance: Tensor,
        scale: Tensor,
        bias: Tensor,
        epsilon: Tensor,
        attributes: norms.BatchnormInferenceAttributesVarianceExt,
    ) -> Tensor:
        inputs = {"x": x, "mean": mean, "variance": variance, "scale": scale, "bias": bias, "epsilon": epsilon}
        return self._add(norms.BatchnormInferenceAttributesVarianceExt, attributes, **inputs).y

    def layernorm(
        self, x: Tensor, scale: Tensor, bias: Tensor, attributes: norms.LayernormAttributes
    ) -> tuple[Tensor, Tensor | None, Tensor | None]:
        """y and, in training, mean and inv_variance."""
        made = self._add(norms.LayernormAttributes, attributes, x=x, scale=scale, bias=bias)
        self._give(made, "mean", "inv_variance", when=made.forward_phase is NormFwdPhase.TRAINING)
        return made.y, made.mean, made.inv_variance

    def layernorm_backward(
        self, dy: Tensor, x: Tensor, scale: Tensor, attributes: norms.LayernormBackwardAttributes
    ) -> tuple[Tensor, Tensor, Tensor]:
        """dx, dscale and dbias."""
        made = self._add(norms.LayernormBackwardAttributes, attributes, dy=dy, x=x, scale=scale)
        return made.dx, made.dscale, made.dbias

    def rmsnorm(self, x: Tensor, scale: Tensor, attributes: norms.RMSNormAttributes) -> tuple[Tensor, Tensor | None]:
        """y and, in training, inv_rms."""
        made = self._add(norms.RMSNormAttributes, attributes, x=x, scale=scale)
        self._give(made, "inv_rms", when=made.forward_phase is NormFwdPhase.TRAINING)
        return made.y, made.inv_rms

    def rmsnorm_backward(
        self, dy: Tensor, x: Tensor, scale: Tensor, inv_rms: Tensor, attributes: norms.RMSNormBackwardAttributes
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """dx, dscale, and dbias if `set_compute_dbias(True)` asks for it."""
        made = self._add(norms.RMSNormBackwardAttributes, attributes, dy=dy, x=x, scale=scale, inv_rms=inv_rms)
        self._give(made, "dbias", when=made.get_compute_dbias())
        return made.dx, made.dscale, made.dbias

    def sdpa(
        self, q: Tensor, k: Tensor, v: Tensor, attributes: attention.SdpaAttributes
    ) -> tuple[Tensor, Tensor | None]:
        """o, and stats if `set_generate_stats(True)` asks for them."""
        made = self._add(attention.SdpaAttributes, attributes, q=q, k=k, v=v)
        self._give(made, "stats", when=made.generate_stats)
        return made.o, made.stats

    def sdpa_backward(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        o: Tensor,
        do: Tensor,
        stats: Tensor,
        attributes: attention.SdpaBackwardAttributes,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """dq, dk and dv. For the bias's gradient, give the attributes a tensor with `set_dbias`."""
        made = self._add(attention.SdpaBackwardAttributes, attributes, q=q, k=k, v=v, o=o, do=do, stats=stats)
        return made.dq, made.dk, made.dv
