"""CUDA 12's driver API, and as in AMD's layer the runtime's names too."""

from hip_python_as_cuda._namespace import Namespace as _Namespace

_namespace = _Namespace(globals(), "cuda")
