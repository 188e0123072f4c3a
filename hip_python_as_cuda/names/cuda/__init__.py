"""CUDA Python's names, served by hip_python_as_cuda. Other packages under `cuda` stay within reach."""

import pkgutil

from hip_python_as_cuda import _finder
from hip_python_as_cuda.bindings import __version__ as __version__

__path__ = pkgutil.extend_path(__path__, __name__)
_finder.install()
