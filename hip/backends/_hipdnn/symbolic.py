"""The algebra as HIP kernels: one for each value that is stored or kept, with a thread for each element."""

from __future__ import annotations

import ctypes
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hip._dnn_model.enums import DataType
from hip._dnn_model.shapes import axis_order
from hip._dnn_model.tensor import Tensor
from hip._dnn_model.windows import Window
from hip.backends._hipdnn import runtime
from hip.backends._hipdnn.algebra import Fold, Value
from hip.backends._hipdnn.engine import Arguments, Launch
from hip.backends._hipdnn.expressions import (
    Expression,
    Indices,
    block,
    elementwise,
    flatten,
    fold,
    literal,
    unflatten,
    variable,
)
from hip.backends._hipdnn.prelude import PRELUDE

_BLOCK, _MAX_BLOCKS = 256, 1 << 16
# A reduction with fewer results than this is first split among threads, if each then has this many terms.
_BUSY_THREADS, _LEAST_TERMS = 1 << 15, 64
_C_TYPES: dict[str, Any] = {"void*": ctypes.c_size_t, "long long": ctypes.c_longlong, "double": ctypes.c_double}
_STARTS = {"sum": 0.0, "product": 1.0, "maximum": -math.inf, "minimum": math.inf}


@dataclass
class Kernel:
    """A step of a program."""

    description: str
    name: str
    source: str
    tensors: list[Tensor]
    threads: int
    function: int = 0
    workspace_size: int = 0
    numerical_notes: frozenset[str] = frozenset(["STRICT_NAN_PROP"])

    def bind(self, arguments: Arguments) -> Launch:
        values = [_argument(tensor, arguments) for tensor in self.tensors]
        pointers = (ctypes.c_size_t * len(values))(*map(ctypes.addressof, values))
        blocks = min(-(-self.threads // _BLOCK), _MAX_BLOCKS)
        launch = runtime.bound("hipModuleLaunchKernel", self.function, blocks, 1, 1, _BLOCK, 1, 1, 0)
        vars(pointers)["values"] = values  # keeps alive what they point to
        return lambda stream: launch(stream, ctypes.addressof(pointers), 0)


def _parameter_type(tensor: Tensor) -> str:
    """An INT64 scalar is not passed as a double, which would drop the low bits of a large seed."""
    if not tensor.get_is_pass_by_value():
        return "void*"
    return "long long" if tensor.data_type is DataType.INT64 else "double"


def _argument(tensor: Tensor, arguments: Arguments) -> Any:
    value = arguments.scalars[tensor] if tensor.get_is_pass_by_value() else arguments.addresses[tensor]
    return _C_TYPES[_parameter_type(tensor)](value)


def compile_kernels(kernels: list[Kernel]) -> None:
    source = PRELUDE + "".join(each.source for each in kernels)
    for each in kernels:
        each.function = runtime.kernel(source, each.name)


def temporary(dims: Sequence[int], data_type: DataType) -> Tensor:
    """A row-major tensor in the workspace."""
    return Tensor.create(dims, data_type).set_is_virtual(True)


class Symbolic:
    """An `Algebra`. Only numbers and its own names reach the source, never a name that the user gave."""

    def __init__(self, steps: list[Kernel]) -> None:
        """It appends its kernels to `steps`, with the `description` that is then current."""
        self.description = ""
        self._steps = steps
        self._numbers: dict[Tensor, int] = {}

    def _name(self, tensor: Tensor) -> str:
        return f"tensor{self._numbers.setdefault(tensor, len(self._numbers))}"

    def _place(self, tensor: Tensor, indices: Indices) -> str:
        terms = [f"{i} * {stride}LL" for i, stride in zip(indices, tensor.strides, strict=True)]
        if offsets := tensor.ragged_offset:
            start = self.load(offsets).at([indices[0]] + ["0"] * (len(offsets.dims) - 1))
            terms[0] = f"(long long){start} * {tensor.ragged_offset_multiplier}LL"
        return " + ".join(terms)

    def load(self, tensor: Tensor, lengths: Value = None) -> Expression:
        def element(indices: Indices) -> str:
            if tensor.get_is_pass_by_value():
                return f"double({self._name(tensor)})"
            return f"load_{tensor.data_type.name}({self._name(tensor)}, {self._place(tensor, indices)})"

        whole = Expression(tensor.dims, element)
        return whole if lengths is None else self.apply("where", self.index(tensor.dims, 2) < lengths, whole, 0.0)

    def store(self, tensor: Tensor, value: Value, lengths: Value = None) -> None:
        dims, order, count = tensor.dims, axis_order(tensor), tensor.get_volume()
        indices = [f"i{axis}" for axis in range(len(dims))]
        places = zip(order, unflatten("thread", [dims[axis] for axis in order]), strict=True)
        body = "".join(f"const long long i{axis} = {place};\n" for axis, place in places)
        if tensor.ragged_offset and lengths is not None:
            body += f"if (i2 >= {lengths.at(indices)}) continue;\n"
        result = elementwise("{}", value).at(indices)
        body += f"store_{tensor.data_type.name}({self._name(tensor)}, {self._place(tensor, indices)}, {result});\n"
        used = set(re.findall(r"\btensor\d+", body))
        tensors = [each for each in self._numbers if self._name(each) in used]
        parameters = ", ".join(f"{_parameter_type(t)} {self._name(t)}" for t in tensors)
        name = f"step{len(self._steps)}"
        source = (
            f'extern "C" __global__ void __launch_bounds__({_BLOCK}) {name}({parameters}) {{\n'
            f"for (long long thread = blockIdx.x * {_BLOCK}LL + threadIdx.x; thread < {count}LL; "
            f"thread += gridDim.x * {_BLOCK}LL) {{\n{body}}}\n}}\n"
        )
        self._steps.append(Kernel(f"kernel: {self.description}", name, source, tensors, count))

    def keep(self, value: Expression) -> Expression:
        self.store(kept := temporary(value.shape, DataType.DOUBLE), value)
        return self.load(kept)

    def index(self, dims: Sequence[int], axis: int) -> Expression:
        return Expression([dim if each == axis else 1 for each, dim in enumerate(dims)], lambda i: f"double({i[axis]})")

    def apply(self, function: str, *operands: Value) -> Expression:
        if function == "where":
            return elementwise("({} != 0 ? {} : {})", *operands)
        return elementwise(f"{function}({', '.join(['{}'] * len(operands))})", *operands)

    def take(self, rows: Expression, places: Expression) -> Expression:
        def element(indices: Indices) -> str:
            return rows.at([f"(long long)({places.at(indices[:1])})", *indices[1:]])

        return Expression([*places.shape, *rows.shape[1:]], element)

    def _integer(self, scalar: Tensor) -> str:
        if scalar.get_is_pass_by_value():
            return f"(long long){self._name(scalar)}"
        return f"*({'long long' if scalar.data_type is DataType.INT64 else 'int'}*){self._name(scalar)}"

    def uniform(self, seed: Tensor, offset: Tensor, dims: Sequence[int]) -> Expression:
        stream = f"split_mix(split_mix({self._integer(seed)}, 0), {self._integer(offset)})"
        return Expression(dims, lambda i: f"((split_mix({stream}, {flatten(i, dims)}) >> 11) / {2.0**53!r})")

    def _fold(self, kind: Fold, value: Expression, dims: Sequence[int], shares: int) -> Expression:
        """Its last axis holds `shares` partial results."""
        folded = [size if dim == 1 else 1 for size, dim in zip(value.shape, dims, strict=True)]

        def element(indices: Indices) -> str:
            k = variable(indices)
            inner = zip(indices[:-1], unflatten(k, folded), dims, strict=True)
            term = value.at([place if dim == 1 else index for index, place, dim in inner])
            return fold(kind, _STARTS[kind], k, indices[-1], math.prod(folded), shares, term)

        return Expression([*dims, shares], element)

    def reduce(self, fold: Fold, value: Expression, dims: Sequence[int]) -> Expression:
        results = math.prod(dims)
        shares = min(_BUSY_THREADS // results, math.prod(value.shape) // results // _LEAST_TERMS, 1024)
        if shares > 1:
            return self._fold(fold, self.keep(self._fold(fold, value, dims, shares)), [*dims, 1], 1).reshape(dims)
        return self._fold(fold, value, dims, 1).reshape(dims)

    @staticmethod
    def _tap_offsets(window: Window, tap: str) -> Indices:
        """From a window's origin in the unpadded image."""
        taps = unflatten(f"({math.prod(window.size) - 1} - {tap})" if window.flipped else tap, window.size)
        return [f"({t} * {d}LL - {p})" for t, d, p in zip(taps, window.dilation, window.pre_padding, strict=True)]

    def windows(self, image: Expression, window: Window, padding: float) -> Expression:
        counts = window.positions(image.shape)

        def element(indices: Indices) -> str:
            axes = zip(unflatten(indices[3], counts), window.stride, self._tap_offsets(window, indices[2]), strict=True)
            places = [f"({position} * {stride}LL + {offset})" for position, stride, offset in axes]
            inside = " && ".join(f"within({p}, {dim}LL)" for p, dim in zip(places, image.shape[2:], strict=True))
            return f"({inside} ? {image.at([*indices[:2], *places])} : {literal(padding)})"

        return Expression([*image.shape[:2], math.prod(window.size), math.prod(counts)], element)

    def unwindow(self, columns: Expression, window: Window, dims: Sequence[int]) -> Expression:
        counts = window.positions(dims)

        def element(indices: Indices) -> str:
            tap = variable(indices)
            statements, positions = "", []
            for axis, offset in enumerate(self._tap_offsets(window, tap)):
                reach, stride = f"{tap}{axis}", window.stride[axis]
                statements += f"const long long {reach} = {indices[2 + axis]} - {offset}; "
                statements += f"if ({reach} % {stride} || !within({reach} / {stride}, {counts[axis]}LL)) return 0; "
                positions.append(f"({reach} / {stride})")
            term = block(f"{statements}return {columns.at([*indices[:2], tap, flatten(positions, counts)])};")
            return fold("sum", 0, tap, "0", math.prod(window.size), 1, term)

        return Expression(dims, element)
