"""A causal, depthwise 1D convolution with a bias and an activation, as cached graphs."""

from __future__ import annotations

import functools
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from hip import check, dnn, hip
from hip._dnn_model.tensor import packed_strides
from hip_python_as_cuda.cudnn.enums import data_type
from hip_python_as_cuda.cudnn.frontend import pygraph

ACTIVATIONS = ("identity", "silu")
# By the numbers of cuDNN's C API.
_ACTIVATIONS = dict(enumerate(ACTIVATIONS))
_DATA_TYPES = {0: data_type.FLOAT, 2: data_type.HALF, 9: data_type.BFLOAT16}


class Problem(NamedTuple):
    batch: int
    channels: int
    length: int
    taps: int
    element: data_type
    activation: str
    gradient_element: data_type | None = None  # of the weight's and the bias's gradients; None for the forward pass


def _describe(graph: pygraph, problem: Problem) -> list[dnn.Tensor]:
    """Returns the tensors in the order of the C functions' pointers."""
    image = [problem.batch, problem.channels, problem.length]
    filters, biases = [problem.channels, 1, problem.taps], [1, problem.channels, 1]
    x, weight, bias, dy = (graph.tensor(dims, packed_strides(dims)) for dims in (image, filters, biases, image))
    window = {"pre_padding": [problem.taps - 1], "post_padding": [0], "stride": [1], "dilation": [1]}

    def result(tensor: dnn.Tensor, dims: list[int], element: Any) -> dnn.Tensor:
        return tensor.set_output(True).set_dim(dims).set_stride(packed_strides(dims)).set_data_type(element)

    silu = problem.activation == "silu"
    if not problem.gradient_element:
        biased = graph.bias(graph.conv_fprop(x, weight, **window), bias)
        return [x, weight, bias, result(graph.swish(biased) if silu else biased, image, problem.element)]
    loss = graph.swish_backward(dy, graph.bias(graph.conv_fprop(x, weight, **window), bias)) if silu else dy
    dx = result(graph.conv_dgrad(loss, weight, **window), image, problem.element)
    dweight = result(graph.conv_wgrad(x, loss, **window), filters, problem.gradient_element)
    dbias = result(graph.reduction(loss, dnn.ReductionMode.ADD), biases, problem.gradient_element)
    return [x, weight, bias, dy, dx, dweight, dbias]


@functools.lru_cache(maxsize=64)
def _built(problem: Problem, device: int, thread: int) -> tuple[pygraph, list[dnn.Tensor]]:
    """Each thread has its own graph, because a run sets the stream of the graph's handle."""
    graph = pygraph("causal_conv1d", problem.element, data_type.FLOAT, data_type.FLOAT)
    tensors = [each.set_alignment(1) for each in _describe(graph, problem)]
    # cuDNN's weight gradients may add in another order each time, and PyTorch's operator must repeat exactly.
    graph.deselect_engines(["CUDNN"]).build()
    return graph, tensors


def run(problem: Problem, stream: int, arrays: Sequence[Any]) -> None:
    graph, tensors = _built(problem, check(hip.hipGetDevice()), threading.get_ident())
    graph._handle().set_stream(stream)
    pack = {tensor: each for tensor, each in zip(tensors, arrays, strict=True) if tensor.has_uid()}
    workspace = check(hip.hipMallocAsync(max(graph.get_workspace_size(), 1), stream))
    try:
        graph.execute(pack, workspace)
    finally:
        check(hip.hipFreeAsync(workspace, stream))


def _member(members: dict[int, Any], number: int, function: str, argument: str) -> Any:
    if number not in members:
        raise ValueError(f"{function}: {argument} must be one of {list(members)}, not {number!r}")
    return members[number]


def _problem(function: str, sizes: Sequence[int], element: int, activation: int) -> Problem:
    batch, channels, length, taps = sizes
    chosen = _member(_DATA_TYPES, element, function, "data_type")
    return Problem(batch, channels, length, taps, chosen, _member(_ACTIVATIONS, activation, function, "activation"))


def causal_conv1d_forward(
    stream: int, x: Any, weight: Any, bias: Any, y: Any,
    batch: int, dim: int, seq_len: int, kernel_size: int, data_type: int, activation: int,
) -> None:  # fmt: skip
    """Takes packed device memory. `data_type` and `activation` are the numbers of cuDNN's C API."""
    problem = _problem("causal_conv1d_forward", (batch, dim, seq_len, kernel_size), data_type, activation)
    run(problem, stream, [x, weight, bias, y])


def causal_conv1d_backward(
    stream: int, x: Any, weight: Any, bias: Any, dy: Any, dx: Any, dweight: Any, dbias: Any,
    batch: int, dim: int, seq_len: int, kernel_size: int, data_type: int, dw_data_type: int, activation: int,
) -> None:  # fmt: skip
    """Writes `dx`, and `dweight` and `dbias` in `dw_data_type`."""
    problem = _problem("causal_conv1d_backward", (batch, dim, seq_len, kernel_size), data_type, activation)
    gradient_element = _member(_DATA_TYPES, dw_data_type, "causal_conv1d_backward", "dw_data_type")
    run(problem._replace(gradient_element=gradient_element), stream, [x, weight, bias, dy, dx, dweight, dbias])
