"""Splitting a graph into the longest runs of operations that cuDNN takes. The rest become generated kernels."""

from __future__ import annotations

import copy
from contextlib import suppress

from hip._dnn.attention import Attention
from hip._dnn.elementary import MatmulAttributes, PointwiseAttributes
from hip._dnn.enums import DataType
from hip._dnn.model import tensors_of
from hip._dnn.operation import Operation
from hip._dnn.tensor import Tensor
from hip._dnn.windows import Convolution
from hip.backends.hipdnn.program import Program
from hip.backends.hipdnn.symbolic import temporary
from hip.backends.nvidia.hipdnn import attention, cudnn, operations
from hip.backends.nvidia.hipdnn.cudnn import Declined
from hip.backends.nvidia.hipdnn.fusion import CudnnStep, Fusion

_LONGEST_RUN = 12


def _run_length(waiting: list[Operation]) -> int:
    """Each operation of a run reads an earlier one's result, and at most one is not pointwise."""
    written, cores = set(waiting[0].outputs), not isinstance(waiting[0], PointwiseAttributes)
    for length, operation in enumerate(waiting[1:_LONGEST_RUN], 1):
        is_core = not isinstance(operation, PointwiseAttributes)
        if written.isdisjoint(operation.inputs) or (cores and is_core):
            return length
        written.update(operation.outputs)
        cores |= is_core
    return min(len(waiting), _LONGEST_RUN)


def _fuse(run: list[Operation], needed_later: set[Tensor]) -> CudnnStep:
    if all(isinstance(each, PointwiseAttributes) for each in run):
        # With no product to attach them to, cuDNN 9.19 reads past the end of a tensor that is broadcast over batches.
        shapes = {tuple(tensor.dims) for tensor in tensors_of(run) if not tensor.get_is_pass_by_value()}
        operations.need(len(shapes) == 1, "it broadcasts")
    read = {tensor for operation in run for tensor in operation.inputs}
    internal = {t for operation in run for t in operation.outputs if t.virtual and t in read and t not in needed_later}
    fusion = Fusion(max(3, *(len(tensor.dims) for tensor in tensors_of(run))), internal)
    for operation in run:
        operations.add(fusion, operation)
    # On FLOAT, tensor cores keep 10 bits of each factor.
    products = [each for each in run if isinstance(each, Convolution | MatmulAttributes)]
    exact = any(tensor.data_type is DataType.FLOAT for each in products for tensor in each.inputs)
    unwanted = ["REDUCED_PRECISION_REDUCTION", "DOWN_CONVERT_INPUTS", *(["TENSOR_CORE"] if exact else [])]
    return fusion.finish(" + ".join(each.label for each in run), unwanted)


def _add_on_copies(program: Program, operation: Operation) -> None:
    """Gives cuDNN packed tensors of one type, which is far quicker than a generated product."""
    types = {tensor.data_type for _, tensor in operation.tensors()}
    operations.need(types <= set(operations.REAL_TYPES), "its data types")
    common, twin = types.pop() if len(types) == 1 else DataType.FLOAT, copy.copy(operation)
    twin.values |= {role: temporary(tensor.dims, common) for role, tensor in operation.tensors()}
    step, algebra = _fuse([twin], set()), program.algebra
    algebra.description = "copy"
    for given, packed in zip(operation.inputs, twin.inputs, strict=True):
        algebra.store(packed, algebra.load(given))
    program.add(step)
    algebra.store(operation.outputs[0], algebra.load(twin.outputs[0]))


def _add_with_cudnn(program: Program, waiting: list[Operation]) -> int:
    """Returns how many operations it took."""
    first = waiting[0]
    if isinstance(first, Attention):
        attention.add(program, first)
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
        _add_on_copies(program, first)
    return 1


def build(waiting: list[Operation]) -> Program:
    cudnn.library()
    program = Program()
    while waiting:
        try:
            waiting = waiting[_add_with_cudnn(program, waiting) :]
        except Declined as reason:
            program.add_kernels(waiting[0], str(reason))
            waiting = waiting[1:]
    return program.finish()
