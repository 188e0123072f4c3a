"""CUDA 13's NVRTC. A call returns a tuple: its status, then its results."""

from hip_python_as_cuda._namespace import Namespace as _Namespace

_namespace = _Namespace(globals(), "nvrtc")
