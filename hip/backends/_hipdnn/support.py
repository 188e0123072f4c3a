"""Which valid graphs the engines can run."""

from __future__ import annotations

from hip._dnn_model import model, scalars
from hip._dnn_model.attention import KEY_SIDE, QUERY_SIDE, Attention
from hip._dnn_model.elementary import PointwiseAttributes
from hip._dnn_model.enums import DataType, PaddingMode, ResampleMode
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import Tensor, span
from hip._dnn_model.windows import Resample
from hip.backends._bridge.errors import Unsupported

_TYPES = (*scalars.REAL_TYPES, DataType.INT8, DataType.UINT8, DataType.INT32, DataType.BOOLEAN)
_INDICES = ("index", "seq_len_q", "seq_len_kv")
_ATTENTION = (*QUERY_SIDE, *KEY_SIDE, "attn_mask", "dbias", "scale", "seq_len_q", "seq_len_kv")
# The engines compute in floating point, which gives what integer arithmetic gives for these, short of overflow.
_EXACT_MODES = (
    "ABS",
    "ADD",
    "BINARY_SELECT",
    "CMP_",
    "GEN_INDEX",
    "IDENTITY",
    "LOGICAL_",
    "MAX",
    "MIN",
    "MUL",
    "NEG",
    "SUB",
)


def _need(condition: object, reason: str) -> None:
    if not condition:
        raise Unsupported(reason)


def is_token_major(tensor: Tensor) -> bool:
    """Whether all of a token's heads and features come before the next token's."""
    return tensor.strides[2] >= span(tensor.dims[1::2], tensor.strides[1::2])


def _check_tensor(operation: Operation, role: str, tensor: Tensor) -> None:
    small = role in _INDICES or tensor.get_is_pass_by_value()
    _need(
        tensor.data_type in _TYPES or (small and tensor.data_type is DataType.INT64),
        f"{role} has the data type {tensor.data_type.name}, which is not supported",
    )
    _need(role != "peer_stats", "peer statistics are not supported")
    _need(role != "index" or tensor.data_type in (DataType.INT32, DataType.INT64), "index must be INT32 or INT64")
    _need(not tensor.runtime or tensor.get_volume() == 1, f"{role} is passed by value, and has more than one element")
    if tensor.ragged_offset:
        ragged = isinstance(operation, Attention) and role in (*QUERY_SIDE, *KEY_SIDE)
        _need(ragged, f"{role} is ragged, which only attention's sequences can be")
        _need(not tensor.virtual and not small, f"{role} is ragged, so it cannot be virtual or passed by value")


def _check_attention(operation: Attention) -> None:
    _need(not operation.dropout_probability, "dropout is not supported")
    _need(not operation.alibi_mask, "ALiBi is not supported; give its values as the bias")
    for role, tensor in operation.tensors():
        _need(role in _ATTENTION or role in ("seed", "offset"), f"{role} is not supported")
        _need(role != "attn_mask" or tensor.data_type in scalars.REAL_TYPES, "the bias must have a floating-point type")
    _need(operation.left_bound != 0, "a left bound of 0 is not supported: it counts the diagonal")
    _need(operation.padding_mask or not (operation.seq_len_q or operation.seq_len_kv), "seq_len needs the padding mask")
    for side in () if operation.padding_mask else (QUERY_SIDE, KEY_SIDE):
        ragged = operation.ragged(side)
        _need(not ragged or is_token_major(ragged), f"{ragged} is not packed token by token, so seq_len is needed")


def _check_operation(operation: Operation) -> None:
    compute = operation.compute_data_type
    exact = isinstance(operation, PointwiseAttributes) and operation.mode.name.startswith(_EXACT_MODES)
    _need(
        compute in scalars.REAL_TYPES or (exact and compute in (DataType.INT32, DataType.BOOLEAN)),
        f"the compute data type {compute.name} is not supported",
    )
    if isinstance(operation, Attention):
        _check_attention(operation)
    if isinstance(operation, Resample):
        pooling = operation.resample_mode not in (ResampleMode.BILINEAR, ResampleMode.NEAREST)
        _need(pooling and operation.padding_mode is not PaddingMode.EDGE_VAL_PAD, "only pooling is supported")
    for role, tensor in operation.tensors():
        _check_tensor(operation, role, tensor)


def check(graph: model.Model) -> None:
    """Raises `Unsupported` with the reason."""
    outputs = [tensor for operation in graph.operations for tensor in operation.outputs]
    _need(not all(each.virtual for each in outputs), "every result is virtual: call set_output(True) on those wanted")
    for operation in graph.operations:
        try:
            _check_operation(operation)
        except Unsupported as reason:
            raise Unsupported(f"{operation}: {reason}") from None
