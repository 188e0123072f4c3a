"""Batch, layer and RMS normalisation."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from hip._dnn_model import shapes
from hip._dnn_model.enums import ErrorCode, NormFwdPhase
from hip._dnn_model.errors import require
from hip._dnn_model.fields import FLAG, INTEGER, PHASE, accepted, declare
from hip._dnn_model.operation import Operation, may_read, may_write, reads, reads_many, writes
from hip._dnn_model.tensor import Tensor

if TYPE_CHECKING:
    from typing_extensions import Self

_LIKE_X = ("y", "dy", "dx")
_LIKE_SCALE = ("scale", "bias", "dscale", "dbias")
_SCALARS = ("epsilon", "momentum")


class Norm(Operation):
    """`y = (x - mean) * inv_variance * scale + bias`, where `inv_variance` is `1 / sqrt(variance + epsilon)`."""

    family: ClassVar[str]  # "batch", "layer", "instance", "adaptive", or "rms", which has no mean
    default_epsilon: ClassVar[float] = 1e-5  # for a backward pass that is given no statistics

    x, set_x, get_x = reads()
    scale, set_scale, get_scale = reads()

    def tensor(self, name: str) -> Tensor | None:
        """The tensor of a field that not every kind of norm has. RMS norm's `inv_rms` is its `inv_variance`."""
        found: Tensor | None = self.values.get("inv_rms" if (name, self.family) == ("inv_variance", "rms") else name)
        return found

    @property
    def scale_dims(self) -> list[int]:
        """With as many axes as `x`."""
        return [1] * (len(self.x.dims) - len(self.scale.dims)) + self.scale.dims

    @property
    def statistic_dims(self) -> list[int]:
        """Batch norm has a statistic for each scale. The others reduce the axes along which the scale varies."""
        if self.family == "batch":
            return self.scale_dims
        return [dim if scale == 1 else 1 for dim, scale in zip(self.x.dims, self.scale_dims, strict=True)]

    def check_scale(self) -> None:
        x = self.x.dims
        if self.family == "batch":
            require(len(x) >= 2, f"x needs a batch axis and a channel axis, and its dims are {x}")
            shapes.expect(self.scale, "scale", [1, x[1]] + [1] * (len(x) - 2))
            return
        shapes.expect_broadcast(self.scale, "scale", x)
        require(self.scale.get_volume() > 1 or x[-1] == 1, f"scale must have the dims of x {x} that are normalised")
        if self.family == "layer":
            first = next((axis for axis, dim in enumerate(self.scale_dims) if dim > 1), len(x) - 1)
            count = self.values["normalized_dim_count"] = self.values.get("normalized_dim_count") or len(x) - first
            trailing = 0 < count <= len(x) and self.scale_dims == [1] * (len(x) - count) + x[-count:]
            require(trailing, f"scale {self.scale.dims} must have the last {count} dims of x {x}, and no others")

    def infer(self) -> None:
        self.check_scale()
        for role, tensor in self.tensors():
            if role in _SCALARS:
                shapes.expect_scalar(tensor, role)
            elif role not in ("x", "peer_stats"):
                dims = self.x.dims if role in _LIKE_X else self.scale.dims if role in _LIKE_SCALE else None
                shapes.settle(tensor, role, dims or self.statistic_dims, self.x)


class NormForward(Norm):
    y, set_y, get_y = writes()


class NormBackward(Norm):
    dy, set_dy, get_dy = reads()
    dx, set_dx, get_dx = writes()
    dscale, set_dscale, get_dscale = writes()


class BatchnormAttributes(NormForward):
    """Batch norm in training. A running statistic becomes `(1 - momentum) * previous + momentum * this batch's`."""

    label, c_descriptor, c_type, family = "batchnorm", "BATCHNORM_DESCRIPTOR_EXT", "BATCHNORM", "batch"
    c_pattern = "OPERATION_BATCHNORM_{name}_EXT"
    c_words: ClassVar = {"compute": "BATCHNORM_COMP_TYPE_EXT"}

    bias, set_bias, get_bias = reads()
    epsilon, set_epsilon, get_epsilon = reads()
    peer_stats, set_peer_stats, get_peer_stats = reads_many()
    prev_running_mean, set_prev_running_mean, get_prev_running_mean = may_read()
    prev_running_variance, set_prev_running_variance, get_prev_running_variance = may_read()
    momentum, set_momentum, get_momentum = may_read()
    mean, set_mean, get_mean = may_write()
    inv_variance, set_inv_variance, get_inv_variance = may_write()
    next_running_mean, set_next_running_mean, get_next_running_mean = may_write()
    next_running_variance, set_next_running_variance, get_next_running_variance = may_write()

    def set_previous_running_stats(self, mean: Tensor, variance: Tensor, momentum: Tensor) -> Self:
        return self.set_prev_running_mean(mean).set_prev_running_variance(variance).set_momentum(momentum)

    def infer(self) -> None:
        running = [self.prev_running_mean, self.prev_running_variance, self.momentum]
        running += [self.next_running_mean, self.next_running_variance]
        message = "running statistics need the previous mean, the previous variance and the momentum"
        require(all(running) or not any(running), message, ErrorCode.ATTRIBUTE_NOT_SET)
        super().infer()
        require(self.x.get_volume() > self.x.dims[1], f"x {self.x.dims} needs more than one value in each channel")


class BatchnormInferenceAttributes(NormForward):
    """Batch norm with a given mean and inverse standard deviation."""

    label, c_descriptor = "batchnorm_inference", "BATCHNORM_INFERENCE_DESCRIPTOR_EXT"
    c_type, family, c_pattern = "BATCHNORM_INFERENCE", "batch", "OPERATION_BATCHNORM_INFERENCE_{name}_EXT"
    c_words: ClassVar = {"compute": "BATCHNORM_INF_COMP_TYPE_EXT"}

    mean, set_mean, get_mean = reads()
    inv_variance, set_inv_variance, get_inv_variance = reads()
    bias, set_bias, get_bias = reads()


class BatchnormInferenceAttributesVarianceExt(NormForward):
    """Batch norm with a given mean and variance."""

    label, c_descriptor = "batchnorm_inference_variance_ext", "BATCHNORM_INFERENCE_VARIANCE_DESCRIPTOR_EXT"
    c_type, family = "BATCHNORM_INFERENCE_VARIANCE", "batch"
    c_pattern = "OPERATION_BATCHNORM_INFERENCE_VARIANCE_{name}_EXT"
    c_words: ClassVar = {"compute": "BATCHNORM_INF_VAR_COMP_TYPE_EXT"}

    mean, set_mean, get_mean = reads()
    variance, set_variance, get_variance = reads()
    bias, set_bias, get_bias = reads()
    epsilon, set_epsilon, get_epsilon = reads()


class CenteredNormBackward(NormBackward):
    """Without saved statistics it computes them again."""

    mean, set_mean, get_mean = may_read()
    inv_variance, set_inv_variance, get_inv_variance = may_read()
    dbias, set_dbias, get_dbias = writes()

    def set_saved_mean_and_inv_variance(self, mean: Tensor, inv_variance: Tensor) -> Self:
        return self.set_mean(mean).set_inv_variance(inv_variance)

    def infer(self) -> None:
        message = "mean and inv_variance must be given together"
        require(bool(self.mean) == bool(self.inv_variance), message, ErrorCode.ATTRIBUTE_NOT_SET)
        super().infer()


class BatchnormBackwardAttributes(CenteredNormBackward):
    """The gradients of batch norm in training."""

    label, c_descriptor = "batchnorm_backward", "BATCHNORM_BACKWARD_DESCRIPTOR_EXT"
    c_type, family, c_pattern = "BATCHNORM_BACKWARD", "batch", "OPERATION_BATCHNORM_BACKWARD_{name}_EXT"
    c_words: ClassVar = {"compute": "BATCHNORM_BACKWARD_COMP_TYPE_EXT"}

    peer_stats, set_peer_stats, get_peer_stats = reads_many()


class LayernormAttributes(NormForward):
    """Normalises the trailing axes that the scale has."""

    label, c_descriptor, c_type, family = "layernorm", "LAYERNORM_DESCRIPTOR_EXT", "LAYERNORM", "layer"
    c_pattern = "OPERATION_LAYERNORM_{name}_EXT"
    c_words: ClassVar = {"compute": "LAYERNORM_COMP_TYPE_EXT"}

    bias, set_bias, get_bias = reads()
    epsilon, set_epsilon, get_epsilon = reads()
    mean, set_mean, get_mean = may_write()
    inv_variance, set_inv_variance, get_inv_variance = may_write()
    forward_phase, set_forward_phase, get_forward_phase = declare(
        PHASE, NormFwdPhase.NOT_SET, "OPERATION_LAYERNORM_FWD_PHASE_EXT", required=True
    )
    normalized_dim_count, set_normalized_dim_count, get_normalized_dim_count = declare(INTEGER, 0)


class LayernormBackwardAttributes(CenteredNormBackward):
    """The gradients of layer norm."""

    label, c_descriptor = "layernorm_backward", "LAYERNORM_BACKWARD_DESCRIPTOR_EXT"
    c_type, family, c_pattern = "LAYERNORM_BACKWARD", "layer", "OPERATION_LAYERNORM_BACKWARD_{name}_EXT"
    c_words: ClassVar = {"compute": "LAYERNORM_BACKWARD_COMP_TYPE_EXT"}

    epsilon, set_epsilon, get_epsilon = may_read()
    normalized_dim_count, set_normalized_dim_count, get_normalized_dim_count = declare(
        INTEGER, 0, "LAYERNORM_BACKWARD_{name}_EXT"
    )


class RMSNormAttributes(NormForward):
    """Divides by the root mean square over the axes that the scale has."""

    label, c_descriptor, c_type, family = "rmsnorm", "RMSNORM_DESCRIPTOR_EXT", "RMSNORM", "rms"
    c_pattern, json_omits_unset = "OPERATION_RMSNORM_{name}_EXT", True
    c_words: ClassVar = {"compute": "RMSNORM_COMP_TYPE_EXT"}

    epsilon, set_epsilon, get_epsilon = reads()
    bias, set_bias, get_bias = may_read()
    inv_rms, set_inv_rms, get_inv_rms = may_write()
    forward_phase, set_forward_phase, get_forward_phase = declare(
        PHASE, NormFwdPhase.NOT_SET, "OPERATION_RMSNORM_FWD_PHASE_EXT", required=True
    )


class RMSNormBackwardAttributes(NormBackward):
    """The gradients of RMS norm."""

    label, c_descriptor, c_type = "rmsnorm_backward", "RMSNORM_BACKWARD_DESCRIPTOR_EXT", "RMSNORM_BACKWARD"
    c_pattern, family, json_omits_unset = "OPERATION_RMSNORM_BACKWARD_{name}_EXT", "rms", True
    c_words: ClassVar = {"compute": "RMSNORM_BACKWARD_COMP_TYPE_EXT"}

    inv_rms, set_inv_rms, get_inv_rms = reads()
    dbias, set_dbias, get_dbias = may_write()
    _compute_dbias = False

    def set_compute_dbias(self, compute_dbias: bool) -> Self:
        self._compute_dbias = accepted(FLAG, compute_dbias, "set_compute_dbias", "compute_dbias")
        return self

    def get_compute_dbias(self) -> bool:
        return self._compute_dbias

    has_dbias = set_compute_dbias
