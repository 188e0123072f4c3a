"""CUDA 13's modules, served by hip_python_as_cuda."""

import pkgutil

from hip_python_as_cuda.bindings import __version__ as __version__

__path__ = pkgutil.extend_path(__path__, __name__)
