"""`pygraph`'s other operations, with the keywords that cuDNN's frontend gives them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from hip import dnn
from hip._dnn_model.attention import Attention
from hip._dnn_model.tensor import packed_strides
from hip._dnn_model.windows import Convolution
from hip.dnn import NormFwdPhase, Tensor
from hip_python_as_cuda.cudnn.enums import data_type
from hip_python_as_cuda.cudnn.errors import cudnnGraphNotSupportedError
from hip_python_as_cuda.cudnn.pointwise import Pointwise, attributes

C = TypeVar("C", bound=Convolution)
S = TypeVar("S", bound=Attention)
NOT_SET = data_type.NOT_SET
_ATTENTION_SETTERS = {
    "attn_scale": "attn_scale", "bias": "bias", "dBias": "dbias", "use_alibi_mask": "alibi_mask",
    "use_padding_mask": "padding_mask", "seq_len_q": "seq_len_q", "seq_len_kv": "seq_len_kv",
    "use_causal_mask": "causal_mask", "use_causal_mask_bottom_right": "causal_mask_bottom_right",
    "sliding_window_length": "diagonal_band_left_bound", "diagonal_alignment": "diagonal_alignment",
    "diagonal_band_left_bound": "diagonal_band_left_bound", "diagonal_band_right_bound": "diagonal_band_right_bound",
    "generate_stats": "generate_stats", "implementation": "implementation", "unfuse_fma": "unfuse_fma",
    "paged_attention_k_table": "paged_attention_k_table", "paged_attention_v_table": "paged_attention_v_table",
    "paged_attention_max_seq_len_kv": "paged_attention_max_seq_len_kv", "block_mask": "block_mask",
    "rng_dump": "rng_dump", "sink_token": "sink_token", "score_max": "logit_max", "score_sum_exp": "score_sum_exp",
}  # fmt: skip
_WORKSPACE_HINTS = ("max_total_seq_len_q", "max_total_seq_len_kv")
_BEYOND_HIPDNN = ("dropout", "score_mod", "score_mod_bprop", "dSink_token", "use_deterministic_algorithm")


class _ChannelsLast(Convolution):
    """cuDNN lays a convolution's result out as NHWC unless it is told otherwise."""

    def infer(self) -> None:
        (output,) = self.outputs
        chosen = output.strides
        super().infer()
        output.strides = chosen or packed_strides(output.dims, [0, *range(2, len(output.dims)), 1])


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


def _attention(class_: type[S], given: dict[str, Any]) -> S:
    made = attributes(class_, given.pop("compute_data_type", NOT_SET), given.pop("name", ""))
    for name, value in given.items():
        if name not in (*_ATTENTION_SETTERS, *_WORKSPACE_HINTS, *_BEYOND_HIPDNN):
            raise TypeError(f"{class_.label}: unexpected keyword argument {name!r}")
        if value is None or value is False or name in _WORKSPACE_HINTS:
            continue
        if name == "dropout" and len(value) == 3 and not isinstance(value[0], Tensor):
            made.set_dropout(*value)
        elif setter := getattr(made, f"set_{_ATTENTION_SETTERS.get(name)}", None):
            setter(value)
        else:
            raise cudnnGraphNotSupportedError(f"{class_.label}: hipDNN has no counterpart of {name}")
    return made


class Operations(Pointwise):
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

    def sdpa(
        self, q: Tensor, k: Tensor, v: Tensor, is_inference: bool | None = None, attn_scale: Any = None, **options: Any
    ) -> list[Tensor | None]:
        """o and stats. `options` are cuDNN's keywords."""
        if is_inference is not None and options.get("generate_stats") is None:
            options["generate_stats"] = not is_inference
        return list(self.graph.sdpa(q, k, v, _attention(dnn.SdpaAttributes, {"attn_scale": attn_scale, **options})))

    def sdpa_backward(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        o: Tensor,
        dO: Tensor,
        stats: Tensor,
        attn_scale: Any = None,
        **options: Any,
    ) -> list[Tensor]:
        made = _attention(dnn.SdpaBackwardAttributes, {"attn_scale": attn_scale, **options})
        return list(self.graph.sdpa_backward(q, k, v, o, dO, stats, made))
