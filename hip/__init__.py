"""Python and Cython bindings for ROCm."""

__version__ = "0.1.0"
