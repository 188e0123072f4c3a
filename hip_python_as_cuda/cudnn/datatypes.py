"""Conversions between PyTorch's data types and cuDNN's, under the names that programs import from cuDNN's frontend."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from typing import Any

from hip._dnn_model.scalars import BY_DTYPE_NAME
from hip_python_as_cuda.cudnn import tensors
from hip_python_as_cuda.cudnn.enums import data_type
from hip_python_as_cuda.cudnn.errors import not_supported

cudnn_data_type = data_type
DTYPE_NAMES = {data_type[t.name]: name for name, t in BY_DTYPE_NAME.items() if t.name in data_type.__members__}
_NO_CUTLASS = "CUTLASS runs only on NVIDIA's GPUs"
_torch_to_cutlass_data_type = not_supported("_torch_to_cutlass_data_type", _NO_CUTLASS)
_convert_to_cutlass_data_type = not_supported("_convert_to_cutlass_data_type", _NO_CUTLASS)


def is_torch_available() -> bool:
    return importlib.util.find_spec("torch") is not None


def is_cutlass_available() -> bool:
    return False


def _is_torch_tensor(input_tensor: object) -> bool:
    return "torch" in sys.modules and isinstance(input_tensor, sys.modules["torch"].Tensor)


def _torch_to_cudnn_data_type(torch_data_type: object) -> data_type | None:
    return next((each for each, name in DTYPE_NAMES.items() if str(torch_data_type) == f"torch.{name}"), None)


def _cudnn_to_torch_data_type(cudnn_data_type: data_type) -> Any:
    """None if PyTorch lacks the type, or is not installed."""
    if cudnn_data_type not in DTYPE_NAMES or not is_torch_available():
        return None
    return getattr(importlib.import_module("torch"), DTYPE_NAMES[cudnn_data_type], None)


def _library_type(input_type: object) -> data_type:
    return data_type[tensors.type_name(input_type, "_library_type")]
