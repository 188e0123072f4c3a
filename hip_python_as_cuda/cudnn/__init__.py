"""The Python API of NVIDIA's cudnn-frontend, over hipDNN."""

import importlib
from typing import Any

from hip import dnn
from hip_python_as_cuda.cudnn import datatypes, experimental, wrapper
from hip_python_as_cuda.cudnn.caching import create_device_properties, create_kernel_cache, kernel_cache
from hip_python_as_cuda.cudnn.causal_convolution import causal_conv1d_backward, causal_conv1d_forward
from hip_python_as_cuda.cudnn.enums import (
    behavior_note,
    data_type,
    knob_type,
    moe_grouped_matmul_mode,
    numerical_note,
    reshape_mode,
    tensor_reordering,
)
from hip_python_as_cuda.cudnn.errors import cudnnGraphNotSupportedError, get_last_error_string
from hip_python_as_cuda.cudnn.frontend import knob, pygraph
from hip_python_as_cuda.cudnn.graph import graph, graph_cache, jit
from hip_python_as_cuda.cudnn.handles import create_handle, destroy_handle, get_stream, set_stream
from hip_python_as_cuda.cudnn.tensors import tensor
from hip_python_as_cuda.cudnn.wrapper import Graph

# The versions whose API this package follows, which programs compare with before they use a feature.
__version__ = "1.23.0"
_BACKEND_VERSION = (9, 19, 0)

attention_implementation = dnn.AttentionImplementation
build_plan_policy = dnn.BuildPlanPolicy
convolution_mode = dnn.ConvolutionMode
diagonal_alignment = dnn.DiagonalAlignment
heur_mode = dnn.HeuristicMode
norm_forward_phase = dnn.NormFwdPhase
padding_mode = dnn.PaddingMode
reduction_mode = dnn.ReductionMode
resample_mode = dnn.ResampleMode
scalar_type = dnn.ScalarType


def backend_version() -> int:
    """Of the cuDNN whose API this package follows, whatever library runs the graphs."""
    major, minor, patch = _BACKEND_VERSION
    return major * 10000 + minor * 100 + patch


def backend_version_string() -> str:
    return ".".join(map(str, _BACKEND_VERSION))


def is_windows() -> bool:
    return False


class _KernelNotAvailable(cudnnGraphNotSupportedError, ImportError):
    """cuDNN's frontend raises `ImportError` for these names when their packages are missing, and programs test that."""


def __getattr__(name: str) -> Any:
    if name == "ops":
        # It imports PyTorch.
        return importlib.import_module(f"{__name__}.ops")
    if name in ("NSA", "grouped_gemm", "discrete_grouped_gemm") or "sm100" in name.lower():
        raise _KernelNotAvailable(f"cudnn.{name} is written in CuTe DSL for NVIDIA's Blackwell GPUs")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Graph", "attention_implementation", "backend_version", "backend_version_string", "behavior_note",
    "build_plan_policy", "causal_conv1d_backward", "causal_conv1d_forward", "convolution_mode",
    "create_device_properties", "create_handle", "create_kernel_cache", "cudnnGraphNotSupportedError", "data_type",
    "datatypes", "destroy_handle", "diagonal_alignment", "experimental", "get_last_error_string", "get_stream", "graph",
    "graph_cache", "heur_mode", "is_windows", "jit", "kernel_cache", "knob", "knob_type", "moe_grouped_matmul_mode",
    "norm_forward_phase", "numerical_note", "padding_mode", "pygraph", "reduction_mode", "resample_mode",
    "reshape_mode", "scalar_type", "set_stream", "tensor", "tensor_reordering", "wrapper",
]  # fmt: skip
