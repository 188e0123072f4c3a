"""Times fp16 convolution and attention through hip.dnn and through PyTorch on cuDNN, in one run on one GPU.

    python benchmarks/dnn.py

A time is the median over rounds, taken in turn, of the wall-clock time of many calls with one synchronisation, so
the host's cost of a call counts wherever it is the limit. It fails if the two give different results.
"""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from hip import dnn
from hip_python_as_cuda import cudnn

ROUNDS, CALLS = 9, 30
Call = Callable[[], Any]
Pair = tuple[str, Call, Call]  # a name, and the calls of hip.dnn and of PyTorch, which return the same tensor


def random(*dims: int, channels_last: bool = False) -> torch.Tensor:
    made = torch.randn(dims, dtype=torch.float16, device="cuda")
    return made.contiguous(memory_format=torch.channels_last) if channels_last else made


def prepare(add: Callable[..., Any], *inputs: torch.Tensor) -> tuple[Call, list[torch.Tensor]]:
    """A call that executes the graph that `add` makes, and returns the first of its results."""
    graph, handle = dnn.Graph().set_io_data_type(dnn.DataType.HALF), dnn.Handle()
    graph.set_compute_data_type(dnn.DataType.FLOAT)
    pack = {graph.tensor_like(each): each for each in inputs}
    outputs = [each.set_output(True) for each in add(graph, *pack)]
    graph.build(handle).check()
    for each in outputs:
        dtype = torch.float32 if each.get_data_type() is dnn.DataType.FLOAT else torch.float16
        pack[each] = torch.empty_strided(each.get_dim(), each.get_stride(), dtype=dtype, device="cuda")
    workspace = dnn.DeviceBuffer(graph.get_workspace_size())

    def call() -> torch.Tensor:
        graph.execute(handle, pack, workspace).check()
        return pack[outputs[0]]

    return call, [pack[each] for each in outputs]


def convolutions(batch: int, channels: int, size: int, channels_last: bool) -> Iterator[Pair]:
    x, dy = (random(batch, channels, size, size, channels_last=channels_last) for _ in range(2))
    w = random(channels, channels, 3, 3, channels_last=channels_last)
    name = f"{batch}x{channels}x{size}x{size} 3x3 {'NHWC' if channels_last else 'NCHW'}"

    def attributes(class_: type[Any]) -> Any:
        return class_().set_padding([1, 1]).set_stride([1, 1]).set_dilation([1, 1])

    def backward(which: int) -> Call:
        settings = [1, 1], [1, 1], [1, 1], False, [0, 0], 1, [which == 0, which == 1, False]
        return lambda: torch.ops.aten.convolution_backward(dy, x, w, None, *settings)[which]

    ours = prepare(lambda g, *t: [g.conv_fprop(*t, attributes(dnn.ConvFpropAttributes))], x, w)[0]
    yield f"convolution {name}", ours, lambda: functional.conv2d(x, w, padding=1)
    ours = prepare(lambda g, *t: [g.conv_dgrad(*t, attributes(dnn.ConvDgradAttributes)).set_dim(x.shape)], dy, w)[0]
    yield f"data gradient {name}", ours, backward(0)
    ours = prepare(lambda g, *t: [g.conv_wgrad(*t, attributes(dnn.ConvWgradAttributes)).set_dim(w.shape)], dy, x)[0]
    yield f"weight gradient {name}", ours, backward(1)


def attention(dims: tuple[int, ...], causal: bool) -> Iterator[Pair]:
    q, k, v, do = (random(*dims) for _ in range(4))
    name = "x".join(map(str, dims))
    if causal:
        name += " causal"

    def attributes(class_: type[Any]) -> Any:
        return class_().set_attn_scale(dims[3] ** -0.5).set_causal_mask(causal)

    def with_stats(graph: dnn.Graph, q: dnn.Tensor, k: dnn.Tensor, v: dnn.Tensor) -> list[dnn.Tensor]:
        o, stats = graph.sdpa(q, k, v, attributes(dnn.SdpaAttributes).set_generate_stats(True))
        assert stats
        return [o, stats.set_data_type(dnn.DataType.FLOAT)]

    ours = prepare(lambda g, *t: g.sdpa(*t, attributes(dnn.SdpaAttributes))[:1], q, k, v)[0]
    yield f"attention {name}", ours, lambda: functional.scaled_dot_product_attention(q, k, v, is_causal=causal)
    forward, (o, stats) = prepare(with_stats, q, k, v)
    forward()
    leaves = [each.clone().requires_grad_() for each in (q, k, v)]
    result = functional.scaled_dot_product_attention(*leaves, is_causal=causal)
    ours = prepare(lambda g, *t: g.sdpa_backward(*t, attributes(dnn.SdpaBackwardAttributes)), q, k, v, o, do, stats)[0]
    yield f"attention backward {name}", ours, lambda: torch.autograd.grad(result, leaves, do, retain_graph=True)[0]


def small_through_cudnn_names() -> Iterator[Pair]:
    """As a framework calls it: with a new variant pack and a newly allocated result each time."""
    x, w = random(1, 32, 14, 14, channels_last=True), random(32, 32, 3, 3, channels_last=True)
    graph = cudnn.pygraph(io_data_type=x.dtype, compute_data_type=cudnn.data_type.FLOAT)
    image, weight = graph.tensor_like(x), graph.tensor_like(w)
    y = graph.conv_fprop(image, weight, padding=[1, 1], stride=[1, 1], dilation=[1, 1]).set_output(True)
    graph.build()
    workspace = dnn.DeviceBuffer(graph.get_workspace_size())

    def call() -> torch.Tensor:
        result = torch.empty_like(x)
        graph.execute({image: x, weight: w, y: result}, workspace)
        return result

    yield "convolution 1x32x14x14 by pygraph, allocating", call, lambda: functional.conv2d(x, w, padding=1)


def microseconds(call: Call) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / CALLS * 1e6


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, cuDNN {torch.backends.cudnn.version()}")
    print(f"{'':48}{'hip.dnn, us':>12}{'PyTorch, us':>12}{'ratio':>7}")
    problems = [convolutions(128, 128, 56, True), convolutions(128, 128, 56, False), convolutions(256, 512, 14, True)]
    problems += [attention((8, 16, 2048, 64), False), attention((4, 32, 4096, 128), True)]
    # These are so small that only the host's time counts.
    problems += [convolutions(1, 32, 14, True), small_through_cudnn_names()]
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        for name, ours, theirs in (pair for problem in problems for pair in problem):
            expected = theirs().float()
            torch.testing.assert_close(ours().float(), expected, rtol=0, atol=5e-3 * float(expected.abs().max()))
            rounds = [(microseconds(ours), microseconds(theirs)) for _ in range(ROUNDS)]
            own, other = map(statistics.median, zip(*rounds, strict=True))
            print(f"{name:48}{own:12.1f}{other:12.1f}{own / other:7.2f}", flush=True)


if __name__ == "__main__":
    main()
