"""What the loaded hipDNN knows: AMD's own library has fewer names than the CPU and NVIDIA back ends."""

from __future__ import annotations

import importlib
from functools import cache
from typing import Any

from hip import hipdnn
from hip._dnn_model import codec
from hip._loader import selection

# The committed description has these, which the graph API could send and ROCm 10.0 lacks.
_AFTER_ROCM_10 = ("HIPDNN_ATTR_TENSOR_RAGGED_OFFSET_MULTIPLIER", "HIPDNN_BACKEND_OPERATION_RESAMPLE_BWD_DESCRIPTOR")


def _loader() -> Any:
    return importlib.import_module("hip.chipdnn")._library


def is_amd() -> bool:
    """Whether calls go to a real `libhipdnn_backend`, and not to one of our back ends."""
    return _loader().override() is not None or selection.backend() is None


@cache
def _names(only_rocm_10: bool) -> codec.Codec:
    members = {name: getattr(hipdnn, name) for name in dir(hipdnn) if name.startswith("HIPDNN_")}
    unknown = _AFTER_ROCM_10 if only_rocm_10 else ()
    return codec.Codec({name: each for name, each in members.items() if isinstance(each, int) and name not in unknown})


def names() -> codec.Codec:
    """Bindings that were built from hipDNN's headers have just its names. Otherwise AMD's is taken for ROCm 10.0's."""
    return _names(_loader().entry.version == "unreleased" and is_amd())


def takes_ragged_offset_as_uid() -> bool:
    """The attribute became a descriptor shortly before the multiplier was added."""
    return is_amd() and names().find("ATTR_TENSOR_RAGGED_OFFSET_MULTIPLIER") is None
