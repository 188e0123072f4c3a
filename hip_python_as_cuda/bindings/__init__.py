"""CUDA Python's `cuda.bindings`, over HIP."""

__version__ = "13.0.0"
