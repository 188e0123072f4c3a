"""`pygraph`'s attention."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from hip import dnn
from hip._dnn_model.attention import Attention
from hip.dnn import Tensor
from hip_python_as_cuda.cudnn.enums import data_type
from hip_python_as_cuda.cudnn.errors import cudnnGraphNotSupportedError, not_supported
from hip_python_as_cuda.cudnn.pointwise import Pointwise, attributes

A = TypeVar("A", bound=Attention)
_MASKS = (
    "use_causal_mask", "use_causal_mask_bottom_right", "sliding_window_length", "diagonal_alignment",
    "diagonal_band_left_bound", "diagonal_band_right_bound", "dropout", "rng_dump",
)  # fmt: skip
_PADDING = ("use_alibi_mask", "use_padding_mask", "seq_len_q", "seq_len_kv")
_WORKSPACE_HINTS = ("max_total_seq_len_q", "max_total_seq_len_kv")
# The parameters after the tensors, in cuDNN's order.
_FORWARD = (
    "is_inference", "attn_scale", "bias", "block_mask", *_PADDING, *_MASKS, "paged_attention_k_table",
    "paged_attention_v_table", "paged_attention_max_seq_len_kv", "compute_data_type", "name", "score_mod",
    "generate_stats", "implementation", "score_max", "score_sum_exp", "sink_token", "unfuse_fma",
)  # fmt: skip
_BACKWARD = (
    "attn_scale", "bias", "dBias", *_PADDING, *_WORKSPACE_HINTS, *_MASKS, "use_deterministic_algorithm",
    "compute_data_type", "name", "score_mod", "score_mod_bprop", "sink_token", "dSink_token",
)  # fmt: skip
# Other parameters have the name of their setter, with or without "use_" before it.
_SETTERS = {
    "dBias": "dbias",
    "sliding_window_length": "diagonal_band_left_bound",
    "score_max": "logit_max",
}
_NO_FP8 = "hip.dnn has no attention in 8-bit floats"


def _named(function: str, names: Sequence[str], args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    if len(args) > len(names):
        raise TypeError(f"{function}: too many positional arguments")
    for name in kwargs:
        if name in names[: len(args)] or name not in (*_FORWARD, *_BACKWARD):
            raise TypeError(f"{function}: unexpected keyword argument {name!r}")
    return dict(zip(names, args, strict=False)) | kwargs


def _set_dropout(made: Attention, dropout: Any) -> None:
    if not isinstance(dropout, tuple | list) or len(dropout) not in (2, 3):
        raise TypeError(f"{made.label}: dropout must be (probability, seed, offset) or (mask, scale)")
    if not isinstance(dropout[0], Tensor) and len(dropout) == 3:
        made.set_dropout(*dropout)
        return
    made.set_dropout_mask(dropout[0]).set_dropout_scale(dropout[1])
    if len(dropout) == 3 and isinstance(made, dnn.SdpaBackwardAttributes):
        made.set_dropout_scale_inv(dropout[2])


def _attention(class_: type[A], given: dict[str, Any]) -> A:
    made = attributes(class_, given.pop("compute_data_type", data_type.NOT_SET), given.pop("name", ""))
    for name, value in given.items():
        if value is None or value is False or name in _WORKSPACE_HINTS:
            continue
        if name == "dropout":
            _set_dropout(made, value)
        elif setter := getattr(made, f"set_{_SETTERS.get(name, name.removeprefix('use_'))}", None):
            setter(value)
        else:
            raise cudnnGraphNotSupportedError(f"{class_.label}: hipDNN has no counterpart of {name}")
    return made


class AttentionMethods(Pointwise):
    def sdpa(self, q: Tensor, k: Tensor, v: Tensor, *args: Any, **kwargs: Any) -> list[Tensor | None]:
        """o and stats. The other parameters are cuDNN's."""
        given = _named("sdpa", _FORWARD, args, kwargs)
        is_inference = given.pop("is_inference", None)
        if is_inference is not None and given.get("generate_stats") is None:
            given["generate_stats"] = not is_inference
        return list(self.graph.sdpa(q, k, v, _attention(dnn.SdpaAttributes, given)))

    def sdpa_backward(
        self, q: Tensor, k: Tensor, v: Tensor, o: Tensor, dO: Tensor, stats: Tensor, *args: Any, **kwargs: Any
    ) -> list[Tensor]:
        """dQ, dK and dV."""
        made = _attention(dnn.SdpaBackwardAttributes, _named("sdpa_backward", _BACKWARD, args, kwargs))
        return list(self.graph.sdpa_backward(q, k, v, o, dO, stats, made))

    scaled_dot_product_flash_attention, scaled_dot_product_flash_attention_backward = sdpa, sdpa_backward
    sdpa_fp8 = not_supported("sdpa_fp8", _NO_FP8)
    sdpa_fp8_backward = not_supported("sdpa_fp8_backward", _NO_FP8)
    sdpa_mxfp8 = not_supported("sdpa_mxfp8", _NO_FP8)
    sdpa_mxfp8_backward = not_supported("sdpa_mxfp8_backward", _NO_FP8)
