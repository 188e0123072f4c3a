"""NVRTC, under the name that it has in CUDA 12."""

from hip_python_as_cuda._namespace import Namespace as _Namespace

_namespace = _Namespace(globals(), "nvrtc")
