"""Scaled dot-product attention."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from hip._dnn_model import shapes
from hip._dnn_model.enums import AttentionImplementation, DataType, DiagonalAlignment, ErrorCode
from hip._dnn_model.errors import require
from hip._dnn_model.fields import (
    DATA_TYPE,
    DIAGONAL,
    FLAG,
    IMPLEMENTATION,
    INTEGER,
    INTEGER_32,
    REAL,
    declare,
    optional,
)
from hip._dnn_model.operation import Operation, may_read, may_write, reads, writes
from hip._dnn_model.tensor import Tensor

if TYPE_CHECKING:
    from typing_extensions import Self

_CORE = "OPERATION_SDPA_{way}_{name}{suffix}"
_PARAMETER = "SDPA_{way}_{name}_EXT"
QUERY_SIDE = ("q", "o", "stats", "do", "dq")
KEY_SIDE = ("k", "v", "dk", "dv")


class Band(NamedTuple):
    """Query `i` sees the keys `j` with `diagonal - left < j <= diagonal + right`; None is no bound.

    The diagonal is `i`, or at the bottom right `i` plus the excess of keys over queries.
    """

    left: int | None
    right: int | None
    bottom_right: bool


class Attention(Operation):
    """`softmax(q @ k.T * scale + bias) @ v` on dims (batch, heads, sequence, features). The default scale is 1."""

    c_pattern = "OPERATION_SDPA_{way}_{name}_EXT"

    q, set_q, get_q = reads(_CORE)
    k, set_k, get_k = reads(_CORE)
    v, set_v, get_v = reads(_CORE)
    attn_mask, set_bias, get_bias = may_read()
    scale, _, get_attn_scale = may_read(_CORE)
    seq_len_q, set_seq_len_q, get_seq_len_q = may_read(_CORE)
    seq_len_kv, set_seq_len_kv, get_seq_len_kv = may_read(_CORE)
    seed, set_seed, get_seed = may_read()
    offset, set_offset, get_offset = may_read()
    dropout_mask, set_dropout_mask, get_dropout_mask = may_read()
    dropout_scale, set_dropout_scale, get_dropout_scale = may_read()
    alibi_mask, set_alibi_mask, get_alibi_mask = declare(FLAG, False, _PARAMETER)
    padding_mask, set_padding_mask, get_padding_mask = declare(FLAG, False, _PARAMETER)
    causal_mask, set_causal_mask, get_causal_mask = declare(FLAG, False, _PARAMETER)
    causal_mask_bottom_right, set_causal_mask_bottom_right, get_causal_mask_bottom_right = declare(
        FLAG, False, _PARAMETER
    )
    dropout_probability, set_dropout_probability, get_dropout_probability = declare(optional(REAL), None, _PARAMETER)
    attn_scale_value, set_attn_scale_value, get_attn_scale_value = declare(optional(REAL), None, _PARAMETER)
    left_bound, set_diagonal_band_left_bound, get_diagonal_band_left_bound = declare(
        optional(INTEGER), None, _PARAMETER
    )
    right_bound, set_diagonal_band_right_bound, get_diagonal_band_right_bound = declare(
        optional(INTEGER), None, _PARAMETER
    )
    diagonal_alignment, set_diagonal_alignment, get_diagonal_alignment = declare(
        DIAGONAL, DiagonalAlignment.TOP_LEFT, _PARAMETER
    )

    def set_attn_scale(self, scale: Tensor | float) -> Self:
        if isinstance(scale, Tensor):
            self.scale = scale
            return self
        return self.set_attn_scale_value(scale)

    def set_dropout(self, probability: float, seed: Tensor, offset: Tensor) -> Self:
        return self.set_dropout_probability(probability).set_seed(seed).set_offset(offset)

    @property
    def band(self) -> Band:
        """A bound of -1, or one that no key reaches, is none."""
        reach = sum(self.score_dims[2:])
        left, right = (bound if 0 <= (bound or 0) < reach else None for bound in (self.left_bound, self.right_bound))
        if self.causal_mask or self.causal_mask_bottom_right:
            right = 0
        aligned = self.diagonal_alignment is DiagonalAlignment.BOTTOM_RIGHT and not self.causal_mask
        return Band(left, right, aligned or self.causal_mask_bottom_right)

    @property
    def score_dims(self) -> list[int]:
        return [*self.q.dims[:3], self.key_count]

    @property
    def key_count(self) -> int:
        """The most keys that a sequence can have."""
        return self.k.dims[2]

    def ragged(self, side: tuple[str, ...]) -> Tensor | None:
        """The tensor whose offsets give the lengths of one side's sequences, where no `seq_len` does."""
        return next((tensor for role, tensor in self.tensors() if role in side and tensor.ragged_offset), None)

    def infer(self) -> None:
        for role in "qkv":
            require(len(self.values[role].dims) == 4, f"{role} must have 4 dims, not {self.values[role].dims}")
        (batch, heads, queries, features), k, v = self.q.dims, self.k.dims, self.v.dims
        if not self.values.get("page_table_k") and not self.values.get("page_table_v"):
            shapes.expect(self.k, "k", [batch, k[1], k[2], features])
            shapes.expect(self.v, "v", [batch, v[1], k[2], v[3]])
            shapes.expect_broadcast(self.attn_mask, "bias", self.score_dims)
        require(heads % k[1] == heads % v[1] == 0, f"q's {heads} heads are no multiple of k's {k[1]} and v's {v[1]}")
        shapes.expect_scalar(self.scale, "scale")
        require(not self.scale or self.attn_scale_value is None, "the scale is set both as a tensor and as a value")
        require(not (self.causal_mask and self.causal_mask_bottom_right), "both causal masks are set")
        require(min(self.left_bound or 0, self.right_bound or 0) >= -1, "a diagonal band's bound is below -1")
        if self.padding_mask:
            message = "the padding mask needs seq_len_q and seq_len_kv"
            require(self.seq_len_q and self.seq_len_kv, message, ErrorCode.ATTRIBUTE_NOT_SET)
        for role, tensor in self.tensors():
            if role.startswith("seq_len"):
                _expect_vector(tensor, role, batch)
            elif tensor.ragged_offset:
                _expect_vector(tensor.ragged_offset, f"the ragged offset of {role}", batch + 1)
            if role in ("o", "do"):
                shapes.settle(tensor, role, [batch, heads, queries, v[3]])
            elif role in ("stats", "max", "sum_exp"):
                shapes.settle(tensor, role, [batch, heads, queries, 1])
            elif role == "rng_dump" and not tensor.dims:
                shapes.settle(tensor, role, self.score_dims)
            elif role in ("dq", "dk", "dv"):
                shapes.settle(tensor, role, self.values[role[1]].dims)


def _expect_vector(tensor: Tensor, role: str, length: int) -> None:
    shapes.expect(tensor, role, [length] + [1] * (len(tensor.dims) - 1))
    require(tensor.data_type in (DataType.INT32, DataType.INT64), f"{role} must be INT32 or INT64")


class SdpaAttributes(Attention):
    """The forward pass. `stats`, which the backward pass needs, is each query's log of the sum of exponentials."""

    label, c_descriptor, c_type = "sdpa", "SDPA_FWD_DESCRIPTOR", "SDPA_FORWARD"
    c_words: ClassVar = {"way": "FWD", "suffix": "DESC", "compute": "SDPA_FWD_COMP_TYPE_EXT"}
    json_sections: ClassVar = {**Operation.json_sections, "parameter": "attributes"}

    page_table_k, set_paged_attention_k_table, get_page_table_k = may_read(_CORE)
    page_table_v, set_paged_attention_v_table, get_page_table_v = may_read(_CORE)
    block_mask, set_block_mask, get_block_mask = may_read("OPERATION_SDPA_FWD_BLOCK_MASK_DESC")
    sink_token, set_sink_token, get_sink_token = may_read()
    descale_q, set_descale_q, get_descale_q = may_read()
    descale_k, set_descale_k, get_descale_k = may_read()
    descale_v, set_descale_v, get_descale_v = may_read()
    descale_s, set_descale_s, get_descale_s = may_read()
    scale_s, set_scale_s, get_scale_s = may_read()
    scale_o, set_scale_o, get_scale_o = may_read()
    o, set_o, get_o = writes(_CORE)
    stats, set_stats, get_stats = may_write(_CORE)
    max, set_logit_max, get_max = may_write()
    sum_exp, set_score_sum_exp, get_sum_exp = may_write()
    rng_dump, set_rng_dump, get_rng_dump = may_write()
    amax_s, set_amax_s, get_amax_s = may_write()
    amax_o, set_amax_o, get_amax_o = may_write()
    generate_stats, set_generate_stats, get_generate_stats = declare(optional(FLAG), None, _PARAMETER)
    max_seq_len_kv, set_paged_attention_max_seq_len_kv, get_max_seq_len_kv = declare(
        optional(INTEGER_32), None, _PARAMETER
    )
    mma_core_mode, set_mma_core_mode, get_mma_core_mode = declare(DATA_TYPE, DataType.NOT_SET, _PARAMETER)
    implementation, set_implementation, get_implementation = declare(
        IMPLEMENTATION, AttentionImplementation.AUTO, _PARAMETER
    )
    unfuse_fma_hint = False

    @property
    def paged(self) -> dict[str, Tensor]:
        """The page tables of "k" and "v". A paged tensor's dims are (pages, heads, page size, features)."""
        return {role: table for role in "kv" if (table := self.values.get(f"page_table_{role}"))}

    def capacity(self, role: str) -> int:
        """How many rows "k" or "v" has room for in one sequence."""
        rows: int = self.values[role].dims[2]
        return rows * math.prod(self.paged[role].dims[1:]) if role in self.paged else rows

    @property
    def key_count(self) -> int:
        if self.paged and self.max_seq_len_kv:
            return self.max_seq_len_kv
        if self.paged and self.attn_mask and self.attn_mask.dims[-1] > 1:
            return self.attn_mask.dims[-1]
        return min(self.capacity("k"), self.capacity("v"))

    def set_unfuse_fma(self, unfuse: bool) -> Self:
        """A hint that the C ABI has no attribute for, so no engine sees it."""
        self.unfuse_fma_hint = unfuse
        return self


class SdpaBackwardAttributes(Attention):
    """The gradients of attention. Give it the forward pass's scale and masks."""

    label, c_descriptor, c_type = "sdpa_backward", "SDPA_BWD_DESCRIPTOR_EXT", "SDPA_BACKWARD"
    c_words: ClassVar = {"way": "BWD", "suffix": "_EXT", "compute": "SDPA_BWD_COMP_TYPE_EXT"}
    json_sections: ClassVar = {**Operation.json_sections, "parameter": "parameters"}

    o, set_o, get_o = reads()
    do, set_do, get_do = reads()
    stats, set_stats, get_stats = reads()
    dropout_scale_inv, set_dropout_scale_inv, get_dropout_scale_inv = may_read()
    dq, set_dq, get_dq = writes()
    dk, set_dk, get_dk = writes()
    dv, set_dv, get_dv = writes()
    dbias, set_dbias, get_dbias = may_write()

    def infer(self) -> None:
        super().infer()
        if self.dbias:
            require(self.attn_mask, "dbias needs a bias", ErrorCode.ATTRIBUTE_NOT_SET)
            shapes.settle(self.dbias, "dbias", self.values["attn_mask"].dims)
