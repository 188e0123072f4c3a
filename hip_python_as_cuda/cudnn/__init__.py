"""The Python API of NVIDIA's cudnn-frontend, over hipDNN."""

from hip import dnn
from hip_python_as_cuda.cudnn.enums import behavior_note, data_type, numerical_note
from hip_python_as_cuda.cudnn.errors import cudnnGraphNotSupportedError, get_last_error_string
from hip_python_as_cuda.cudnn.graph import pygraph
from hip_python_as_cuda.cudnn.handles import (
    create_handle,
    create_kernel_cache,
    destroy_handle,
    get_stream,
    kernel_cache,
    set_stream,
)
from hip_python_as_cuda.cudnn.tensors import tensor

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


__all__ = [
    "attention_implementation", "backend_version", "backend_version_string", "behavior_note", "build_plan_policy",
    "convolution_mode", "create_handle", "create_kernel_cache", "cudnnGraphNotSupportedError", "data_type",
    "destroy_handle", "diagonal_alignment", "get_last_error_string", "get_stream", "heur_mode", "kernel_cache",
    "norm_forward_phase", "numerical_note", "padding_mode", "pygraph", "reduction_mode", "resample_mode", "scalar_type",
    "set_stream", "tensor",
]  # fmt: skip
