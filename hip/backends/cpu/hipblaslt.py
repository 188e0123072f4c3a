"""hipBLASLt's matrix product, with its bias and activation epilogues."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from hip.backends._bridge.abi import Pointer, data_type, known
from hip.backends._bridge.errors import Invalid, Unsupported
from hip.backends._bridge.handles import Handles
from hip.backends._bridge.library import Call, Library
from hip.backends.cpu import memory, streams
from hip.backends.cpu.dense.operands import letter
from hip.backends.cpu.dense.products import oriented, scalar_type, scaled_sum, widened
from hip.backends.cpu.hipblas.context import STATUSES
from hip.backends.cpu.memory import Array, Batch, Region

library = Library("hipblaslt", "HIPBLAS_STATUS_SUCCESS", STATUSES)
resolve = library.resolve
_ABI = library.abi

Attributes = dict[str, Any]
# The attributes that this back end honours, without their prefixes: the type of each, and its first value.
_ATTRIBUTES: dict[str, dict[str, tuple[str, int | str]]] = {
    "MatrixLayout": {
        "TYPE": ("@hipDataType", "HIP_R_32F"),
        "ROWS": ("u8", 0),
        "COLS": ("u8", 0),
        "LD": ("i8", 0),
        "ORDER": ("@hipblasLtOrder_t", "HIPBLASLT_ORDER_COL"),
        "BATCH_COUNT": ("i4", 1),
        "STRIDED_BATCH_OFFSET": ("i8", 0),
    },
    "MatmulDesc": {
        "TRANSA": ("@hipblasOperation_t", "HIPBLAS_OP_N"),
        "TRANSB": ("@hipblasOperation_t", "HIPBLAS_OP_N"),
        "EPILOGUE": ("@hipblasLtEpilogue_t", "HIPBLASLT_EPILOGUE_DEFAULT"),
        "POINTER_MODE": ("@hipblasLtPointerMode_t", "HIPBLASLT_POINTER_MODE_HOST"),
        "BIAS_POINTER": ("u8", 0),
        "BIAS_DATA_TYPE": ("@hipDataType", _ABI.constants["HIPBLASLT_DATATYPE_INVALID"]),  # as D's
    },
    "MatmulPreference": {"SEARCH_MODE": ("u4", 0), "MAX_WORKSPACE_BYTES": ("u8", 0)},
}
_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "DEFAULT": lambda x: x,
    "RELU": lambda x: np.maximum(x, 0),
    "GELU": lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
}
_objects = {kind: Handles[Attributes](f"hipblasLt{kind}_t", Invalid) for kind in _ATTRIBUTES}
_objects[""] = Handles[Attributes]("hipBLASLt handle")
_KINDS = f"({'|'.join(_objects)})"


@library.family(f"hipblasLt{_KINDS}Create")
def create(call: Call) -> None:
    (_, result), *given = call.arguments.items()
    attributes = {name: first for name, (_, first) in _ATTRIBUTES.get(call.match[1], {}).items()}
    attributes |= {name.upper(): known(name, value) if isinstance(value, str) else value for name, value in given}
    _objects[call.match[1]].create(result, attributes)


@library.family(f"hipblasLt{_KINDS}Destroy")
def destroy(call: Call) -> None:
    _objects[call.match[1]].destroy(*call.arguments.values())


@library.family(f"hipblasLt{_KINDS}([GS])etAttribute")
def access_attribute(call: Call) -> None:
    handle, member, buffer, size, *written = call.arguments.values()
    attributes, name = _objects[call.match[1]][handle], known("attr", member).split("_", 3)[-1]
    if name not in _ATTRIBUTES[call.match[1]]:
        raise Unsupported(f"attr is {member}")
    spelling = _ATTRIBUTES[call.match[1]][name][0]
    typed, needed = Pointer(buffer, buffer.name, f"*{spelling}", _ABI), _ABI.dtype(spelling).itemsize
    if size < needed and (size or not any(written)):  # with a size of zero, a getter only tells the size
        raise Invalid(f"sizeInBytes is {size}, and {member} takes {needed}")
    if call.match[2] == "S":
        (value,) = typed.items(1)
        attributes[name] = known("buf", _ABI.member(spelling[1:], value)) if spelling[0] == "@" else value
    elif size:
        typed.store(attributes[name])
    if any(written):
        written[0].store(needed)


@library.function("hipblasLtGetVersion")
def get_version(handle: Pointer, version: Pointer) -> None:
    _objects[""][handle]
    major, minor, patch = (_ABI.constants[f"HIPBLASLT_VERSION_{part}"] for part in ("MAJOR", "MINOR", "PATCH"))
    version.store(major * 100000 + minor * 100 + patch)


def _matrices(name: str, arguments: dict[str, Any]) -> Batch:
    layout = _objects["MatrixLayout"][arguments[f"{name}desc"]]
    order, shape = layout["ORDER"].removeprefix("HIPBLASLT_ORDER_"), (layout["ROWS"], layout["COLS"])
    if order not in ("COL", "ROW"):
        raise Unsupported(f"{name}desc has the order {layout['ORDER']}")
    if layout["LD"] < shape[order == "ROW"] or layout["BATCH_COUNT"] < 1:
        raise Invalid(f"{name}desc has too small a leading dimension or batch count")
    strides = (1, layout["LD"]) if order == "COL" else (layout["LD"], 1)
    first = Region(name, arguments.get(name, 0), data_type(f"{name}desc's type", layout["TYPE"]), shape, strides)
    return Batch(first, layout["BATCH_COUNT"], layout["STRIDED_BATCH_OFFSET"])


class Product:
    """What the descriptors say, checked."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        _objects[""][arguments["handle"]]
        self.options = options = dict(_objects["MatmulDesc"][arguments["matmulDesc"]])
        self.batches = [_matrices(name, arguments) for name in "ABCD"]
        self.trans = [letter(name, options[name]) for name in ("TRANSA", "TRANSB")]
        a, b, c, d = (each.first for each in self.batches)
        (m, k), (inner, n) = (x.shape[:: 1 if t == "N" else -1] for x, t in zip((a, b), self.trans, strict=True))
        if k != inner or not c.shape == d.shape == (m, n) or len({each.count for each in self.batches}) > 1:
            raise Invalid("the sizes or batch counts of Adesc, Bdesc, Cdesc and Ddesc do not agree")
        self.scalars = scalar_type(options["COMPUTETYPE"], a.dtype, b.dtype, d.dtype)
        if data_type("scaleType", options["SCALETYPE"]) != self.scalars or c.dtype != d.dtype:
            raise Unsupported(f"scaleType must be {self.scalars}, and C must have the type of D")
        words = options["EPILOGUE"].split("_")[2:]
        self.has_bias, activation = "BIAS" in words, "_".join(word for word in words if word != "BIAS") or "DEFAULT"
        if activation not in _ACTIVATIONS or "VECTOR" in options["POINTER_MODE"]:
            raise Unsupported(f"matmulDesc asks for {options['EPILOGUE']} with {options['POINTER_MODE']}")
        self.activation = _ACTIVATIONS[activation]


@library.family("hipblasLtMatmulAlgoGetHeuristic")
def find_algorithms(call: Call) -> None:
    """There is one, all zeros: it needs no workspace, and its state is success."""
    results = call.arguments["heuristicResultsArray"]
    Product(call.arguments)
    _objects["MatmulPreference"][call.arguments["pref"]]
    if call.arguments["requestedAlgoCount"] < 1:
        raise Invalid("requestedAlgoCount must be positive")
    results.write(bytes(results.element.itemsize))
    call.arguments["returnAlgoCount"].store(1)


@library.family("hipblasLtMatmul")
def multiply(call: Call) -> None:
    product = Product(call.arguments)
    options, (a, b, c, d) = product.options, product.batches
    on_host = options["POINTER_MODE"] == "HIPBLASLT_POINTER_MODE_HOST"
    alpha, beta = (memory.scalar(call.arguments[name], product.scalars, on_host) for name in ("alpha", "beta"))
    batches = [each.check() for each in (a, b, d if on_host and not c.first.address and not beta else c, d)]
    rows, named = d.first.shape[0], options["BIAS_DATA_TYPE"]
    bias_type = data_type("the bias's type", named) if isinstance(named, str) else d.first.dtype
    bias = Region("the bias", options["BIAS_POINTER"], bias_type, (rows * product.has_bias, 1), (1, 0)).check()

    def work() -> None:
        for left, right, added, result in zip(*(each.views() for each in batches), strict=True):
            left, right = map(oriented, product.trans, map(widened, (left, right)))
            total = scaled_sum(memory.value(alpha), left @ right, memory.value(beta), added)
            result[:] = product.activation(total + widened(bias.view()) if product.has_bias else total)

    streams.submit(call.arguments["stream"], work)
