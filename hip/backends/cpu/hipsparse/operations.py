"""Products with a sparse matrix, operations on sparse vectors, and conversions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from hip.backends._bridge.abi import DType, Pointer, data_type, known
from hip.backends._bridge.errors import Invalid, Unsupported
from hip.backends._bridge.library import Call
from hip.backends.cpu import memory, streams
from hip.backends.cpu.dense.products import oriented, scaled_sum
from hip.backends.cpu.hipsparse.context import contexts, library
from hip.backends.cpu.hipsparse.descriptors import Sparse, dense, expanded, within
from hip.backends.cpu.memory import Region

_LETTERS = {"NON_TRANSPOSE": "N", "TRANSPOSE": "T", "CONJUGATE_TRANSPOSE": "C"}
# No operation uses a buffer. Programs allocate what they are told, and may not expect zero.
_BUFFER = 4


def _letter(arguments: dict[str, Any], name: str) -> str:
    return _LETTERS[known(name, arguments[name]).removeprefix("HIPSPARSE_OPERATION_")] if name in arguments else "N"


def _stage(call: Call, work: Callable[[], None], waits: bool = False) -> None:
    """The size query and the analysis of an operation check the same arguments as it does."""
    stream = contexts[call.arguments["handle"]].stream
    known("alg", call.arguments.get("alg", "none"))
    if call.match["stage"] == "_bufferSize":
        call.arguments["pBufferSizeInBytes"].store(_BUFFER)
    elif not call.match["stage"]:
        (streams.run_now if waits else streams.submit)(stream, work)


def _compute_type(arguments: dict[str, Any], *operands: Sparse | Region) -> DType:
    compute = data_type("computeType", arguments["computeType"]) if "computeType" in arguments else operands[0].dtype
    if compute.itemsize < 4 or not all(np.can_cast(each.dtype, compute) for each in operands):
        raise Unsupported(
            f"operands of {', '.join(str(each.dtype) for each in operands)} are not computed in {compute}"
        )
    return compute


@library.family("hipsparseSpM([VM])(?P<stage>|_bufferSize|_preprocess)")
def multiply(call: Call) -> None:
    given = call.arguments
    on_host = contexts[given["handle"]].scalars_on_host
    kind, names = ("DnVec", ("vecX", "vecY")) if call.match[1] == "V" else ("DnMat", ("matB", "matC"))
    a, (b, c) = Sparse("SpMat", given["matA"]), (dense(kind, given[name]) for name in names)
    trans_a, trans_b = _letter(given, "opA"), _letter(given, "opB")
    rows, inner = a.shape if trans_a == "N" else a.shape[::-1]
    b_shape = b.shape if trans_b == "N" else b.shape[::-1]
    if b_shape[0] != inner or c.shape != (rows, *b_shape[1:]):
        raise Invalid(f"matA as {(rows, inner)} times {b.name} as {b_shape} does not give {c.name}'s {c.shape}")
    compute = _compute_type(given, a, b, c)
    if c.dtype != compute:
        raise Unsupported(f"{c.name} is {c.dtype} and computeType is {compute}")
    alpha, beta = (memory.scalar(given[name], compute, on_host) for name in ("alpha", "beta"))

    def work() -> None:
        product = oriented(trans_a, a.matrix(compute)) @ oriented(trans_b, b.view().astype(compute, copy=False))
        result = c.view()
        result[:] = scaled_sum(memory.value(alpha), np.reshape(product, c.shape), memory.value(beta), result)

    _stage(call, work)


def _alike(sparse: Sparse, full: Region) -> tuple[Sparse, Region]:
    if sparse.shape != full.shape:
        raise Invalid(f"{full.name} has the shape {full.shape}, and the sparse operand {sparse.shape}")
    if sparse.dtype != full.dtype:
        raise Unsupported(f"{full.name} is {full.dtype}, and the sparse operand {sparse.dtype}")
    return sparse, full


@library.family("hipsparseSparseToDense(?P<stage>|_bufferSize)")
def densify(call: Call) -> None:
    a, b = _alike(Sparse("SpMat", call.arguments["matA"]), dense("DnMat", call.arguments["matB"]))

    def work() -> None:
        coordinates, result = a.coordinates(), b.view()
        result[:] = 0
        result[coordinates] = a.values.view()

    _stage(call, work)


def _vectors(x: Pointer, y: Pointer) -> tuple[Sparse, Region]:
    return _alike(Sparse("SpVec", x), dense("DnVec", y))


@library.function("hipsparseGather")
def gather(handle: Pointer, vec_y: Pointer, vec_x: Pointer) -> None:
    x, y = _vectors(vec_x, vec_y)
    streams.submit(contexts[handle].stream, lambda: np.copyto(x.values.view(), y.view()[x.coordinates()]))


@library.function("hipsparseScatter")
def scatter(handle: Pointer, vec_x: Pointer, vec_y: Pointer) -> None:
    x, y = _vectors(vec_x, vec_y)
    streams.submit(contexts[handle].stream, lambda: np.put(y.view(), x.coordinates()[0], x.values.view()))


@library.function("hipsparseAxpby")
def axpby(handle: Pointer, alpha: Pointer, vec_x: Pointer, beta: Pointer, vec_y: Pointer) -> None:
    context, (x, y) = contexts[handle], _vectors(vec_x, vec_y)
    scalars = [memory.scalar(each, _compute_type({}, x), context.scalars_on_host) for each in (alpha, beta)]

    def work() -> None:
        (a, b), full = map(memory.value, scalars), np.zeros(y.shape, y.dtype)
        full[x.coordinates()] = x.values.view()
        y.view()[:] = scaled_sum(a, full, b, y.view())

    streams.submit(context.stream, work)


@library.family("hipsparseSpVV(?P<stage>|_bufferSize)")
def dot(call: Call) -> None:
    given = call.arguments
    on_host = contexts[given["handle"]].scalars_on_host
    (x, y), trans = _vectors(given["vecX"], given["vecY"]), _letter(given, "opX")
    result = memory.vector(given["result"], 1, _compute_type(given, x), on_host)

    def work() -> None:
        result.view()[0] = oriented(trans, x.values.view().astype(result.dtype)) @ y.view()[x.coordinates()]

    _stage(call, work, waits=on_host)


@library.family("hipsparseX(coo2csr|csr2coo)")
def convert_rows(call: Call) -> None:
    given = call.arguments
    count, rows, base = given["nnz"], given["m"], int(known("idxBase", given["idxBase"]).endswith("ONE"))
    if min(count, rows) < 0:
        raise Invalid("nnz and m cannot be negative")
    indices, offsets = memory.vector(given["cooRowInd"], count), memory.vector(given["csrRowPtr"], rows and rows + 1)

    def compress() -> None:
        offsets.view()[:] = (
            np.searchsorted(within(indices.name, indices.view() - base, rows), np.arange(rows + 1)) + base
        )

    def expand() -> None:
        indices.view()[:] = expanded(offsets.name, offsets.view() - base, count) + base

    stream = contexts[given["handle"]].stream
    if rows:
        streams.submit(stream, compress if call.match[1] == "coo2csr" else expand)
