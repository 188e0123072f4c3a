"""The experimental part of cuDNN's frontend."""

from hip_python_as_cuda.cudnn.experimental import ops

__all__ = ["ops"]
