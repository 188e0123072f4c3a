"""`pygraph`'s convolutions, products and norms, with the keywords that cuDNN's frontend gives them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from hip import dnn
from hip._dnn_model.shapes import channels_last_strides
from hip._dnn_model.windows import Convolution
from hip.dnn import NormFwdPhase, Tensor
from hip_python_as_cuda.cudnn.enums import data_type
from hip_python_as_cuda.cudnn.errors import not_supported
from hip_python_as_cuda.cudnn.pointwise import Pointwise, attributes

C = TypeVar("C", bound=Convolution)
NOT_SET = data_type.NOT_SET
NO_GROUPED_MATMUL = "the hipDNN of ROCm 10.0 has no grouped matmul"
_NO_BLOCK_SCALES = "hip.dnn has no block scaling"


class _ChannelsLast(Convolution):
    """cuDNN lays a convolution's result out as NHWC unless it is told otherwise."""

    def infer(self) -> None:
        (output,) = self.outputs
        chosen = output.strides
        super().infer()
        output.strides = chosen or channels_last_strides(output.dims)


class _Fprop(_ChannelsLast, dnn.ConvolutionFpropAttributes):
    pass


class _Dgrad(_ChannelsLast, dnn.ConvolutionDgradAttributes):
    pass


class _Wgrad(_ChannelsLast, dnn.ConvolutionWgradAttributes):
    pass


def _convolution(class_: type[C], args: Sequence[Any], given: dict[str, Any]) -> C:
    """cuDNN has two forms: with `padding`, and with `pre_padding` and `post_padding`."""
    lists = sum(isinstance(each, Sequence) and not isinstance(each, str) for each in args)
    paddings = ["pre_padding", "post_padding"] if lists == 4 or "post_padding" in given else ["padding"]
    names = [*paddings, "stride", "dilation", "convolution_mode", "compute_data_type", "name"]
    if len(args) > len(names) or not set(given) <= set(names[len(args) :]):
        raise TypeError(f"{class_.label}: after the tensors it takes {', '.join(names)}")
    given = dict(zip(names, args, strict=False)) | given
    made = attributes(class_, given.pop("compute_data_type", NOT_SET), given.pop("name", ""))
    for name, value in given.items():
        getattr(made, f"set_{name}")(value)
    return made


class Operations(Pointwise):
    block_scale_quantize = not_supported("block_scale_quantize", _NO_BLOCK_SCALES)
    block_scale_dequantize = not_supported("block_scale_dequantize", _NO_BLOCK_SCALES)
    moe_grouped_matmul = not_supported("moe_grouped_matmul", NO_GROUPED_MATMUL)
    moe_grouped_matmul_bwd = not_supported("moe_grouped_matmul_bwd", NO_GROUPED_MATMUL)

    def conv_fprop(self, image: Tensor, weight: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """Then `padding`, or `pre_padding` and `post_padding`; `stride`, `dilation`, `convolution_mode`."""
        return self.graph.conv_fprop(image, weight, _convolution(_Fprop, args, kwargs))

    def conv_dgrad(self, loss: Tensor, filter: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return self.graph.conv_dgrad(loss, filter, _convolution(_Dgrad, args, kwargs))

    def conv_wgrad(self, image: Tensor, loss: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return self.graph.conv_wgrad(loss, image, _convolution(_Wgrad, args, kwargs))

    def matmul(
        self, A: Tensor, B: Tensor, compute_data_type: Any = NOT_SET, padding: float = 0.0, name: str = ""
    ) -> Tensor:
        """`padding` has a meaning only with sizes that vary by batch, which this method does not take."""
        return self.graph.matmul(A, B, attributes(dnn.MatmulAttributes, compute_data_type, name))

    def reduction(
        self, input: Tensor, mode: dnn.ReductionMode, compute_data_type: Any = NOT_SET, name: str = ""
    ) -> Tensor:
        return self.graph.reduction(input, attributes(dnn.ReductionAttributes, compute_data_type, name).set_mode(mode))

    def resample(
        self,
        input: Tensor,
        mode: dnn.ResampleMode,
        window: Sequence[int],
        stride: Sequence[int],
        padding: Sequence[int],
        padding_mode: dnn.PaddingMode = dnn.PaddingMode.NEG_INF_PAD,
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> Tensor:
        """Pooling, which cuDNN's frontend offers only in C++."""
        made = attributes(dnn.ResampleFwdAttributes, compute_data_type, name).set_resample_mode(mode).set_window(window)
        made.set_stride(stride).set_pre_padding(padding).set_post_padding(padding).set_padding_mode(padding_mode)
        return self.graph.resample_fwd(input, made)

    def batchnorm(
        self,
        input: Tensor,
        scale: Tensor,
        bias: Tensor,
        in_running_mean: Tensor | None,
        in_running_var: Tensor | None,
        epsilon: Tensor,
        momentum: Tensor | None,
        peer_stats: Sequence[Tensor] = (),
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> list[Tensor | None]:
        made = attributes(dnn.BatchnormAttributes, compute_data_type, name).set_epsilon(epsilon).set_momentum(momentum)
        made.set_prev_running_mean(in_running_mean).set_prev_running_variance(in_running_var)
        return self.graph.batchnorm(input, scale, bias, made.set_peer_stats(peer_stats))

    def batchnorm_inference(
        self,
        input: Tensor,
        mean: Tensor,
        inv_variance: Tensor,
        scale: Tensor,
        bias: Tensor,
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> Tensor:
        made = attributes(dnn.BatchnormInferenceAttributes, compute_data_type, name)
        return self.graph.batchnorm_inference(input, mean, inv_variance, scale, bias, made)

    def batchnorm_backward(
        self,
        grad: Tensor,
        input: Tensor,
        scale: Tensor,
        mean: Tensor,
        inv_variance: Tensor,
        peer_stats: Sequence[Tensor] = (),
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> list[Tensor]:
        made = attributes(dnn.BatchnormBackwardAttributes, compute_data_type, name).set_peer_stats(peer_stats)
        return self.graph.batchnorm_backward(
            grad, input, scale, made.set_saved_mean_and_inv_variance(mean, inv_variance)
        )

    def layernorm(
        self,
        norm_forward_phase: NormFwdPhase,
        input: Tensor,
        scale: Tensor,
        bias: Tensor,
        epsilon: Tensor,
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> list[Tensor | None]:
        made = attributes(dnn.LayernormAttributes, compute_data_type, name).set_forward_phase(norm_forward_phase)
        return list(self.graph.layernorm(input, scale, bias, made.set_epsilon(epsilon)))

    def layernorm_backward(
        self,
        grad: Tensor,
        input: Tensor,
        scale: Tensor,
        mean: Tensor,
        inv_variance: Tensor,
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> list[Tensor]:
        made = attributes(dnn.LayernormBackwardAttributes, compute_data_type, name)
        return list(
            self.graph.layernorm_backward(grad, input, scale, made.set_saved_mean_and_inv_variance(mean, inv_variance))
        )

    def rmsnorm(
        self,
        norm_forward_phase: NormFwdPhase,
        input: Tensor,
        scale: Tensor,
        bias: Tensor | None = None,
        epsilon: Tensor | None = None,
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> list[Tensor | None]:
        made = attributes(dnn.RMSNormAttributes, compute_data_type, name).set_forward_phase(norm_forward_phase)
        return list(self.graph.rmsnorm(input, scale, made.set_bias(bias).set_epsilon(epsilon)))

    def rmsnorm_backward(
        self,
        grad: Tensor,
        input: Tensor,
        scale: Tensor,
        inv_variance: Tensor,
        has_dbias: bool,
        compute_data_type: Any = NOT_SET,
        name: str = "",
    ) -> list[Tensor | None]:
        made = attributes(dnn.RMSNormBackwardAttributes, compute_data_type, name).set_compute_dbias(has_dbias)
        return list(self.graph.rmsnorm_backward(grad, input, scale, inv_variance, made))
