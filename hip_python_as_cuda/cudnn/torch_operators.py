"""The causal convolution as a PyTorch operator, which autograd and `torch.compile` can use."""

from typing import Any

import torch
from torch import Tensor

from hip_python_as_cuda.cudnn import causal_convolution, datatypes
from hip_python_as_cuda.cudnn.causal_convolution import ACTIVATIONS, Problem


def _run(x: Tensor, weight: Tensor, activation: str, backward: bool, arrays: list[Tensor]) -> None:
    element = datatypes._library_type(x.dtype)
    problem = Problem(
        x.shape[0], x.shape[1], x.shape[2], weight.shape[1], element, activation, element if backward else None
    )
    if not x.is_cuda:
        causal_convolution.run(problem, 0, arrays)
        return
    with torch.cuda.device(x.device):
        causal_convolution.run(problem, torch.cuda.current_stream().cuda_stream, arrays)


def _forward(x: Tensor, weight: Tensor, bias: Tensor, activation: str) -> Tensor:
    y = x.new_empty(x.shape)
    _run(x, weight, activation, False, [x.contiguous(), weight.contiguous(), bias.contiguous(), y])
    return y


def _backward(dy: Tensor, x: Tensor, weight: Tensor, bias: Tensor, activation: str) -> list[Tensor]:
    gradients = [each.new_empty(each.shape) for each in (x, weight, bias)]
    _run(x, weight, activation, True, [each.contiguous() for each in (x, weight, bias, dy)] + gradients)
    return gradients


def _save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    *tensors, ctx.activation = inputs
    ctx.save_for_backward(*tensors)


def _gradients(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
    return *_backward_operator(dy, *ctx.saved_tensors, ctx.activation), None


_forward_operator = torch.library.custom_op("hip_bindings::causal_conv1d", _forward, mutates_args=())
_backward_operator = torch.library.custom_op("hip_bindings::causal_conv1d_backward", _backward, mutates_args=())
_forward_operator.register_fake(lambda x, *_: x.new_empty(x.shape))
_backward_operator.register_fake(lambda _, *given: [each.new_empty(each.shape) for each in given[:3]])
_forward_operator.register_autograd(_gradients, setup_context=_save)


def causal_conv1d(x: Tensor, weight: Tensor, bias: Tensor | None = None, activation: str = "identity") -> Tensor:
    """Filters each channel of `x`, of shape (batch, channels, length), with its row of `weight` and its `bias`.

    Each result depends only on its own position and earlier ones. `activation` is "identity" or "silu".
    """
    if activation not in ACTIVATIONS:
        raise ValueError(f"causal_conv1d: activation must be one of {ACTIVATIONS}, not {activation!r}")
    if bias is None:
        bias = x.new_zeros(weight.shape[:1])
    if (x.ndim, weight.ndim, bias.ndim) != (3, 2, 1) or not x.shape[1] == weight.shape[0] == bias.shape[0]:
        shapes = ", ".join(str(tuple(each.shape)) for each in (x, weight, bias))
        raise ValueError(f"causal_conv1d: x, weight and bias must have shapes (N, C, L), (C, K) and (C,), not {shapes}")
    if not (x.dtype == weight.dtype == bias.dtype and x.device == weight.device == bias.device):
        raise ValueError("causal_conv1d: x, weight and bias must have one dtype and one device")
    return _forward_operator(x, weight, bias, activation)
