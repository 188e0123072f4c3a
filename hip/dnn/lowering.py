"""Describing a graph to hipDNN, with a descriptor for each tensor and operation."""

from __future__ import annotations

import copy

from hip._dnn_model import model, scalars
from hip._dnn_model.attention import Attention
from hip._dnn_model.enums import PaddingMode
from hip._dnn_model.errors import GraphError
from hip._dnn_model.fields import INTEGER, TEXT, Record
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import Tensor
from hip._dnn_model.windows import Resample
from hip.dnn import library
from hip.dnn.descriptors import DESCRIPTORS, HANDLE, Descriptor
from hip.dnn.handle import Handle


def _describe(kind: str, record: Record, tensors: dict[Tensor, Descriptor]) -> Descriptor:
    descriptor = Descriptor.create(kind)
    for name, field in record.fields.items():
        value = field.__get__(record)
        # A default is left out, as an earlier hipDNN may lack its attribute.
        if not field.is_set(record) or (value == field.default and not field.required):
            continue
        if field.role == "parameter":
            descriptor.set(record.c_attribute(field), field.kind, value)
        elif name == "ragged_offset" and library.takes_ragged_offset_as_uid():
            descriptor.set(record.c_attribute(field), INTEGER, value.uid)
        else:
            linked = [tensors[each] for each in value] if field.kind.many else tensors[value]
            descriptor.set(record.c_attribute(field), field.kind, linked)
    return descriptor


def _describe_tensor(tensor: Tensor, tensors: dict[Tensor, Descriptor]) -> Descriptor:
    # `tensor_like` marks every host array as passed by value, but only a scalar can be.
    lowered = copy.copy(tensor).set_is_pass_by_value(tensor.runtime and tensor.get_volume() == 1)
    descriptor = _describe("TENSOR_DESCRIPTOR", lowered, tensors)
    # AMD's engines prefer a stored value to the variant pack's, so a runtime scalar's default goes in the pack instead.
    if (constant := tensor.get_compile_time_constant()) is not None:
        descriptor.set("TENSOR_VALUE", TEXT, scalars.pack(constant, tensor.data_type))
    return descriptor.finalize()


def _describe_operation(operation: Operation, tensors: dict[Tensor, Descriptor]) -> Descriptor:
    if isinstance(operation, Resample) and operation.padding_mode is PaddingMode.NOT_SET:
        # AMD's library requires a padding mode.
        operation = copy.copy(operation).set_padding_mode(PaddingMode.ZERO_PAD)
    if isinstance(operation, Attention) and not operation.scale and operation.attn_scale_value is None:
        # Some of AMD's engines would assume 1 / sqrt(features), and others decline the graph.
        operation = copy.copy(operation).set_attn_scale_value(1.0)
    try:
        return _describe(f"OPERATION_{operation.c_descriptor}", operation, tensors).finalize()
    except GraphError as error:
        raise GraphError(f"{operation}: {error}", error.code) from None


def lower(graph: model.Model, handle: Handle) -> Descriptor:
    """The finalised operation graph of a complete model whose tensors have UIDs."""
    tensors: dict[Tensor, Descriptor] = {}
    for tensor in model.tensors_of(graph.operations):
        tensors[tensor] = _describe_tensor(tensor, tensors)
    operations = [_describe_operation(each, tensors) for each in graph.operations]
    whole = _describe("OPERATIONGRAPH_DESCRIPTOR", graph, {}).set("OPERATIONGRAPH_HANDLE", HANDLE, handle)
    return whole.set("OPERATIONGRAPH_OPS", DESCRIPTORS, operations).finalize()
