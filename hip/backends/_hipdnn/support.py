"""Which valid graphs the engines can run."""

from __future__ import annotations

from hip._dnn_model import model, scalars, shapes
from hip._dnn_model.attention import KEY_SIDE, QUERY_SIDE, Attention, SdpaAttributes
from hip._dnn_model.composed.composer import Composed
from hip._dnn_model.elementary import MatmulAttributes, PointwiseAttributes
from hip._dnn_model.enums import DataType, PaddingMode, ResampleMode
from hip._dnn_model.errors import GraphError
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import Tensor, span
from hip._dnn_model.windows import Convolution, Resample
from hip.backends._bridge.errors import Unsupported

_TYPES = (*scalars.REAL_TYPES, DataType.INT8, DataType.UINT8, DataType.INT32, DataType.BOOLEAN)
_TABLES = ("page_table_k", "page_table_v")
_INDICES = ("index", "seq_len_q", "seq_len_kv", "seed", "offset", *_TABLES)
_DROPOUT = ("seed", "offset", "dropout_mask", "dropout_scale", "dropout_scale_inv", "rng_dump")
_ATTENTION = (*QUERY_SIDE, *KEY_SIDE, "attn_mask", "dbias", "scale", "seq_len_q", "seq_len_kv", *_TABLES, *_DROPOUT)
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
        ragged = isinstance(operation, Attention) and role in (*QUERY_SIDE, *KEY_SIDE, *_TABLES)
        _need(ragged, f"{role} is ragged, which only attention's sequences can be")
        in_memory = not tensor.virtual and not tensor.get_is_pass_by_value()
        _need(in_memory, f"{role} is ragged, so it cannot be virtual or passed by value")


def _is_integer(tensor: Tensor | None) -> bool:
    return tensor is not None and tensor.data_type in (DataType.INT32, DataType.INT64)


def _check_dropout(operation: Attention) -> None:
    probability, mask = operation.dropout_probability, operation.dropout_mask
    _need(not (probability and mask), "dropout is set both as a probability and as a mask")
    _need(bool(mask) == bool(operation.dropout_scale), "dropout needs its mask and its scale together")
    shapes.expect_broadcast(mask, "the dropout mask", operation.score_dims)
    shapes.expect(operation.values.get("rng_dump"), "rng_dump", operation.score_dims)
    for role in ("seed", "offset", "dropout_scale"):
        shapes.expect_scalar(operation.values.get(role), role)
    if probability:
        _need(0 < probability < 1, f"the dropout probability must be at least 0 and below 1, not {probability}")
        _need(_is_integer(operation.seed) and _is_integer(operation.offset), "dropout needs an integer seed and offset")


def _check_pages(operation: SdpaAttributes) -> None:
    (batch, _, _, features), keys = operation.q.dims, operation.key_count
    for role, table in operation.paged.items():
        shapes.expect(table, f"the page table of {role}", [batch, 1, table.get_volume() // batch, 1])
        _need(_is_integer(table), f"the page table of {role} must be INT32 or INT64")
        _need(not operation.values[role].ragged_offset, f"{role} is paged, so it cannot be ragged")
        _need(not table.ragged_offset or operation.padding_mask, "a ragged page table needs the padding mask")
    for role in "kv":
        _need(role in operation.paged or operation.values[role].dims[0] == batch, f"{role} has another batch than q")
        _need(0 < keys <= operation.capacity(role), f"{role} has room for {operation.capacity(role)} rows, not {keys}")
    _need(operation.k.dims[3] == features, f"k has {operation.k.dims[3]} features, and q has {features}")
    shapes.expect_broadcast(operation.attn_mask, "bias", operation.score_dims)


def _check_attention(operation: Attention) -> None:
    if isinstance(operation, SdpaAttributes) and operation.paged:
        _check_pages(operation)
    _check_dropout(operation)
    _need(not operation.alibi_mask, "ALiBi is not supported; give its values as the bias")
    for role, tensor in operation.tensors():
        _need(role in _ATTENTION, f"{role} is not supported")
        _need(role != "attn_mask" or tensor.data_type in scalars.REAL_TYPES, "the bias must have a floating-point type")
    _need(operation.left_bound != 0, "a left bound of 0 is not supported: it counts the diagonal")
    _need(operation.padding_mask or not (operation.seq_len_q or operation.seq_len_kv), "seq_len needs the padding mask")
    for side in () if operation.padding_mask else (QUERY_SIDE, KEY_SIDE):
        ragged = operation.ragged(side)
        _need(not ragged or is_token_major(ragged), f"{ragged} is not packed token by token, so seq_len is needed")


def _is_exact(operation: Operation) -> bool:
    if isinstance(operation, Convolution | MatmulAttributes):
        return all(each.data_type in (DataType.INT8, DataType.UINT8) for each in operation.inputs)
    return isinstance(operation, PointwiseAttributes) and operation.mode.name.startswith(_EXACT_MODES)


def _check_operation(operation: Operation) -> None:
    _need(not isinstance(operation, Composed), "hipDNN's C API has no such operation")
    compute = operation.compute_data_type
    _need(
        compute in scalars.REAL_TYPES or (_is_exact(operation) and compute in (DataType.INT32, DataType.BOOLEAN)),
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
        except (Unsupported, GraphError) as reason:
            raise Unsupported(f"{operation}: {reason}") from None
