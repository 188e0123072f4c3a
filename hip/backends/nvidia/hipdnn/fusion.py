"""One cuDNN operation graph while it is put together, and the step of a program that it becomes."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from hip._dnn_model import scalars
from hip._dnn_model.enums import DataType
from hip._dnn_model.tensor import Tensor, packed_strides
from hip.backends._hipdnn.engine import Arguments, Launch
from hip.backends.nvidia.hipdnn import cudnn
from hip.backends.nvidia.hipdnn.cudnn import Descriptor, Typed, make


def data_type(type_: DataType) -> Typed:
    return Typed("DATA_TYPE", f"DATA_{type_.name}")


FLOAT = data_type(DataType.FLOAT)


@dataclass(frozen=True)
class Port:
    """A tensor as cuDNN sees it."""

    descriptor: Descriptor
    dims: list[int]
    strides: list[int]


@dataclass
class CudnnStep:
    description: str
    plan: Descriptor
    workspace_size: int
    numerical_notes: frozenset[str]
    given: dict[int, Tensor]  # by cuDNN's UID
    constants: dict[int, ctypes.Array[ctypes.c_char]]

    def __post_init__(self) -> None:
        self.tensors = list(self.given.values())
        self._handle: int = cudnn.handle().value

    def bind(self, arguments: Arguments) -> Launch:
        values = {uid: ctypes.c_float(arguments.scalars[t]) for uid, t in self.given.items() if t in arguments.scalars}
        pointers = {uid: ctypes.addressof(value) for uid, value in (values | self.constants).items()}
        pointers |= {uid: arguments.addresses[each] for uid, each in self.given.items() if uid not in values}
        pack = cudnn.variant_pack(pointers, arguments.workspace)
        pack.held.append(values)
        return cudnn.Launcher(self._handle, self.plan, pack).launch


@dataclass
class Fusion:
    rank: int  # cuDNN does not broadcast across ranks, so every tensor is given leading axes up to this
    internal: Collection[Tensor] = ()  # those that need no memory
    operations: list[Descriptor] = field(default_factory=list)
    given: dict[int, Tensor] = field(default_factory=dict)
    constants: dict[int, ctypes.Array[ctypes.c_char]] = field(default_factory=dict)
    _ports: dict[tuple[Tensor, bool], Port] = field(default_factory=dict)
    _last_uid: int = 0

    def _port(self, dims: list[int], strides: list[int], type_: DataType, alignment: int = 16, **more: Any) -> Port:
        self._last_uid += 1
        lacking, outermost = self.rank - len(dims), max(map(math.prod, zip(dims, strides, strict=True)))
        dims, strides = [1] * lacking + dims, [outermost] * lacking + strides
        descriptor = make(
            "TENSOR",
            "TENSOR",
            DATA_TYPE=data_type(type_),
            DIMENSIONS=dims,
            STRIDES=strides,
            UNIQUE_ID=self._last_uid,
            BYTE_ALIGNMENT=alignment,
            **more,
        )
        return Port(descriptor, dims, strides)

    def virtual(self, dims: Sequence[int], type_: DataType = DataType.FLOAT, strides: Sequence[int] = ()) -> Port:
        return self._port(list(dims), list(strides) or packed_strides(dims), type_, IS_VIRTUAL=True)

    def constant(self, value: float, type_: DataType = DataType.FLOAT) -> Port:
        port = self._port([1], [1], type_, IS_BY_VALUE=True)
        self.constants[self._last_uid] = ctypes.create_string_buffer(scalars.pack(value, type_), 16)
        return port

    def port(self, tensor: Tensor, transposed: bool = False, ragged_offset: Port | None = None) -> Port:
        """Scalars that are passed by value become FLOAT."""
        if (tensor, transposed) in self._ports:
            return self._ports[tensor, transposed]
        dims, strides = (swap_last(each) if transposed else each for each in (tensor.dims, tensor.strides))
        if tensor in self.internal:
            port = self.virtual(dims, tensor.data_type, strides)
        else:
            if tensor.get_is_pass_by_value():
                port = self._port([1], [1], DataType.FLOAT, IS_BY_VALUE=True)
            else:
                offset = ragged_offset and ragged_offset.descriptor
                port = self._port(dims, strides, tensor.data_type, alignment_of(tensor), RAGGED_OFFSET_DESC=offset)
            self.given[self._last_uid] = tensor
        self._ports[tensor, transposed] = port
        return port

    def add(self, kind: str, prefix: str, **attributes: Any) -> None:
        """An operation. A `Tensor` or `Port` among the attributes stands for its descriptor."""
        ports = {name: self.port(each) if isinstance(each, Tensor) else each for name, each in attributes.items()}
        plain = {name: each.descriptor if isinstance(each, Port) else each for name, each in ports.items()}
        self.operations.append(make(f"OPERATION_{kind}", f"OPERATION_{prefix}", **plain))

    def pointwise(
        self, mode: str, result: Port, *inputs: Port, compute: DataType = DataType.FLOAT, **parameters: Any
    ) -> Port:
        mode_value = Typed("POINTWISE_MODE", f"POINTWISE_{mode}")
        settings = make("POINTWISE", "POINTWISE", MODE=mode_value, MATH_PREC=data_type(compute), **parameters)
        names = ("DXDESC", "DYDESC", "XDESC") if mode.endswith("_BWD") else ("YDESC", "XDESC", "BDESC", "TDESC")
        one = Typed("FLOAT", 1.0)
        ports = dict(zip(names, (result, *inputs), strict=False))
        self.add("POINTWISE", "POINTWISE", PW_DESCRIPTOR=settings, ALPHA1=one, ALPHA2=one, **ports)
        return result

    def matmul(self, result: Port, a: Port, b: Port, **overrides: Port | None) -> Port:
        """`M`, `N` and `K` give each batch's own sizes."""
        sizes = {f"GEMM_{name}_OVERRIDE_DESC": port for name, port in overrides.items()}
        settings = make("MATMUL", "MATMUL", COMP_TYPE=FLOAT)
        self.add("MATMUL", "MATMUL", ADESC=a, BDESC=b, CDESC=result, DESC=settings, **sizes)
        return result

    def reduction(self, mode: str, result: Port, source: Port) -> Port:
        operator = Typed("REDUCTION_OPERATOR_TYPE", f"REDUCE_TENSOR_{mode}")
        settings = make("REDUCTION", "REDUCTION", OPERATOR=operator, COMP_TYPE=FLOAT)
        self.add("REDUCTION", "REDUCTION", DESC=settings, XDESC=source, YDESC=result)
        return result

    def finish(self, description: str, unwanted_notes: list[str]) -> CudnnStep:
        return CudnnStep(
            f"cuDNN: {description}", *cudnn.plan(self.operations, unwanted_notes), self.given, self.constants
        )

    def transpose(self, source: Port, type_: DataType, ragged_offset: Port | None = None) -> Port:
        offset = ragged_offset and ragged_offset.descriptor
        layout = swap_last(source.dims), swap_last(source.strides)
        result = self._port(*layout, type_, IS_VIRTUAL=True, RAGGED_OFFSET_DESC=offset)
        self.add("RESHAPE", "RESHAPE", XDESC=source, YDESC=result)
        return result


def swap_last(values: list[int]) -> list[int]:
    return [*values[:-2], values[-1], values[-2]]


def alignment_of(tensor: Tensor) -> int:
    """What its pointer is known to have, up to the 16 bytes that cuDNN can use."""
    promised = 16 if tensor.virtual else math.gcd(tensor.alignment, 16)
    return max(promised, scalars.size_in_bytes(tensor.data_type))
