"""Splitting a graph into runs of operations that cuDNN computes rightly. The rest become generated kernels."""

from __future__ import annotations

import copy
import math
from contextlib import suppress

from hip._dnn_model.attention import Attention, SdpaAttributes
from hip._dnn_model.elementary import MatmulAttributes, PointwiseAttributes
from hip._dnn_model.enums import DataType
from hip._dnn_model.model import tensors_of
from hip._dnn_model.norms import Norm
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import Tensor
from hip._dnn_model.windows import Convolution, ConvolutionDgradAttributes, ConvolutionFpropAttributes, Window
from hip.backends._hipdnn.attention import key_rows, sequence_lengths
from hip.backends._hipdnn.program import Program
from hip.backends._hipdnn.symbolic import temporary
from hip.backends.nvidia.hipdnn import attention, cudnn, operations
from hip.backends.nvidia.hipdnn.cudnn import Declined
from hip.backends.nvidia.hipdnn.fusion import CudnnStep, Fusion

_LONGEST_RUN = 12


def _feature_axis(operation: Operation) -> int | None:
    """Of a product's result, along which a bias varies; None if pointwise operations cannot be fused after it."""
    if isinstance(operation, MatmulAttributes):
        return len(operation.c.dims) - 1 if min(operation.c.dims[-2:]) > 1 else None
    if isinstance(operation, ConvolutionFpropAttributes | ConvolutionDgradAttributes):
        return 1 if operations.can_fuse(operation) else None
    return None


def _is_plain(tensor: Tensor, result: Tensor, axis: int | None) -> bool:
    """Whether it is a scalar, a bias, or laid out as `result` is."""
    if tensor.dims == result.dims:
        return operations.has_strides(tensor, result.strides)
    dims = [1] * (len(result.dims) - len(tensor.dims)) + tensor.dims
    return tensor.get_is_pass_by_value() or dims == [dim if n == axis else 1 for n, dim in enumerate(result.dims)]


def _run_length(waiting: list[Operation]) -> int:
    """A run is a product or a pointwise operation, and then pointwise ones that each read an earlier result.

    cuDNN 9.19 accepts many other fusions and broadcasts, and computes some of each kind wrongly.
    """
    first, axis = waiting[0], _feature_axis(waiting[0])
    if axis is None and not isinstance(first, PointwiseAttributes):
        return 1
    (result,), written = first.outputs, set(first.outputs)
    for length, operation in enumerate(waiting[1:_LONGEST_RUN], 1):
        follows = isinstance(operation, PointwiseAttributes) and not written.isdisjoint(operation.inputs)
        if not follows or not all(_is_plain(tensor, result, axis) for _, tensor in operation.tensors()):
            return length
        written.update(operation.outputs)
    return min(len(waiting), _LONGEST_RUN)


def _fuse(run: list[Operation], needed_later: set[Tensor]) -> CudnnStep:
    if all(isinstance(each, PointwiseAttributes) for each in run):
        # With no product to attach them to, cuDNN 9.19 reads past the end of a tensor that is broadcast over batches.
        arrays = [tensor for tensor in tensors_of(run) if not tensor.get_is_pass_by_value()]
        operations.need(all(each.dims == arrays[0].dims for each in arrays), "it broadcasts")
        # It also accepts tensors of different layouts, and then ignores their strides.
        operations.need(all(operations.has_strides(each, arrays[0].strides) for each in arrays), "its layouts differ")
    read = {tensor for operation in run for tensor in operation.inputs}
    internal = {t for operation in run for t in operation.outputs if t.virtual and t in read and t not in needed_later}
    fusion = Fusion(max(3, *(len(tensor.dims) for tensor in tensors_of(run))), internal)
    for operation in run:
        operations.add(fusion, operation)
    # On FLOAT, tensor cores keep 10 bits of each factor.
    products = [each for each in run if isinstance(each, Convolution | MatmulAttributes)]
    exact = any(tensor.data_type is DataType.FLOAT for each in products for tensor in each.inputs)
    unwanted = ["REDUCED_PRECISION_REDUCTION", "DOWN_CONVERT_INPUTS"]
    if exact:
        unwanted.append("TENSOR_CORE")
    return fusion.finish(" + ".join(each.label for each in run), unwanted)


def _add_on_copies(program: Program, operation: Operation, roles: list[str], data_type: DataType) -> None:
    """Gives cuDNN packed copies, of one type, of the tensors that have these roles."""
    twin, algebra = copy.copy(operation), program.algebra
    twin.values |= {role: temporary(operation.values[role].dims, data_type) for role in roles}
    step = _fuse([twin], set())
    algebra.description = "copy"
    for role, given in operation.tensors("input"):
        if role in roles:
            algebra.store(twin.values[role], algebra.load(given))
    program.add(step)
    for role, given in operation.tensors("output"):
        if role in roles:
            algebra.store(given, algebra.load(twin.values[role]))


def _add_product_on_copies(program: Program, operation: Operation) -> None:
    """Copying is far quicker than a generated product."""
    types = {tensor.data_type for _, tensor in operation.tensors()}
    operations.need(types <= set(operations.REAL_TYPES), "its data types")
    common = types.pop() if len(types) == 1 else DataType.FLOAT
    _add_on_copies(program, operation, [role for role, _ in operation.tensors()], common)


def _mixed_parameters(norm: Norm) -> list[str]:
    """The roles of the tensors other than the data, if cuDNN must be given them in FLOAT.

    cuDNN 9.19 accepts a bias of another type than the scale, and then reads it as the scale's type.
    """
    small = {role: each for role, each in norm.tensors() if role not in ("x", "y", "dy", "dx", "epsilon", "momentum")}
    weights = {each.data_type for role, each in small.items() if role.endswith(("scale", "bias"))}
    statistics = {each.data_type for role, each in small.items() if not role.endswith(("scale", "bias"))}
    if len(weights) == 1 and statistics <= {DataType.FLOAT}:
        return []
    operations.need(weights | statistics <= set(operations.REAL_TYPES), "its data types")
    return [role for role, each in small.items() if each.data_type is not DataType.FLOAT]


def _add_padded(program: Program, operation: Convolution) -> None:
    """cuDNN 9.19 mishandles some uneven padding, so it gets an image that has the padding in it."""
    image, ones, algebra = operation.operands[0], [1] * len(operation.stride), program.algebra
    frame = Window(ones, ones, ones, operation.pre_padding, operation.post_padding)
    padded = temporary([*image.dims[:2], *frame.positions(image.dims)], image.data_type)
    twin, role = copy.copy(operation).set_padding([0] * len(ones)), "x" if "x" in operation.fields else "dx"
    twin.values[role] = padded
    if role == "x":
        algebra.description = "padding"
        algebra.store(padded, algebra.windows(algebra.load(image), frame, 0).reshape(padded.dims))
    _add(program, [twin])
    if role == "dx":
        algebra.description = "padding"
        columns = algebra.load(padded).reshape([*padded.dims[:2], 1, math.prod(padded.dims[2:])])
        algebra.store(image, algebra.unwindow(columns, frame, image.dims))


def _add_unpaged(program: Program, operation: SdpaAttributes) -> None:
    """Gathers each sequence's pages, so that cuDNN can run ordinary attention on them."""
    algebra, twin = program.algebra, copy.copy(operation)
    algebra.description = "gathering pages"
    _, lengths = sequence_lengths(algebra, operation)
    for role in "kv":
        rows = key_rows(algebra, operation, role, lengths)
        twin.values |= {role: temporary(rows.shape, operation.values[role].data_type), f"page_table_{role}": None}
        algebra.store(twin.values[role], rows)
    if lengths is not None and not operation.seq_len_kv:
        twin.seq_len_kv = temporary(lengths.shape, DataType.INT32)
        algebra.store(twin.values["seq_len_kv"], lengths)
    _add(program, [twin])


def _add_with_float_stats(program: Program, operation: SdpaAttributes, stats: Tensor) -> None:
    """cuDNN writes its statistics only in FLOAT."""
    operations.need(not stats.ragged_offset, "stats are ragged and not FLOAT")
    wide = temporary(stats.dims, DataType.FLOAT)
    attention.add(program, copy.copy(operation).set_stats(wide))
    program.algebra.description = "copy"
    program.algebra.store(stats, program.algebra.load(wide))


def _add_with_cudnn(program: Program, waiting: list[Operation]) -> int:
    """Returns how many operations it took."""
    first = waiting[0]
    if isinstance(first, SdpaAttributes) and first.paged:
        _add_unpaged(program, first)
        return 1
    if isinstance(first, SdpaAttributes) and first.stats and first.stats.data_type is not DataType.FLOAT:
        _add_with_float_stats(program, first, first.stats)
        return 1
    if isinstance(first, Attention):
        attention.add(program, first)
        return 1
    if isinstance(first, Convolution) and first.pre_padding != first.post_padding:
        _add_padded(program, first)
        return 1
    if isinstance(first, Norm) and (roles := _mixed_parameters(first)):
        _add_on_copies(program, first, roles, DataType.FLOAT)
        return 1
    for length in range(_run_length(waiting), 1, -1):
        with suppress(Declined):
            program.add(_fuse(waiting[:length], set(tensors_of(waiting[length:]))))
            return length
    try:
        program.add(_fuse([first], set()))
    except Declined:
        if not isinstance(first, Convolution | MatmulAttributes):
            raise
        _add_product_on_copies(program, first)
    return 1


def _add(program: Program, waiting: list[Operation]) -> int:
    try:
        return _add_with_cudnn(program, waiting)
    except Declined as reason:
        program.add_kernels(waiting[0], str(reason))
        return 1


def build(waiting: list[Operation]) -> Program:
    cudnn.library()
    program = Program()
    while waiting:
        waiting = waiting[_add(program, waiting) :]
    return program.finish()
